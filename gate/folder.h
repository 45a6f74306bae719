#pragma once

// The folder in which a gate's commands leave their files.

#include <filesystem>
#include <optional>
#include <string>

#include "base/leftovers.h"

namespace profdb::gating {

/// What to ingest of the folder that a command has written into. A lone file is named, and so needs no
/// extension.
std::optional<std::filesystem::path> output_in(const std::filesystem::path& folder);

/// For where there is nothing.
inline constexpr const char* kLeftNoFile =
    "the command left no file; put {} where it takes the name of its output, as in `ncu -o {}`";

class Folder {
 public:
  /// Makes `keep`, or else a folder of this name in the current one, which is removed in the end.
  Folder(const std::filesystem::path& keep, const std::string& name);

  const std::filesystem::path& path() const { return path_; }
  bool is_kept() const { return !scratch_; }

  /// The path to give a command. Profilers take a % for the start of a macro, and a shell needs quotes for
  /// much else, so a path with such characters is given by way of a link in /tmp.
  std::filesystem::path for_command(bool is_in_a_script);

 private:
  std::filesystem::path path_;
  std::optional<TemporaryPath> scratch_;
  std::optional<TemporaryPath> link_;
};

}  // namespace profdb::gating
