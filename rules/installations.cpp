#include "rules/load.h"

#include <algorithm>

#include "base/process.h"
#include "base/text.h"

namespace profdb::rules {
namespace {

namespace fs = std::filesystem;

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

/// What may be an installation: the folder itself, or one that it holds. CUDA's and conda's have
/// nsight-compute-2025.2.1, and NVIDIA's packages make nsight-compute/2025.2.1.
std::vector<fs::path> candidates_in(const fs::path& folder) {
  std::vector<fs::path> found = {folder};
  for (const char* prefix : {"nsight-compute", "nvidia-nsight-compute"}) {
    for (const fs::path& product : entries(folder, prefix)) {
      found.push_back(product);
      for (const fs::path& version : entries(product, "20")) found.push_back(version);
    }
  }
  return found;
}

}  // namespace

std::vector<fs::path> find_sections_folders() {
  std::vector<fs::path> found;
  std::error_code missing;
  const auto look_in = [&](const fs::path& folder) {
    for (const fs::path& candidate : candidates_in(folder)) {
      const fs::path sections = fs::canonical(candidate / "sections", missing);
      if (missing || !fs::exists(sections / "SpeedOfLight.section", missing)) continue;
      if (std::ranges::find(found, sections) == found.end()) found.push_back(sections);
    }
  };
  if (const std::string_view chosen = environment_variable("PROFDB_NCU"); !chosen.empty()) look_in(chosen);
  for (const std::string_view folder : split(environment_variable("PATH"), ':')) {
    const fs::path program = fs::canonical(fs::path(folder) / "ncu", missing);
    if (missing) continue;
    look_in(program.parent_path());
    look_in(program.parent_path().parent_path());  // bin/ncu is a script that picks a version
  }
  for (const char* folder : {"/opt/nvidia", "/usr/local", "/usr/lib"}) look_in(folder);
  for (const fs::path& cuda : entries("/usr/local", "cuda")) look_in(cuda);
  return found;
}

}  // namespace profdb::rules
