#pragma once

// Which launches a verb reads, and which of them are the same kernel. Each field is an option of the
// commands.

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace profdb {

struct AliasOptions {
  /// The settings file. By default profdb.toml in the current folder, if there is one.
  std::filesystem::path config;
  /// Renamed kernels, from the old name to the new. They are tried before those of the file.
  std::map<std::string, std::string> aliases;
};

struct MatchOptions {
  std::filesystem::path config;                ///< As in AliasOptions.
  std::map<std::string, std::string> aliases;  ///< Likewise.
  bool group_by_nvtx = false;  ///< Keep a kernel's launches apart by the NVTX ranges around them.
  bool nsys_events = false;    ///< Also the NVTX ranges and memory copies of Nsight Systems exports.
  std::vector<std::string> nvtx_include;
  std::vector<std::string> nvtx_exclude;
  /// For PyTorch's traces: "operator", "module" or "class", in place of "kernel".
  std::string by;
};

}  // namespace profdb
