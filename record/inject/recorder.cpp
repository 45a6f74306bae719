#include "record/inject/recorder.h"

#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <memory>
#include <vector>

#include "base/process.h"
#include "record/inject/payload_capture.h"

namespace profdb::inject {
namespace {

constexpr std::size_t kLongestMessage = 1 << 20;
constexpr std::size_t kMostFlexibleBytes = 1 << 30;

char* put(char* out, const void* bytes, std::size_t size) {
  if (size != 0) std::memcpy(out, bytes, size);
  return out + size;
}

/// A narrow message is viewed where it is, and a wide one in `converted`.
std::string_view message_text(const Details& details, std::string& converted) {
  if (details.message == nullptr) return {};
  if (details.message_type == nvtx::MessageType::Narrow) return static_cast<const char*>(details.message);
  if (details.message_type == nvtx::MessageType::Wide) {
    converted = copy_string(static_cast<const wchar_t*>(details.message));
  }
  return converted;
}

}  // namespace

struct Recorder::Thread {
  Chunk chunk{current_thread_id()};
  std::vector<int> open_ranges;  ///< By domain. Calls with and without payloads share a stack.
  PayloadCapture capture;
};

Recorder* Recorder::instance() {
  static Recorder* const recorder = [] {
    const char* folder = std::getenv(spool::kFolderVariable);
    return folder != nullptr ? new Recorder(folder) : nullptr;
  }();
  return recorder;
}

Recorder::Recorder(const char* folder) : spool_(folder), catalog_(spool_) {
  if (pthread_key_create(&thread_key_, [](void* thread) { delete static_cast<Thread*>(thread); }) != 0 ||
      pthread_atfork(before_fork, after_fork, after_fork_in_child) != 0) {
    throw std::bad_alloc();
  }
}

int Recorder::push(nvtx::Handle domain, const Details& details) {
  const int depth = open_ranges(domain)++;
  write(spool::Kind::Push, domain, depth, details);
  return depth;
}

int Recorder::pop(nvtx::Handle domain, const Details& details) {
  int& open = open_ranges(domain);
  if (open == 0) {
    report("unmatched_end", "a range was popped on a thread that had none open in that domain");
    return -1;
  }
  const int depth = --open;
  write(spool::Kind::Pop, domain, depth, details);
  return depth;
}

nvtx::RangeId Recorder::start(nvtx::Handle domain, const Details& details) {
  const nvtx::RangeId range = ++last_range_;
  write(spool::Kind::Start, domain, range, details);
  return range;
}

void Recorder::submit_batch(nvtx::Handle domain, const nvtx::EventBatch& batch) {
  const std::optional<payload::Type> type = catalog_.find_type(domain, batch.schema_id);
  if (!type || type->layout == nullptr || type->size == 0 || batch.events == nullptr) {
    return report("bad_payload", "a batch of events was left out, as it has no registered static schema");
  }
  const std::string_view flexible(static_cast<const char*>(batch.flex_data),
                                  batch.flex_data != nullptr ? batch.flex_size : 0);
  if (flexible.size() > kMostFlexibleBytes || (!flexible.empty() && batch.flex_offset > flexible.size())) {
    return report(
        "bad_payload",
        "a batch of events was left out, as its flexible data is above 1 GiB, or ends before its offset");
  }
  catalog_.sample_clocks(domain);
  spool_.write(this_thread().chunk, spool::Kind::Batch,
               spool::pack(batch.scope, reinterpret_cast<std::uintptr_t>(batch.flex_data), batch.flex_offset,
                           flexible));
  for (std::size_t offset = 0; batch.size - offset >= type->size; offset += type->size) {
    const nvtx::PayloadData event{batch.schema_id, type->size,
                                  static_cast<const char*>(batch.events) + offset};
    write(spool::Kind::BatchEvent, domain, 0, {.payloads = {&event, 1}});
  }
}

void Recorder::report(std::string_view code, std::string_view message) {
  spool_.write(this_thread().chunk, spool::Kind::Problem, spool::pack(code, message));
}

Recorder::Thread& Recorder::this_thread() {
  if (void* thread = pthread_getspecific(thread_key_)) return *static_cast<Thread*>(thread);
  auto thread = std::make_unique<Thread>();
  if (pthread_setspecific(thread_key_, thread.get()) != 0) throw std::bad_alloc();
  return *thread.release();
}

int& Recorder::open_ranges(nvtx::Handle domain) {
  if (!catalog_.has_domain(domain)) domain = 0;
  std::vector<int>& counts = this_thread().open_ranges;
  if (domain >= counts.size()) counts.resize(domain + 1);
  return counts[domain];
}

void Recorder::write(spool::Kind kind, nvtx::Handle domain, std::uint64_t link, const Details& details) {
  // The clock is read first when a range ends and last when it begins, which keeps our work out of it.
  const bool ends = kind == spool::Kind::Pop || kind == spool::Kind::End;
  spool::EventRecord event{.time = ends ? now() : 0, .link = link, .value = details.value};
  if (!catalog_.has_domain(domain)) {
    report("bad_handle", "an event has a domain that was never created, and is kept in the default domain");
    domain = 0;
  }
  std::string converted;
  const std::string_view text = message_text(details, converted).substr(0, kLongestMessage);
  const std::span<const payload::Payload> payloads = capture(domain, details.payloads);

  event.domain = domain;
  event.category = details.category;
  event.value_type = details.value_type;
  event.message_is_handle = details.message_type == nvtx::MessageType::Registered;
  event.message = event.message_is_handle ? reinterpret_cast<nvtx::Handle>(details.message) : text.size();
  event.payload_count = payloads.size();

  std::size_t size = sizeof event + text.size();
  for (const payload::Payload& payload : payloads)
    size += sizeof(spool::PayloadRecord) + payload.bytes.size();
  Chunk& chunk = this_thread().chunk;
  char* const body = spool_.reserve(chunk, size);
  char* out = put(body + sizeof event, text.data(), text.size());
  for (const payload::Payload& payload : payloads) {
    const spool::PayloadRecord record{payload.id, payload.address, payload.bytes.size()};
    out = put(put(out, &record, sizeof record), payload.bytes.data(), payload.bytes.size());
  }
  if (!ends) event.time = now();
  put(body, &event, sizeof event);
  chunk.commit(kind, size);
}

std::span<const payload::Payload> Recorder::capture(nvtx::Handle domain,
                                                    std::span<const nvtx::PayloadData> payloads) {
  if (payloads.empty()) return {};
  try {
    return this_thread().capture.capture(catalog_, domain, payloads);
  } catch (const Error& error) {
    report("bad_payload", fmt::format("{}; the event is kept without payloads", error.what()));
    return {};
  }
}

void Recorder::before_fork() {
  instance()->catalog_.mutex().lock();
  instance()->spool_.mutex().lock();
}

void Recorder::after_fork() {
  instance()->spool_.mutex().unlock();
  instance()->catalog_.mutex().unlock();
}

/// The child shares its parent's mappings, and must not write to them.
void Recorder::after_fork_in_child() {
  Recorder& recorder = *instance();
  recorder.spool_.restart(recorder.last_range_);
  if (void* thread = pthread_getspecific(recorder.thread_key_))
    static_cast<Thread*>(thread)->chunk.release(current_thread_id());
  after_fork();
}

}  // namespace profdb::inject
