#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>

#include "base/digest.h"

struct gzFile_s;

namespace profdb::ingest::pytorch {

/// The bytes of a file that may be gzipped, as the stream that RapidJSON reads. It digests them as they pass,
/// so a trace is the same whether it is compressed or not.
class TraceFile {
 public:
  using Ch = char;

  explicit TraceFile(const std::filesystem::path& path);

  Ch Peek() const { return buffer_[position_]; }
  Ch Take() {
    const Ch taken = buffer_[position_];
    if (!is_at_end() && ++position_ == buffer_.size()) refill();
    return taken;
  }
  std::size_t Tell() const { return bytes_before_ + position_; }

  // RapidJSON names these, but calls them only when it parses in place.
  static Ch* PutBegin() { return nullptr; }
  static void Put(Ch /*unused*/) {}
  static std::size_t PutEnd(Ch* /*unused*/) { return 0; }

  /// What has been read ahead: at first, the start of the file.
  std::string_view ahead() const { return std::string_view(buffer_).substr(position_); }
  bool is_at_end() const { return buffer_.empty(); }
  /// Of all bytes, once is_at_end().
  Digest digest() const { return hasher_.digest(); }

 private:
  void refill();

  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::string buffer_;
  std::size_t position_ = 0;
  std::size_t bytes_before_ = 0;
  std::uint64_t most_bytes_ = 0;
  Hasher hasher_;
};

}  // namespace profdb::ingest::pytorch
