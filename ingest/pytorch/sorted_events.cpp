#include "ingest/pytorch/sorted_events.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/fail.h"
#include "base/option_name.h"
#include "ingest/pytorch/limits.h"

namespace profdb::ingest::pytorch {
namespace {

using Number = TraceEvent::Number;
using Category = std::pair<std::string_view, EventKind>;

// Those in capitals are from PyTorch 1.x.
constexpr auto kCategories = std::to_array<Category>({
    {"cpu_op", EventKind::Operator},
    {"Operator", EventKind::Operator},
    {"user_annotation", EventKind::Annotation},
    {"python_function", EventKind::Python},
    {"kernel", EventKind::Kernel},
    {"Kernel", EventKind::Kernel},
    {"gpu_memcpy", EventKind::Copy},
    {"Memcpy", EventKind::Copy},
    {"gpu_memset", EventKind::Memset},
    {"Memset", EventKind::Memset},
});

Number extent(const std::vector<std::int64_t>& shape, std::size_t axis) {
  const bool is_shape = shape.size() == 3 && std::ranges::min(shape) > 0;
  return is_shape ? Number(shape[axis]) : std::nullopt;
}

std::vector<std::int64_t> shape_at(const db::Rows& row, int first) {
  if (row.is_null(first)) return {};
  return {row.integer(first), row.integer(first + 1), row.integer(first + 2)};
}

/// The columns that both kinds of row begin with.
enum Column : std::uint8_t {
  kHostTime,
  kKind,
  kName,
  kStart,
  kDuration,
  kPid,
  kTid,
  kCorrelation,
  kDetails,
  kOwnColumns
};

TraceEvent event_at(const db::Rows& row) {
  return {.start_ns = row.integer(kStart),
          .duration_ns = row.get<Number>(kDuration),
          .pid = row.get<Number>(kPid),
          .tid = row.get<Number>(kTid),
          .correlation = row.get<Number>(kCorrelation),
          .details = row.get<Number>(kDetails)};
}

}  // namespace

std::optional<EventKind> kind_of(const TraceEvent& event) {
  const auto* found = std::ranges::find(kCategories, event.category, &Category::first);
  if (found == kCategories.end())
    return is_call_category(event.category) ? std::optional(EventKind::Call) : std::nullopt;
  if (found->second != EventKind::Kernel) return found->second;
  // Since ROCm 7.1, copies are filed as kernels.
  if (event.name.starts_with("__amd_rocclr_copy") || event.name.starts_with("MEMORY_COPY_"))
    return EventKind::Copy;
  return event.name.starts_with("__amd_rocclr_fill") ? EventKind::Memset : EventKind::Kernel;
}

void fail_on_merged_ranks() {
  fail(ErrorKind::BadInput,
       "it has the traces of several ranks merged into one; ingest the ranks' own files, with one {}",
       option_name("run"));
}

SortedEvents::SortedEvents() {
  db_.execute_script(R"(
      PRAGMA cache_size = -8192;
      CREATE TABLE host (kind, name, start, duration, pid, tid, correlation, details, sequence, forward_thread);
      CREATE TABLE gpu (kind, name, start, duration, correlation, details, device, context, stream, registers, shared_bytes,
                        bytes, grid_x, grid_y, grid_z, block_x, block_y, block_z))");
  filling_.emplace(db_);
}

void SortedEvents::add(EventKind kind, const TraceEvent& event) {
  if (kind != EventKind::Python) {
    ++count_;
    first_start_ns_ = std::min(first_start_ns_, *event.start_ns);
    if (event.start_ns > 0) first_after_zero_ns_ = std::min(first_after_zero_ns_, *event.start_ns);
  }
  if (kind <= EventKind::Call) {
    if (kind == EventKind::Call && calling_processes_.size() < 2) calling_processes_.insert(event.pid);
    db_.execute("INSERT INTO host VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", kind,
                kind == EventKind::Python ? db::Param() : event.name, event.start_ns, event.duration_ns,
                event.pid, event.tid, kind == EventKind::Call ? event.correlation : std::nullopt,
                event.details, event.sequence, event.forward_thread);
    return;
  }
  const auto [named, is_new] = name_ids_.try_emplace(event.name, std::ssize(names_));
  if (is_new) {
    names_.push_back(&named->first);
    name_bytes_ += event.name.size();
    if (name_bytes_ > kMostKernelNameBytes) {
      fail(ErrorKind::BadInput, "the different names of its kernels pass the limit of {} MiB",
           kMostKernelNameBytes >> 20);
    }
  }
  // On a GPU's track, "pid" is the device and "tid" the stream.
  const Number device = event.device ? event.device : event.pid;
  const Number stream = event.stream ? event.stream : event.tid;
  const std::int64_t rowid =
      db_.insert(R"(
      INSERT INTO gpu (kind, name, start, duration, correlation, details, device, context, stream, registers, shared_bytes,
                       bytes, grid_x, grid_y, grid_z, block_x, block_y, block_z)
      VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?))",
                 kind, named->second, event.start_ns, event.duration_ns, event.correlation, event.details,
                 device, event.context, stream, event.registers, event.shared_bytes, event.bytes,
                 extent(event.grid, 0), extent(event.grid, 1), extent(event.grid, 2), extent(event.block, 0),
                 extent(event.block, 1), extent(event.block, 2));
  if (event.duration_ns && event.correlation && stream) {
    gpu_rows_.push_back({*stream ^ (device.value_or(0) << 40), *event.start_ns,
                         *event.start_ns + *event.duration_ns, static_cast<std::int32_t>(*event.correlation),
                         static_cast<std::uint32_t>(rowid)});
  }
}

std::int64_t SortedEvents::remove_overlong_durations() {
  // A kernel can overlap the next one or two, and the nodes of one graph run side by side.
  constexpr std::size_t kOverlapped = 8;
  std::deque<GpuRow> rows = std::exchange(gpu_rows_, {});
  std::ranges::sort(rows, {}, [](const GpuRow& it) { return std::pair(it.stream, it.start); });
  std::int64_t removed = 0;
  for (std::size_t first = 0, others = 0; first < rows.size(); ++first) {
    const GpuRow& row = rows[first];
    others = std::max(others, first);
    while (others < rows.size() && rows[others].correlation == row.correlation) ++others;
    const std::size_t last = others + kOverlapped - 1;
    if (last >= rows.size() || rows[last].stream != row.stream || rows[last].end >= row.end ||
        rows[last].correlation == row.correlation) {
      continue;
    }
    removed += db_.execute("UPDATE gpu SET duration = NULL WHERE rowid = ?", row.rowid);
  }
  return removed;
}

SortedEvents::Counts SortedEvents::remove_false_zeros() {
  constexpr std::int64_t kMinuteNs = 60'000'000'000;
  const bool has_only_zeros = first_after_zero_ns_ == std::numeric_limits<std::int64_t>::max();
  if (first_start_ns_ > 0 || first_after_zero_ns_ <= kMinuteNs || has_only_zeros) return {};
  const Counts removed{
      .on_host = db_.execute("DELETE FROM host WHERE start = 0 AND kind <> ?", EventKind::Python),
      .on_gpu = db_.execute("DELETE FROM gpu WHERE start = 0")};
  count_ -= removed.on_host + removed.on_gpu;
  first_start_ns_ = first_after_zero_ns_;
  return removed;
}

void SortedEvents::link_calls() {
  // Where a runtime call and the driver call inside it share a correlation id, the earlier is kept.
  db_.execute_script(R"(
      CREATE TABLE calls (correlation INTEGER PRIMARY KEY, start, pid, tid);
      INSERT OR IGNORE INTO calls (correlation, start, pid, tid)
      SELECT correlation, start, pid, tid FROM host WHERE correlation NOT NULL ORDER BY correlation, start)");
  filling_->commit();
  if (calling_processes_.size() > 1 &&
      db_.find<bool>(
          "SELECT 1 FROM host h CROSS JOIN calls c USING (correlation) WHERE h.pid IS NOT c.pid")) {
    fail_on_merged_ranks();
  }
}

void SortedEvents::for_each(const std::function<void(EventKind, const TraceEvent&, std::int64_t)>& visit) {
  db::Rows host = db_.query(R"(
      SELECT start, kind, name, start, duration, pid, tid, correlation, details, sequence, forward_thread
      FROM host ORDER BY start, duration DESC, kind, rowid)");
  db::Rows gpu = db_.query(R"(
      SELECT coalesce(c.start, g.start), kind, name, g.start, duration, pid, tid, g.correlation, details, device, context,
        stream, registers, shared_bytes, bytes, grid_x, grid_y, grid_z, block_x, block_y, block_z
      FROM gpu g LEFT JOIN calls c USING (correlation) ORDER BY 1, g.start, g.rowid)");

  for (bool has_host = host.next(), has_gpu = gpu.next(); has_host || has_gpu;) {
    const bool is_host = has_host && (!has_gpu || host.integer(kHostTime) <= gpu.integer(kHostTime));
    db::Rows& row = is_host ? host : gpu;
    TraceEvent event = event_at(row);
    if (is_host) {
      event.name = row.text(kName);
      event.sequence = row.get<Number>(kOwnColumns);
      event.forward_thread = row.get<Number>(kOwnColumns + 1);
    } else {
      event.name = *names_.at(row.integer(kName));
      int column = kOwnColumns;
      for (Number* field : {&event.device, &event.context, &event.stream, &event.registers,
                            &event.shared_bytes, &event.bytes}) {
        *field = row.get<Number>(column++);
      }
      event.grid = shape_at(row, column);
      event.block = shape_at(row, column + 3);
    }
    visit(row.get<EventKind>(kKind), event, row.integer(kHostTime));
    (is_host ? has_host : has_gpu) = row.next();
  }
}

}  // namespace profdb::ingest::pytorch
