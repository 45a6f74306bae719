#pragma once

#include <cstdint>
#include <filesystem>
#include <mutex>
#include <optional>
#include <span>

#include "db/store/connection.h"
#include "db/store/writer/records.h"
#include "profdb/event_tracing.h"
#include "record/live/trace_buffer.h"

namespace profdb::record {

/// How often this process, or an ancestor, has been the child of fork() since the first store was opened.
std::uint64_t fork_generation();

TraceValue unpack_value(const PackedEvent& event);

/// The report that one EventTracing writes to. Safe from many threads, which take turns.
class TraceStore {
 public:
  TraceStore(const std::filesystem::path& database, const TracingOptions& options);
  TraceStore(const TraceStore&) = delete;
  TraceStore& operator=(const TraceStore&) = delete;
  ~TraceStore();

  /// Stores all that the buffer holds now. What a failure leaves unstored stays in the buffer.
  void save(TraceBuffer& buffer);
  TraceCollection read(std::uint32_t frame, bool all_reports);
  /// Lets go of the file until it is next needed.
  void disconnect();

  RunId run() const { return run_; }
  const db::Process& process() const { return process_; }

 private:
  db::Connection& connection();
  void write(std::span<const FramePiece> pieces, std::uint64_t dropped);

  static void before_fork();
  static void after_fork();

  const std::filesystem::path path_;
  db::Process process_;
  RunId run_{};
  ReportId report_{};

  std::mutex mutex_;
  std::optional<db::Connection> connection_;
  std::uint64_t stored_drops_ = 0;
};

}  // namespace profdb::record
