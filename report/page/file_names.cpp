#include "report/page/page.h"

#include <algorithm>
#include <cstddef>
#include <functional>
#include <map>
#include <set>
#include <string_view>

namespace profdb::report::page {
namespace {

constexpr std::string_view kPathSeparators = "/\\";

/// For each absolute path, how many of its last bytes its name needs at least. A path comes before those that
/// begin it.
using NeededBytes = std::map<std::string, std::size_t, std::greater<>>;

void note_path(const std::string& path, std::size_t bytes, NeededBytes& needed) {
  const std::size_t first = path.find_first_of(kPathSeparators);
  const bool is_absolute = first == 0 || (first == 2 && path[1] == ':');
  if (is_absolute && !path.ends_with('/')) needed[path] = std::max(needed[path], bytes);
}

void note_source_files(const Json& value, NeededBytes& needed) {
  if (!value.is_structured()) return;
  std::set<std::string> files;
  for (const Json& part : value) {
    note_source_files(part, needed);
    if (const auto file = part.find("file"); file != part.end() && file->is_string())
      files.insert(file->get<std::string>());
  }
  for (const std::string& file : files) {
    note_path(file, 1, needed);
    for (const std::string& other : files) {
      const auto differing = std::mismatch(file.rbegin(), file.rend(), other.rbegin(), other.rend()).first;
      if (differing != file.rend()) note_path(file, differing - file.rbegin() + 1, needed);
    }
  }
}

void replace_paths(Json& value, const NeededBytes& needed) {
  if (value.is_structured()) {
    for (Json& part : value) replace_paths(part, needed);
  }
  auto* text = value.get_ptr<std::string*>();
  if (text == nullptr || text->find_first_of(kPathSeparators) == std::string::npos) return;
  for (const auto& [path, bytes] : needed) {
    for (std::size_t at = 0; (at = text->find(path, at)) != std::string::npos; ++at) {
      const std::size_t folder = path.find_last_of(kPathSeparators, path.size() - bytes);
      text->erase(at, (folder == std::string::npos ? path.find_first_of(kPathSeparators) : folder) + 1);
    }
  }
}

}  // namespace

void replace_paths_by_names(Json& data, const std::vector<std::string>& other_paths) {
  NeededBytes needed;
  for (const std::string& path : other_paths) note_path(path, 1, needed);
  note_source_files(data, needed);
  replace_paths(data, needed);
}

}  // namespace profdb::report::page
