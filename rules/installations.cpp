#include "rules/installations.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <string>

#include "base/text.h"

namespace profdb::rules {
namespace {

namespace fs = std::filesystem;

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

/// The entries of a folder whose names begin with `prefix`, highest version first.
std::vector<fs::path> entries(const fs::path& folder, std::string_view prefix) {
  std::vector<fs::path> found;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    if (to_lower(entry.path().filename().string()).starts_with(prefix)) found.push_back(entry.path());
  }
  std::sort(found.begin(), found.end(),
            [](const auto& a, const auto& b) { return strverscmp(a.c_str(), b.c_str()) > 0; });
  return found;
}

class Search {
 public:
  /// An installation, or a folder that holds some: CUDA's and conda's have nsight-compute-2025.2.1, and
  /// NVIDIA's packages make nsight-compute/2025.2.1.
  void look_in(const fs::path& folder) {
    try_installation(folder);
    for (const char* prefix : {"nsight-compute", "nvidia-nsight-compute"}) {
      for (const fs::path& product : entries(folder, prefix)) {
        try_installation(product);
        for (const fs::path& version : entries(product, "20")) try_installation(version);
      }
    }
  }

  std::vector<fs::path> found;

 private:
  void try_installation(const fs::path& folder) {
    std::error_code missing;
    const fs::path sections = fs::canonical(folder / "sections", missing);
    if (missing || !fs::exists(sections / "SpeedOfLight.section", missing)) return;
    if (std::find(found.begin(), found.end(), sections) == found.end()) found.push_back(sections);
  }
};

}  // namespace

std::vector<fs::path> find_sections_folders() {
  Search search;
  if (!variable("PROFDB_NCU").empty()) search.look_in(variable("PROFDB_NCU"));
  for (const std::string_view folder : split(variable("PATH"), ':')) {
    std::error_code missing;
    const fs::path program = fs::canonical(fs::path(folder) / "ncu", missing);
    if (missing) continue;
    search.look_in(program.parent_path());
    search.look_in(program.parent_path().parent_path());  // bin/ncu is a script that picks a version
  }
  for (const char* folder : {"/opt/nvidia", "/usr/local", "/usr/lib"}) search.look_in(folder);
  for (const fs::path& cuda : entries("/usr/local", "cuda")) search.look_in(cuda);
  return search.found;
}

}  // namespace profdb::rules
