#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "profdb/error.h"
#include "profdb/ids.h"
#include "profdb/run_options.h"

namespace profdb {

struct TraceDuration {
  std::uint64_t ns = 0;
  bool operator==(const TraceDuration&) const = default;
};

using TraceValue = std::variant<std::uint64_t, std::int64_t, double, TraceDuration>;

struct TraceEvent {
  std::string name_space;
  std::int32_t namespace_id = 0;
  std::string name;
  std::uint64_t timestamp = 0;  ///< When a value was recorded, or a duration began.
  TraceValue value;
  std::string host;
  std::int64_t pid = 0;
  std::int64_t thread_id = 0;
};

/// The events of one frame; those of each thread are in their order. A plain value that the caller owns.
struct TraceCollection {
  std::uint32_t id = 0;         ///< The frame.
  std::uint64_t timestamp = 0;  ///< When the frame began here; 0 for a stored frame without events from here.
  std::string host;             ///< This machine.
  std::vector<TraceEvent> events;
  /// For handlers only: the events of a very long frame that are stored, but no longer in memory.
  std::size_t omitted = 0;

  std::size_t size() const { return events.size(); }
  auto begin() const { return events.begin(); }
  auto end() const { return events.end(); }
};

struct TracingOptions {
  /// Processes that give one name write to one run. Without a name, the run is new and named after the
  /// program.
  RunOptions run;
  /// The most memory for events that are not stored yet. When it is full, new events are dropped and counted.
  std::size_t buffer_bytes = 128 << 20;
  /// By default the name of this machine.
  std::string host;
};

/// Records a program's own measurements into a run. Any thread may call anything. Recording and end_frame()
/// never wait for the database: a thread in the background stores the events, ten times a second. A forked
/// process must make an object of its own; an inherited one drops all events.
class EventTracing {
 public:
  using Handler = std::function<void(const TraceCollection&)>;
  enum class HandlerId : std::uint64_t {};

  /// Creates a missing database, and opens the run. This does wait for the database.
  explicit EventTracing(const std::filesystem::path& database, const TracingOptions& options = {});
  EventTracing(const EventTracing&) = delete;
  EventTracing& operator=(const EventTracing&) = delete;
  /// Like close(), but a failure is a notice (profdb/notices.h), by default on stderr.
  ~EventTracing();

  /// Nanoseconds on std::chrono::steady_clock, which all processes of a machine share.
  static std::uint64_t now();

  /// The text is copied. It is an invalid argument for a namespace or name to have more than 4,096 bytes.
  void record(std::string_view name_space, std::int32_t namespace_id, std::string_view name,
              std::uint64_t value);
  void record(std::string_view name_space, std::int32_t namespace_id, std::string_view name,
              std::int64_t value);
  void record(std::string_view name_space, std::int32_t namespace_id, std::string_view name, double value);
  /// Any other integer, by its signedness.
  template <std::integral Integer>
  void record(std::string_view name_space, std::int32_t namespace_id, std::string_view name, Integer value) {
    using Wide = std::conditional_t<std::is_signed_v<Integer>, std::int64_t, std::uint64_t>;
    record(name_space, namespace_id, name, static_cast<Wide>(value));
  }

  /// In nanoseconds. Times from 2^63 on, and an end before its start, are invalid arguments.
  void record_time_duration(std::string_view name_space, std::int32_t namespace_id, std::string_view name,
                            std::uint64_t start_timestamp, std::uint64_t duration);
  void record_time_interval(std::string_view name_space, std::int32_t namespace_id, std::string_view name,
                            std::uint64_t start_timestamp, std::uint64_t end_timestamp);

  /// The frame that events now go into, counting from 0.
  std::uint32_t frame() const;
  /// Ends it, calls each handler with its collection on this thread, and returns its id. If handlers throw,
  /// the others still run, and the first exception is passed on. A handler may call anything but this.
  std::uint32_t end_frame();

  /// One that is added by a handler starts with the next frame.
  HandlerId add_collection_handler(Handler handler);
  /// Once this returns, the handler is not called again, and is not running on any other thread.
  void remove_collection_handler(HandlerId handler);

  /// Flushes, and reads what a frame holds so far, which may be nothing. With `raw`, that includes what every
  /// other process and host has stored for that frame in this run.
  TraceCollection get_collection(std::uint32_t collection_id, bool raw = false);

  /// Waits until all events so far are stored. If it throws, they stay in memory for the next attempt.
  void flush();
  /// Flushes, and drops any later event. Handlers do not get the unfinished frame.
  void close();

  /// How many events were dropped so far. The `diagnostics` view has the count too.
  std::uint64_t dropped() const;
  RunId run_id() const;

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

/// Records the time from its construction to its destruction. The text must outlive it.
class TraceScope {
 public:
  [[nodiscard]] TraceScope(EventTracing& tracing, std::string_view name_space, std::int32_t namespace_id,
                           std::string_view name);
  TraceScope(const TraceScope&) = delete;
  TraceScope& operator=(const TraceScope&) = delete;
  ~TraceScope();

 private:
  EventTracing& tracing_;
  std::string_view name_space_;
  std::string_view name_;
  std::int32_t namespace_id_;
  std::uint64_t start_;
};

}  // namespace profdb
