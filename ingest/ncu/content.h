#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/digest.h"

struct ZSTD_DCtx_s;

namespace profdb::ingest::ncu {

/// The bytes of a report from the start on, whether its file is plain or a zstd stream.
class Content {
 public:
  enum class Hashing { Off, On };

  explicit Content(const std::filesystem::path& path, Hashing hashing = Hashing::Off);

  /// The next bytes, fewer at the end; valid until the next call. Memory grows with the bytes that really
  /// exist, not with `size`.
  std::string_view read(std::size_t size);
  /// False if the end came first.
  bool skip(std::uint64_t size);

  std::uint64_t offset() const { return offset_; }
  /// At the end: whether a zstd frame was left unfinished.
  bool ends_inside_frame() const { return inside_frame_; }
  /// Of the bytes read or skipped.
  Digest digest() const { return hasher_->digest(); }

 private:
  struct FreeContext {
    void operator()(ZSTD_DCtx_s* context) const;
  };

  bool refill();
  std::string_view read_file();
  std::string_view decompress();
  std::string_view take(std::uint64_t most);

  std::ifstream file_;
  std::uint64_t file_size_ = 0;
  std::optional<Hasher> hasher_;
  std::uint64_t offset_ = 0;

  std::string file_chunk_;
  std::string_view ready_;  ///< What is left of file_chunk_, or of expanded_chunk_.
  std::string joined_;      ///< The result of a read() that spans chunks.

  std::unique_ptr<ZSTD_DCtx_s, FreeContext> zstd_;
  std::string_view compressed_;
  std::string expanded_chunk_;
  bool inside_frame_ = false;
};

}  // namespace profdb::ingest::ncu
