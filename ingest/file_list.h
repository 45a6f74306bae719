#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace profdb::ingest {

struct FileList {
  std::vector<std::filesystem::path> files;
  std::vector<std::pair<std::filesystem::path, std::string>> refused;  ///< Each with its cause.
  std::vector<std::string> notices;  ///< On profiler output in a folder that was passed over.
};

/// The files among `paths`, and the input files below the folders among them in the order of their names.
FileList list_files(std::span<const std::filesystem::path> paths, const std::filesystem::path& database);

}  // namespace profdb::ingest
