#include "record/inject/spool.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "base/fail.h"
#include "record/payload/layout.h"

namespace profdb::inject {
namespace {

/// Chunks start at a page, so that many quiet threads cost little, and double up to this.
constexpr std::size_t kLargestChunk = 256 << 10;

std::size_t page_size() { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }

/// Opening a file is a cancellation point, but an NVTX call must not be one.
class NoCancellation {
 public:
  NoCancellation() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &previous_); }
  NoCancellation(const NoCancellation&) = delete;
  NoCancellation& operator=(const NoCancellation&) = delete;
  ~NoCancellation() { pthread_setcancelstate(previous_, nullptr); }

 private:
  int previous_ = 0;
};

/// Growing a file past the limit would kill the program with SIGXFSZ.
bool within_file_size_limit(std::size_t size) {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) != 0 || size <= limit.rlim_cur;
}

}  // namespace

void Chunk::release(std::int64_t thread_id) {
  if (start_ != nullptr) munmap(start_, size_);
  thread_id_ = thread_id;
  start_ = nullptr;
  size_ = used_ = 0;
}

void Spool::write(Chunk& chunk, spool::Kind kind, std::string_view body) {
  body.copy(reserve(chunk, body.size()), body.size());
  chunk.commit(kind, body.size());
}

void Spool::define(spool::Kind kind, std::string body) {
  const std::scoped_lock lock(mutex_);
  definitions_.emplace_back(kind, std::move(body));
  try {
    catch_up();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
    // The definition holds, and is written with the next chunk.
  }
}

void Spool::count_dropped() noexcept {
  if (spool::ProcessHeader* header = header_) ++std::atomic_ref(header->dropped);
}

void Spool::restart(std::uint64_t inherited_ranges) {
  if (spool::ProcessHeader* header = header_.exchange(nullptr)) munmap(header, page_size());
  definition_chunk_.release(spool::kDefinitions);
  path_.clear();
  file_size_ = written_definitions_ = 0;
  inherited_definitions_ = definitions_.size();
  inherited_ranges_ = inherited_ranges;
}

void Spool::renew(Chunk& chunk, std::size_t body_size) {
  const std::scoped_lock lock(mutex_);
  catch_up();
  assign_chunk(chunk, body_size);
}

/// Handles and ids follow from the order of the definitions, so none may be left out.
void Spool::catch_up() {
  if (header_ == nullptr) create_file();
  for (; written_definitions_ < definitions_.size(); ++written_definitions_) {
    const auto& [kind, body] = definitions_[written_definitions_];
    Chunk& chunk = definition_chunk_;
    if (chunk.size_ - chunk.used_ < Chunk::record_size(body.size())) assign_chunk(chunk, body.size());
    body.copy(chunk.start_ + chunk.used_ + sizeof(spool::RecordHeader), body.size());
    chunk.commit(kind, body.size());
  }
}

void Spool::create_file() {
  if (path_.empty()) {
    // A pid alone is not unique: it survives exec, and is used again.
    std::string path = fmt::format("{}/{:010}-XXXXXX", folder_, getpid());
    const NoCancellation no_cancellation;
    const int file = mkostemp(path.data(), O_CLOEXEC);
    if (file < 0) fail(ErrorKind::Storage, "cannot create {}", path);
    close(file);
    path_ = std::move(path);
  }
  auto* header = reinterpret_cast<spool::ProcessHeader*>(map_more(page_size()));
  *header = {0, page_size(), getpid(), 0, inherited_definitions_, inherited_ranges_, {}};
  std::string_view(program_invocation_short_name).copy(header->name, sizeof header->name - 1);
  std::atomic_ref(header->magic).store(spool::kMagic, std::memory_order_release);
  header_ = header;
}

void Spool::assign_chunk(Chunk& chunk, std::size_t body_size) {
  const std::size_t needed = sizeof(spool::ChunkHeader) + Chunk::record_size(body_size);
  const std::size_t size =
      payload::align_up(std::max(needed, std::min(2 * chunk.size_, kLargestChunk)), page_size());
  char* start = map_more(size);
  chunk.release(chunk.thread_id_);
  chunk.start_ = start;
  chunk.size_ = size;
  chunk.used_ = sizeof(spool::ChunkHeader);
  auto* header = reinterpret_cast<spool::ChunkHeader*>(start);
  header->thread_id = chunk.thread_id_;
  std::atomic_ref(header->size).store(size, std::memory_order_release);
}

char* Spool::map_more(std::size_t size) {
  const NoCancellation no_cancellation;
  const auto offset = static_cast<off_t>(file_size_);
  const int file = within_file_size_limit(file_size_ + size) ? open(path_.c_str(), O_RDWR | O_CLOEXEC) : -1;
  void* start = MAP_FAILED;
  // With its blocks allocated now, a full disk is an error here, and not SIGBUS in the program.
  if (file >= 0 && posix_fallocate(file, offset, static_cast<off_t>(size)) == 0) {
    start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, offset);
  }
  // The header's mapping keeps this lock, which tells `record` that the file is still being written.
  if (start != MAP_FAILED && offset == 0) flock(file, LOCK_SH | LOCK_NB);
  if (file >= 0) close(file);
  if (start == MAP_FAILED) fail(ErrorKind::Storage, "cannot extend {}", path_);
  file_size_ += size;
  return static_cast<char*>(start);
}

}  // namespace profdb::inject
