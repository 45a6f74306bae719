#include "record/live/trace_store.h"

#include <pthread.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>
#include <thread>

#include "base/fail.h"
#include "base/utf8.h"
#include "db/store/reports.h"
#include "db/store/runs.h"
#include "db/store/sharing/waiting.h"
#include "db/store/writer/recorded_rows.h"
#include "db/store/writer/report_writer.h"
#include "record/live/recording_info.h"

namespace profdb::record {
namespace {

/// A backlog is committed in parts, so that a crash loses only its newest events, and other writers get a
/// turn.
constexpr std::size_t kPiecesPerTransaction = 256;

struct OpenStores {
  std::mutex mutex;
  std::set<TraceStore*> all;
};

/// Never destroyed, as a program's static objects may hold a store.
OpenStores& open_stores() {
  static auto& stores = *new OpenStores;
  return stores;
}

std::atomic<std::uint64_t> generation = 0;
std::atomic<int> waiting_forks = 0;

/// Does work under a mutex that fork() needs too. If the work is waiting for another process when a fork
/// comes, it fails, lets the fork pass, and starts again.
template <class Work>
auto giving_way_to_forks(std::mutex& mutex, const Work& work) {
  while (true) {
    while (waiting_forks > 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    const std::scoped_lock lock(mutex);
    const db::StopWaiting at_fork([] { return waiting_forks > 0; });
    try {
      return work();
    } catch (const Error&) {
      if (!at_fork.has_stopped()) throw;
    }
  }
}

void set_value(db::Event& row, const TraceValue& value) {
  std::visit(
      [&]<class T>(const T& held) {
        constexpr bool is_duration = std::is_same_v<T, TraceDuration>;
        row.kind = is_duration ? "duration" : "value";
        if constexpr (is_duration) {
          row.duration_ns = held.ns;
          row.value = {};
        } else {
          row.duration_ns = std::nullopt;
          row.value = held;
        }
      },
      value);
}

/// From the columns `value_type, value, duration_ns`, which start at `column`.
TraceValue read_value(const db::Rows& row, int column) {
  switch (row.integer(column)) {
    case 1:
      return row.get<std::uint64_t>(column + 1);
    case 2:
      return row.integer(column + 1);
    case 3:
      return row.get<std::optional<double>>(column + 1).value_or(NAN);
    default:
      return TraceDuration{row.get<std::uint64_t>(column + 2)};
  }
}

}  // namespace

std::uint64_t fork_generation() { return generation.load(std::memory_order_relaxed); }

TraceValue unpack_value(const PackedEvent& event) {
  switch (event.type) {
    case PackedEvent::Uint64:
      return event.bits;
    case PackedEvent::Int64:
      return static_cast<std::int64_t>(event.bits);
    case PackedEvent::Double:
      return std::bit_cast<double>(event.bits);
    default:
      return TraceDuration{event.bits};
  }
}

TraceStore::TraceStore(const std::filesystem::path& database, const TracingOptions& options)
    : path_(database_path(database)), process_(this_process()) {
  if (!options.host.empty()) process_.host = options.host;
  db::ReportInfo info = recording_info(process_.name);
  info.host = process_.host;

  [[maybe_unused]] static const int once = pthread_atfork(before_fork, after_fork, [] {
    ++generation;
    waiting_forks = 1;  // the other threads are gone
    after_fork();
  });
  // The store is not listed yet, so no fork may come while this connection is open.
  giving_way_to_forks(open_stores().mutex, [&] {
    db::Connection db(path_, db::OpenMode::Create);
    db::Transaction transaction(db);
    run_ = db::open_run(db, options.run, process_.name, std::nullopt);
    report_ = db::create_report(db, run_, info);
    transaction.commit();
    open_stores().all.insert(this);
  });
}

TraceStore::~TraceStore() {
  disconnect();
  const std::scoped_lock lock(open_stores().mutex);
  open_stores().all.erase(this);
}

void TraceStore::save(TraceBuffer& buffer) {
  giving_way_to_forks(mutex_, [&] {
    const std::uint64_t dropped = buffer.dropped();
    for (std::size_t waiting = buffer.queue_all(); waiting > 0 || stored_drops_ < dropped;) {
      const std::size_t count = std::min(waiting, kPiecesPerTransaction);
      write(buffer.oldest(count), dropped - stored_drops_);
      buffer.release(count);
      stored_drops_ = dropped;
      waiting -= count;
    }
  });
}

void TraceStore::write(std::span<const FramePiece> pieces, std::uint64_t dropped) {
  db::Connection& db = connection();
  db::Transaction transaction(db);
  if (!db.find<int>("SELECT 1 FROM reports WHERE report_id = ?", report_)) {
    fail(ErrorKind::NotFound, "{}: the run that events were being recorded into has been removed",
         path_.string());
  }
  db::ReportWriter writer(db, report_);
  db::Record record = db::Event{.process = process_};
  auto& row = std::get<db::Event>(record);
  for (const auto& [frame, events] : pieces) {
    db::extend_frame(db, report_, frame.id, frame.start, writer.event_count(), events->count());
    row.frame = frame.id;
    events->for_each([&](const PackedEvent& event, std::string_view name_space, std::string_view name) {
      if (row.name_space != name_space) row.name_space = valid_utf8(name_space);
      if (row.name != name) row.name = valid_utf8(name);
      row.namespace_id = event.namespace_id;
      row.thread_id = event.thread_id;
      row.start_ns = event.timestamp;
      set_value(row, unpack_value(event));
      writer.add(record);
    });
  }
  if (dropped > 0) {
    writer.add(db::Diagnostic{
        "dropped_events", "an event was dropped, as the buffer was full; record less, or raise buffer_bytes",
        static_cast<std::int64_t>(dropped)});
  }
  writer.finish();
  transaction.commit();
}

TraceCollection TraceStore::read(std::uint32_t frame, bool all_reports) {
  return giving_way_to_forks(mutex_, [&] {
    db::Connection& db = connection();
    TraceCollection collection{.id = frame, .host = process_.host};
    collection.timestamp = db::frame_start(db, report_, frame).value_or(0);
    db::Rows row = db::frame_events(db, run_, all_reports ? std::nullopt : std::optional(report_), frame);
    while (row.next()) {
      collection.events.push_back({row.get<std::string>(0), row.get<std::int32_t>(1), row.get<std::string>(2),
                                   row.get<std::uint64_t>(3), read_value(row, 4), row.get<std::string>(7),
                                   row.integer(8), row.integer(9)});
    }
    return collection;
  });
}

void TraceStore::disconnect() {
  const std::scoped_lock lock(mutex_);
  connection_.reset();
}

db::Connection& TraceStore::connection() {
  return connection_ ? *connection_ : connection_.emplace(path_, db::OpenMode::Write);
}

/// A child inherits SQLite's record of the locks that its parent holds, but not the locks. If it then opened
/// the same file, it could wait for ever or damage it. So no connection of a store is open across a fork.
void TraceStore::before_fork() {
  ++waiting_forks;
  open_stores().mutex.lock();
  for (TraceStore* store : open_stores().all) {
    store->mutex_.lock();
    store->connection_.reset();
  }
}

void TraceStore::after_fork() {
  for (TraceStore* store : open_stores().all) store->mutex_.unlock();
  open_stores().mutex.unlock();
  --waiting_forks;
}

}  // namespace profdb::record
