#include "ingest/pytorch/trace_file.h"

#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <utility>

#include "base/fail.h"
#include "base/utf8.h"
#include "ingest/pytorch/limits.h"

namespace profdb::ingest::pytorch {
namespace {

constexpr unsigned kChunkBytes = 1U << 20;

}  // namespace

TraceFile::TraceFile(const std::filesystem::path& path) : file_(gzopen(path.c_str(), "rbe"), gzclose) {
  if (!file_) fail(ErrorKind::BadInput, "{}", std::strerror(errno));
  most_bytes_ = std::max(kExpandedSize, kExpansionFactor * file_size(path));
  read_more();
  if (const auto rest = without_byte_order_mark(buffer_); !rest.empty())
    position_ = buffer_.size() - rest.size();
}

bool TraceFile::read_more() {
  buffer_.erase(0, position_);
  bytes_before_ += std::exchange(position_, 0);
  // What is kept is parsed again, so the window doubles.
  const std::size_t kept = buffer_.size();
  const unsigned wanted = std::max(kChunkBytes, static_cast<unsigned>(kept));
  buffer_.resize(kept + wanted);
  // A gzip stream that breaks off just ends early, which the JSON in it then shows.
  const int size = gzread(file_.get(), buffer_.data() + kept, wanted);
  if (size < 0) {
    // zlib puts the path first, and the cause last: "incorrect data check".
    const std::string_view cause = gzerror(file_.get(), nullptr);
    fail(ErrorKind::BadInput, "it is damaged, and cannot be read or decompressed:{}",
         cause.substr(cause.rfind(':') + 1));
  }
  if (bytes_before_ + kept + size > most_bytes_) {
    fail(ErrorKind::BadInput,
         "it expands past the limit of {} MiB; if it is a real trace, unpack it with gunzip first",
         most_bytes_ >> 20);
  }
  buffer_.resize(kept + size);
  hasher_.append(std::string_view(buffer_).substr(kept));
  return size > 0;
}

}  // namespace profdb::ingest::pytorch
