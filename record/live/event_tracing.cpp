#include "profdb/event_tracing.h"

#include <unistd.h>

#include <bit>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <map>
#include <thread>

#include "base/fail.h"
#include "base/notice.h"
#include "base/process.h"
#include "base/utf8.h"
#include "record/live/trace_buffer.h"
#include "record/live/trace_store.h"

namespace profdb {
namespace {

using record::PackedEvent;
using record::TraceBuffer;

constexpr auto kSaveInterval = std::chrono::milliseconds(100);
constexpr std::size_t kSmallestBuffer = 4 * TraceBuffer::kBlockSize;

struct ThreadIdentity {
  std::uint64_t generation = UINT64_MAX;
  std::int32_t id = 0;
  std::uint32_t lane = 0;
};

const ThreadIdentity& this_thread(std::uint64_t generation) {
  static std::atomic<std::uint32_t> next_lane = 0;
  thread_local ThreadIdentity identity;
  if (identity.generation != generation) identity = {generation, current_thread_id(), next_lane++};
  return identity;
}

std::size_t checked_buffer_size(std::size_t bytes) {
  if (bytes >= kSmallestBuffer) return bytes;
  fail(ErrorKind::InvalidArgument, "buffer_bytes must be at least {}, not {}", kSmallestBuffer, bytes);
}

}  // namespace

struct EventTracing::Impl {
  Impl(const std::filesystem::path& database, const TracingOptions& options)
      : buffer(checked_buffer_size(options.buffer_bytes), now()),
        store(database, options),
        saver([this](const std::stop_token& stop) { save_until(stop); }) {}

  /// In a forked process, whose copy has no saving thread and may have locked mutexes.
  bool is_inherited() const { return generation != record::fork_generation(); }

  Impl& own() {
    if (!is_inherited()) return *this;
    fail(ErrorKind::InvalidArgument,
         "this EventTracing belongs to the parent process; make another after a fork");
  }

  void record(std::string_view name_space, std::int32_t namespace_id, std::string_view name,
              std::uint64_t timestamp, PackedEvent::Type type, std::uint64_t bits) {
    TraceBuffer::check_text(name_space, name);
    if (is_inherited()) return buffer.count_dropped();
    const ThreadIdentity& thread = this_thread(generation);
    const auto size = [](std::string_view text) { return static_cast<std::uint16_t>(text.size()); };
    buffer.append(thread.lane, {timestamp, bits, namespace_id, thread.id, size(name_space), size(name), type},
                  name_space, name);
  }

  TraceCollection collection_of(const TraceBuffer::EndedFrame& ended) const {
    const db::Process& process = store.process();
    TraceCollection collection{ended.frame.id, ended.frame.start, process.host, {}, ended.omitted};
    for (const auto& block : ended.blocks) {
      block->for_each([&](const PackedEvent& event, std::string_view name_space, std::string_view name) {
        collection.events.push_back({valid_utf8(name_space), event.namespace_id, valid_utf8(name),
                                     event.timestamp, record::unpack_value(event), process.host, process.pid,
                                     event.thread_id});
      });
    }
    return collection;
  }

  void notify(const TraceCollection& collection) {
    // The copy keeps a handler alive that removes itself, and leaves out one that another adds.
    const auto present = handlers;
    std::exception_ptr first_error;
    notifying = true;
    for (const auto& [id, handler] : present) {
      try {
        if (handlers.contains(id)) (*handler)(collection);
      } catch (...) {
        if (!first_error) first_error = std::current_exception();
      }
    }
    notifying = false;
    if (first_error) std::rethrow_exception(first_error);
  }

  void save_until(const std::stop_token& stop) {
    std::mutex mutex;
    std::condition_variable_any woken;
    std::unique_lock lock(mutex);
    while (!woken.wait_for(lock, stop, kSaveInterval, [&] { return stop.stop_requested(); })) {
      try {
        store.save(buffer);
      } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
        // The events stay for the next attempt, and flush() reports a failure that lasts.
      }
    }
  }

  TraceBuffer buffer;
  record::TraceStore store;
  const std::uint64_t generation = record::fork_generation();
  /// Held while handlers run, which is what makes a removal final.
  std::recursive_mutex handlers_mutex;
  std::map<HandlerId, std::shared_ptr<Handler>> handlers;
  std::uint64_t last_handler = 0;
  bool notifying = false;
  std::jthread saver;  ///< Last, so that it starts after and stops before everything else.
};

EventTracing::EventTracing(const std::filesystem::path& database, const TracingOptions& options)
    : impl_(std::make_unique<Impl>(database, options)) {}

EventTracing::~EventTracing() {
  if (impl_->is_inherited()) {
    // It cannot be destroyed safely. This keeps it in sight of leak checkers.
    [[maybe_unused]] static Impl* volatile abandoned = nullptr;
    abandoned = impl_.release();
    return;
  }
  try {
    close();
  } catch (const std::exception& error) {
    notify(fmt::format("traced events were not stored, and are lost: {}", error.what()));
  }
}

std::uint64_t EventTracing::now() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void EventTracing::record(std::string_view name_space, std::int32_t namespace_id, std::string_view name,
                          std::uint64_t value) {
  impl_->record(name_space, namespace_id, name, now(), PackedEvent::Uint64, value);
}

void EventTracing::record(std::string_view name_space, std::int32_t namespace_id, std::string_view name,
                          std::int64_t value) {
  impl_->record(name_space, namespace_id, name, now(), PackedEvent::Int64, static_cast<std::uint64_t>(value));
}

void EventTracing::record(std::string_view name_space, std::int32_t namespace_id, std::string_view name,
                          double value) {
  impl_->record(name_space, namespace_id, name, now(), PackedEvent::Double,
                std::bit_cast<std::uint64_t>(value));
}

void EventTracing::record_time_duration(std::string_view name_space, std::int32_t namespace_id,
                                        std::string_view name, std::uint64_t start_timestamp,
                                        std::uint64_t duration) {
  if (std::max(start_timestamp, duration) > INT64_MAX) {
    fail(ErrorKind::InvalidArgument, "the event '{}' has a time of 2^63 ns or more; is it negative?", name);
  }
  impl_->record(name_space, namespace_id, name, start_timestamp, PackedEvent::Duration, duration);
}

void EventTracing::record_time_interval(std::string_view name_space, std::int32_t namespace_id,
                                        std::string_view name, std::uint64_t start_timestamp,
                                        std::uint64_t end_timestamp) {
  if (end_timestamp < start_timestamp) {
    fail(ErrorKind::InvalidArgument, "the event '{}' ends at {}, before its start at {}", name, end_timestamp,
         start_timestamp);
  }
  record_time_duration(name_space, namespace_id, name, start_timestamp, end_timestamp - start_timestamp);
}

std::uint32_t EventTracing::frame() const { return impl_->own().buffer.frame(); }

std::uint32_t EventTracing::end_frame() {
  const std::scoped_lock lock(impl_->own().handlers_mutex);
  if (impl_->notifying) fail(ErrorKind::InvalidArgument, "a collection handler cannot end a frame");
  const TraceBuffer::EndedFrame ended = impl_->buffer.end_frame(now());
  if (!impl_->handlers.empty()) impl_->notify(impl_->collection_of(ended));
  return ended.frame.id;
}

EventTracing::HandlerId EventTracing::add_collection_handler(Handler handler) {
  const std::scoped_lock lock(impl_->own().handlers_mutex);
  if (!handler) fail(ErrorKind::InvalidArgument, "the collection handler is empty");
  const auto id = HandlerId{++impl_->last_handler};
  impl_->handlers[id] = std::make_shared<Handler>(std::move(handler));
  return id;
}

void EventTracing::remove_collection_handler(HandlerId handler) {
  const std::scoped_lock lock(impl_->own().handlers_mutex);
  impl_->handlers.erase(handler);
}

TraceCollection EventTracing::get_collection(std::uint32_t collection_id, bool raw) {
  flush();
  return impl_->store.read(collection_id, raw);
}

void EventTracing::flush() { impl_->own().store.save(impl_->buffer); }

void EventTracing::close() {
  if (impl_->is_inherited()) return;
  impl_->buffer.close();
  impl_->saver.request_stop();
  flush();
  impl_->store.disconnect();
}

std::uint64_t EventTracing::dropped() const { return impl_->buffer.dropped(); }
RunId EventTracing::run_id() const { return impl_->store.run(); }

TraceScope::TraceScope(EventTracing& tracing, std::string_view name_space, std::int32_t namespace_id,
                       std::string_view name)
    : tracing_(tracing), name_space_(name_space), name_(name), namespace_id_(namespace_id) {
  TraceBuffer::check_text(name_space, name);  // Here, as the destructor must not throw.
  start_ = EventTracing::now();
}

TraceScope::~TraceScope() {
  tracing_.record_time_interval(name_space_, namespace_id_, name_, start_, EventTracing::now());
}

}  // namespace profdb
