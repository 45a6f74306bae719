#include "record/nvtx/spool_file.h"

#include <fcntl.h>
#include <sys/mman.h>

#include <cerrno>
#include <cstring>

#include "base/descriptor.h"
#include "base/fail.h"

namespace profdb::record {
namespace {

/// Takes a chunk or record off the front of `rest`, and returns what follows its header.
template <class Header>
std::string_view take(std::string_view& rest, const Header& header) {
  if (header.size < sizeof header || header.size > rest.size()) fail(ErrorKind::BadInput, "a size is wrong");
  const std::string_view content = rest.substr(sizeof header, header.size - sizeof header);
  rest.remove_prefix(header.size);
  return content;
}

/// Zeros at the end.
template <class Header>
Header peek(std::string_view rest) {
  return rest.size() >= sizeof(Header) ? spool::Unpacker(rest).copy<Header>() : Header{};
}

}  // namespace

SpoolFile::SpoolFile(const std::filesystem::path& path) {
  const std::size_t size = file_size(path);
  if (size < sizeof header_) return;
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  const void* start = mmap(nullptr, size, PROT_READ, MAP_SHARED, file.get(), 0);
  if (start == MAP_FAILED)
    fail(ErrorKind::Storage, "cannot read {}: {}", path.string(), std::strerror(errno));
  bytes_ = {static_cast<const char*>(start), size};
  header_ = peek<spool::ProcessHeader>(bytes_);
  header_.name[sizeof header_.name - 1] = '\0';
}

SpoolFile::~SpoolFile() {
  if (!bytes_.empty()) munmap(const_cast<char*>(bytes_.data()), bytes_.size());
}

void SpoolFile::read(Part part, const std::function<void(const SpoolRecord&)>& visit) const {
  std::string_view chunks = bytes_;
  take(chunks, header_);
  for (spool::ChunkHeader chunk{}; (chunk = peek<spool::ChunkHeader>(chunks)).size != 0;) {
    std::string_view records = take(chunks, chunk);
    if ((chunk.thread_id == spool::kDefinitions) != (part == Part::Definitions)) continue;
    for (spool::RecordHeader record{}; (record = peek<spool::RecordHeader>(records)).size != 0;) {
      visit({record.kind, chunk.thread_id, take(records, record)});
    }
  }
}

}  // namespace profdb::record
