#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>

#include "base/digest.h"

struct gzFile_s;

namespace profdb::ingest::pytorch {

/// A window that slides over the bytes of a file that may be gzipped. It digests them as they pass, so a
/// trace is the same whether it is compressed or not.
class TraceFile {
 public:
  explicit TraceFile(const std::filesystem::path& path);

  /// What has been read and not skipped. Valid until read_more().
  std::string_view ahead() const { return std::string_view(buffer_).substr(position_); }
  /// The same, followed by a NUL.
  const char* text() const { return buffer_.c_str() + position_; }
  void skip(std::size_t bytes) { position_ += bytes; }
  /// False at the end of the file.
  bool read_more();

  /// Of ahead() in the file.
  std::size_t offset() const { return bytes_before_ + position_; }
  /// Of all bytes, once read_more() has failed.
  Digest digest() const { return hasher_.digest(); }

 private:
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::string buffer_;
  std::size_t position_ = 0;
  std::size_t bytes_before_ = 0;
  std::uint64_t most_bytes_ = 0;
  Hasher hasher_;
};

}  // namespace profdb::ingest::pytorch
