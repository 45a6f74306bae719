#include "ingest/file_list.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "base/text.h"
#include "ingest/format.h"
#include "ingest/nsys/report.h"

namespace profdb::ingest {
namespace {

namespace fs = std::filesystem;

/// The files of each format that profdb does not read.
using PassedOver = std::map<std::string_view, std::vector<fs::path>>;

/// Such a file must not even be opened: closing it would release all of this process's locks on it.
bool belongs_to(const fs::path& database, const fs::path& file) {
  std::error_code ignored;
  const std::string real = fs::weakly_canonical(database, ignored).string();
  return std::ranges::any_of(std::array{"", "-wal", "-shm"}, [&](const char* suffix) {
    return fs::equivalent(real + suffix, file, ignored);
  });
}

void search(const fs::path& folder, const fs::path& database, bool takes_compiled, FileList& list,
            PassedOver& passed_over) {
  std::error_code error;
  std::vector<fs::directory_entry> entries;
  for (fs::directory_iterator at(folder, error); !error && at != fs::directory_iterator();
       at.increment(error)) {
    entries.push_back(*at);
  }
  if (error) list.refused.emplace_back(folder, error.message());
  std::sort(entries.begin(), entries.end());
  for (const fs::directory_entry& entry : entries) {
    // A link to a folder could lead in a circle.
    if (entry.is_directory(error) && !entry.is_symlink(error))
      search(entry, database, takes_compiled, list, passed_over);
    if (!entry.is_regular_file(error) || belongs_to(database, entry)) continue;
    const FolderEntry found = examine(entry, takes_compiled);
    if (found.is_input) list.files.push_back(entry);
    if (!found.passed_over.empty()) passed_over[found.passed_over].push_back(entry);
  }
}

/// A report of Nsight Systems and its export are one measurement, so one of the two goes. The export is
/// quicker to read, unless the program has been profiled again since it was made.
void choose_between_reports_and_exports(std::size_t first, FileList& list) {
  const auto begin = list.files.begin() + static_cast<std::ptrdiff_t>(first);
  const std::set<fs::path> found(begin, list.files.end());
  std::set<fs::path> left_out;
  for (const fs::path& report : found) {
    const fs::path exported = fs::path(report).replace_extension(".sqlite");
    if (!nsys::has_report_extension(report) || !found.contains(exported)) continue;
    const bool is_current = nsys::is_export_of(report, exported);
    left_out.insert(is_current ? report : exported);
    if (is_current) continue;
    list.notices.push_back(
        fmt::format("{}: passed over, since {} is of another profile; name it to store it all the same",
                    exported.string(), report.filename().string()));
  }
  const auto is_left_out = [&](const fs::path& file) { return left_out.contains(file); };
  list.files.erase(std::remove_if(begin, list.files.end(), is_left_out), list.files.end());
}

std::string describe(const PassedOver& passed_over) {
  std::vector<std::string> parts;
  for (const auto& [format, files] : passed_over) {
    parts.push_back(fmt::format("{} with {} ({}{})", count_of(files.size(), "file"), format,
                                files.front().string(), files.size() > 1 ? ", ..." : ""));
  }
  return fmt::format("passed over {}; ingest one by name to see what to do", join(parts, ", "));
}

}  // namespace

FileList list_files(std::span<const fs::path> paths, const fs::path& database) {
  FileList list;
  for (const fs::path& path : paths) {
    std::error_code ignored;
    if (belongs_to(database, path)) {
      list.refused.emplace_back(path, "this is the database itself, or its log");
    } else if (!is_directory(path, ignored)) {
      list.files.push_back(path);
    } else {
      const std::size_t before = list.files.size() + list.refused.size();
      PassedOver passed_over;
      const std::size_t first = list.files.size();
      for (const bool takes_compiled : {false, true}) {
        if (list.files.size() + list.refused.size() > before) break;
        passed_over.clear();
        search(path, database, takes_compiled, list, passed_over);
      }
      choose_between_reports_and_exports(first, list);
      if (!passed_over.empty())
        list.notices.push_back(fmt::format("{}: {}", path.string(), describe(passed_over)));
      if (list.files.size() + list.refused.size() == before)
        list.refused.emplace_back(path, "this folder holds no reports");
    }
  }
  return list;
}

}  // namespace profdb::ingest
