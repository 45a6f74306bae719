#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <string_view>

#include "base/leftovers.h"

namespace profdb {

/// A file that is written whole or not at all. The bytes go to a temporary file beside it, and only commit()
/// replaces what had its name.
class OutputFile {
 public:
  /// Refuses to replace `database`, its log, or anything that is not a plain file.
  OutputFile(const std::filesystem::path& path, const std::filesystem::path& database);

  void write(std::string_view bytes);
  /// For a library that writes the file by itself instead.
  const std::filesystem::path& temporary_path() const { return temporary_->path(); }
  /// Returns the file's size.
  std::uint64_t commit();

 private:
  [[noreturn]] void fail_to_write() const;

  std::filesystem::path path_;
  std::filesystem::path target_;  ///< With links followed.
  std::optional<TemporaryPath> temporary_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
  std::uint64_t size_ = 0;
};

/// Creates or replaces a file.
void write_file(const std::filesystem::path& path, std::string_view content);

}  // namespace profdb
