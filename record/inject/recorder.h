#pragma once

#include <pthread.h>

#include <atomic>
#include <cstdint>
#include <span>
#include <string_view>

#include "record/inject/catalog.h"
#include "record/inject/nvtx_abi.h"
#include "record/inject/spool.h"
#include "record/payload/decoder.h"

namespace profdb::inject {

/// What one NVTX call says about its event. It points into the caller's memory.
struct Details {
  nvtx::MessageType message_type = nvtx::MessageType::None;
  const void* message = nullptr;
  std::uint32_t category = 0;
  spool::ValueType value_type = spool::ValueType::None;
  std::uint64_t value = 0;
  std::span<const nvtx::PayloadData> payloads;
};

/// Writes the NVTX calls of all threads to the spool. It pairs nothing up: that is left to `profdb record`.
/// There is one in a process, and it is never destroyed, as NVTX may be called until the very end.
class Recorder {
 public:
  /// Null unless the process runs under `profdb record`.
  static Recorder* instance();

  Catalog& catalog() { return catalog_; }
  Spool& spool() { return spool_; }

  /// `link` is as in spool::EventRecord.
  void write(spool::Kind kind, nvtx::Handle domain, std::uint64_t link, const Details& details);
  /// Both return the depth of the range; pop() returns -1 if none is open.
  int push(nvtx::Handle domain, const Details& details);
  int pop(nvtx::Handle domain, const Details& details);
  nvtx::RangeId start(nvtx::Handle domain, const Details& details);
  void submit_batch(nvtx::Handle domain, const nvtx::EventBatch& batch);

  /// Becomes a row of `diagnostics`.
  void report(std::string_view code, std::string_view message);

 private:
  struct Thread;

  explicit Recorder(const char* folder);

  Thread& this_thread();
  int& open_ranges(nvtx::Handle domain);
  std::span<const payload::Payload> capture(nvtx::Handle domain, std::span<const nvtx::PayloadData> payloads);

  static void before_fork();
  static void after_fork();
  static void after_fork_in_child();

  Spool spool_;
  Catalog catalog_;
  std::atomic<nvtx::RangeId> last_range_ = 0;
  /// A key's destructor runs after those of the program's thread_local objects, which may still end ranges.
  pthread_key_t thread_key_{};
};

}  // namespace profdb::inject
