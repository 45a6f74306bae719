#include "schema/schema.h"

#include <string>

namespace profdb {

int version_of(const EmbeddedFile& migration) {
  return std::stoi(std::string(migration.path.substr(migration.path.find('/') + 1)));
}

std::vector<std::string_view> view_names(std::span<const EmbeddedFile> scripts) {
  constexpr std::string_view kCreate = "\nCREATE VIEW ";
  std::vector<std::string_view> names;
  for (const auto& [path, text] : scripts) {
    for (auto at = text.find(kCreate); at != std::string_view::npos; at = text.find(kCreate, at)) {
      at += kCreate.size();
      names.push_back(text.substr(at, text.find(' ', at) - at));
    }
  }
  return names;
}

}  // namespace profdb
