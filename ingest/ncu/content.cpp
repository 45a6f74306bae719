#include "ingest/ncu/content.h"

#include <zstd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "base/fail.h"
#include "ingest/ncu/limits.h"

namespace profdb::ingest::ncu {
namespace {

constexpr std::size_t kChunk = 128 << 10;

/// A frame, or one of the skippable frames that parallel compressors put first.
bool starts_zstd_stream(std::string_view head) {
  return head.starts_with("\x28\xb5\x2f\xfd") ||
         (head.size() >= 4 && (head[0] & 0xf0) == 0x50 && head.substr(1, 3) == "\x2a\x4d\x18");
}

void check_expansion(std::uint64_t expanded, std::uint64_t file_size) {
  const std::uint64_t limit = std::max(kExpandedSize, kExpansionFactor * file_size);
  if (expanded > limit) {
    fail(ErrorKind::BadInput,
         "it expands past the limit of {} MiB; if it is a real report, unpack it with zstd first",
         limit / kMiB);
  }
}

}  // namespace

Content::Content(const std::filesystem::path& path, Hashing hashing)
    : file_(path, std::ios::binary), file_chunk_(kChunk, '\0') {
  if (!file_) fail(ErrorKind::BadInput, "{}", std::strerror(errno));
  file_size_ = std::filesystem::file_size(path);
  if (hashing == Hashing::On) hasher_.emplace();

  const std::string_view head = read_file();
  if (!starts_zstd_stream(head)) {
    ready_ = head;
    return;
  }
  const auto declared = ZSTD_getFrameContentSize(head.data(), head.size());
  if (declared != ZSTD_CONTENTSIZE_UNKNOWN && declared != ZSTD_CONTENTSIZE_ERROR)
    check_expansion(declared, file_size_);
  zstd_.reset(ZSTD_createDCtx());
  compressed_ = head;
  expanded_chunk_.resize(kChunk);
}

std::string_view Content::read(std::size_t size) {
  if (size <= ready_.size()) return take(size);
  joined_.clear();
  joined_.reserve(std::min<std::uint64_t>(size, file_size_));
  while (joined_.size() < size && refill()) joined_ += take(size - joined_.size());
  return joined_;
}

bool Content::skip(std::uint64_t size) {
  if (!zstd_ && !hasher_ && size > ready_.size() && offset_ + size <= file_size_) {
    ready_ = {};
    offset_ += size;
    return file_.seekg(static_cast<std::streamoff>(offset_)).good();
  }
  while (size > 0 && refill()) size -= take(size).size();
  return size == 0;
}

std::string_view Content::take(std::uint64_t most) {
  const std::string_view bytes = ready_.substr(0, most);
  ready_.remove_prefix(bytes.size());
  offset_ += bytes.size();
  if (hasher_) hasher_->append(bytes);
  return bytes;
}

bool Content::refill() {
  if (ready_.empty()) ready_ = zstd_ ? decompress() : read_file();
  return !ready_.empty();
}

std::string_view Content::read_file() {
  file_.read(file_chunk_.data(), kChunk);
  if (file_.bad()) fail(ErrorKind::BadInput, "reading failed: {}", std::strerror(errno));
  return {file_chunk_.data(), static_cast<std::size_t>(file_.gcount())};
}

std::string_view Content::decompress() {
  ZSTD_outBuffer out{expanded_chunk_.data(), kChunk, 0};
  for (bool more = true; out.pos == 0 && more;) {
    if (compressed_.empty()) compressed_ = read_file();
    more = !compressed_.empty();
    if (!more && !inside_frame_) break;
    ZSTD_inBuffer in{compressed_.data(), compressed_.size(), 0};
    const std::size_t status = ZSTD_decompressStream(zstd_.get(), &out, &in);
    if (ZSTD_isError(status))
      fail(ErrorKind::BadInput, "its zstd stream is damaged: {}", ZSTD_getErrorName(status));
    compressed_.remove_prefix(in.pos);
    inside_frame_ = status != 0;
  }
  check_expansion(offset_ + out.pos, file_size_);
  return {expanded_chunk_.data(), out.pos};
}

void Content::FreeContext::operator()(ZSTD_DCtx_s* context) const { ZSTD_freeDCtx(context); }

}  // namespace profdb::ingest::ncu
