// A run as Trace Event JSON. The categories and arguments are named as in PyTorch's traces, which other tools
// already read.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "db/objects/object_store.h"
#include "db/store/reports.h"
#include "db/store/runs.h"
#include "db/store/writer/records.h"
#include "profdb/timeline.h"
#include "report/timeline/trace_file.h"

namespace profdb {
namespace {

using report::TraceFile;
using Time = std::optional<std::int64_t>;

class ReportExporter {
 public:
  /// `title` tells this report's processes from those of the others; it may be empty.
  ReportExporter(db::Connection& db, TraceFile& file, ReportId report, std::string title,
                 std::int64_t origin_ns)
      : db_(db), file_(file), report_(report), title_(std::move(title)), origin_ns_(origin_ns) {}

  void write() {
    write_gpu_work();
    write_calls();
    write_events();
  }

 private:
  std::int64_t start_at(const db::Rows& row, int column) const {
    std::int64_t since = 0;
    return __builtin_sub_overflow(row.integer(column), origin_ns_, &since) ? 0 : since;
  }

  std::string process_at(const db::Rows& row, int column) const {
    return fmt::format("{}process {}", title_, row.integer(column));
  }

  /// What has no start, such as a launch under Nsight Compute, is laid end to end.
  std::int64_t start_or_next(const db::Rows& row, const TraceFile::Track& track) {
    if (!row.is_null(0)) return start_at(row, 0);
    constexpr std::int64_t kLongest = std::int64_t{1} << 42;
    std::int64_t& next = next_starts_[track];
    return std::exchange(next, next + std::clamp<std::int64_t>(row.integer(1), 0, kLongest));
  }

  void write_gpu_work() {
    db::Rows row = db_.query(R"(
        SELECT start_ns, round(duration_ns), pid, api_call_id,
               (SELECT ordinal FROM devices d WHERE d.device_id = a.device_id), stream_id, idx, 'kernel', demangled_name,
               CASE WHEN grid_x IS NULL THEN json_object('action_id', action_id, 'workload', workload)
               ELSE json_object('action_id', action_id, 'grid', json_array(grid_x, grid_y, grid_z),
                                'block', json_array(block_x, block_y, block_z)) END
        FROM actions a WHERE report_id = ?1 AND duration_ns NOT NULL
        UNION ALL
        SELECT start_ns, duration_ns, pid, api_call_id, device, stream_id, 0, 'gpu_' || kind,
               CASE kind WHEN 'memset' THEN 'Memset' ELSE 'Memcpy ' || direction END,
               json_object('bytes', bytes, 'from', source_memory, 'to', destination_memory)
        FROM transfers WHERE report_id = ?1 AND duration_ns NOT NULL
        ORDER BY 1, 7)",
                             report_);
    while (row.next()) {
      // Each process numbers its own devices and streams.
      const TraceFile::Track track{
          fmt::format("{}, GPU {}", process_at(row, 2), row.integer(4)),
          row.is_null(0) ? "launches, end to end" : fmt::format("stream {}", row.integer(5)), false};
      std::string args(members_of(row.text(9)));
      args += fmt::format(R"(,"device":{},"stream":{})", row.integer(4), row.integer(5));
      if (!row.is_null(3)) args += fmt::format(R"(,"correlation":{})", row.integer(3));
      const TraceFile::Place place =
          file_.add_span(track, {row.text(7), row.text(8), start_or_next(row, track), row.integer(1), args});
      if (!row.is_null(3)) launched_.try_emplace({row.integer(2), row.integer(3)}, place);
    }
  }

  void write_calls() {
    db::Rows row = db_.query(R"(
        SELECT start_ns, duration_ns, pid, api_call_id, thread_id, name FROM api_calls WHERE report_id = ?
        ORDER BY start_ns, duration_ns DESC)",
                             report_);
    while (row.next()) {
      const TraceFile::Place place =
          file_.add_span({process_at(row, 2), fmt::format("thread {}, CUDA calls", row.integer(4))},
                         {"cuda_runtime", row.text(5), start_at(row, 0), row.get<Time>(1),
                          row.is_null(3) ? "" : fmt::format(R"("correlation":{})", row.integer(3))});
      if (const auto work = launched_.extract({row.integer(2), row.integer(3)}))
        file_.add_arrow(place, work.mapped());
    }
  }

  void write_events() {
    db::Rows row = db_.query(R"(
        SELECT start_ns, duration_ns, pid, thread_id, namespace, name, kind, value,
               CASE WHEN json_valid(payload) THEN json(payload) END
        FROM events WHERE report_id = ? AND kind != 'memcpy'
        ORDER BY start_ns, duration_ns IS NOT NULL, duration_ns DESC)",
                             report_);
    while (row.next()) {
      const std::string_view kind = row.text(6);
      const std::string domain = row.text(4) == db::kDefaultDomain ? "" : fmt::format(", {}", row.text(4));
      const TraceFile::Track track{
          process_at(row, 2),
          (kind == "start_end" ? "start/end ranges" : fmt::format("thread {}", row.integer(3))) + domain,
          kind != "start_end"};
      TraceFile::Event event{"user_annotation", row.text(5), start_or_next(row, track), row.get<Time>(1)};
      const bool has_value = !row.is_null(7) && std::isfinite(row.real(7));
      if (has_value) event.args = fmt::format(R"("value":{})", row.text(7));
      if (!row.is_null(8)) {
        event.args += fmt::format(R"({}"payload":{})", has_value ? "," : "", row.text(8));
      }

      if (kind == "value" && has_value) {
        const std::string name = fmt::format("{}/{}", row.text(4), row.text(5));
        file_.add_counter(track.process,
                          {"value", name, event.start_ns, {}, fmt::format(R"("value":{})", row.text(7))});
      } else if (kind == "mark" || kind == "value") {
        file_.add_instant(track, event);
      } else {
        file_.add_span(track, event);
      }
    }
  }

  static std::string_view members_of(std::string_view object) { return object.substr(1, object.size() - 2); }

  db::Connection& db_;
  TraceFile& file_;
  ReportId report_;
  std::string title_;
  std::int64_t origin_ns_;
  std::map<TraceFile::Track, std::int64_t> next_starts_;
  std::map<std::pair<std::int64_t, std::int64_t>, TraceFile::Place> launched_;  ///< By process and call.
};

/// What to take off each report's times. Viewers read times as doubles, so they count from the first event.
/// Ranks keep their distance by the wall clock, and other reports of one format by their own times.
std::map<ReportId, std::int64_t> origins_of(db::Connection& db, RunId run) {
  std::map<ReportId, std::pair<std::string, std::int64_t>> offsets;
  std::map<std::string, std::int64_t> firsts;  // by format
  for (db::Rows row = db.query(R"(
           SELECT report_id, format, iif(rank NOT NULL, origin_ns, NULL), (SELECT min(first_ns) FROM (
             SELECT min(start_ns) AS first_ns FROM actions WHERE report_id = r.report_id UNION ALL
             SELECT min(start_ns) FROM events WHERE report_id = r.report_id UNION ALL
             SELECT min(start_ns) FROM transfers WHERE report_id = r.report_id UNION ALL
             SELECT min(start_ns) FROM api_calls WHERE report_id = r.report_id))
           FROM reports r WHERE run_id = ?)",
                               run);
       row.next();) {
    const std::string format(row.text(1));
    const Time shared = row.is_null(2) ? Time() : db::nearby_origin(db, run, format, row.integer(2));
    const std::int64_t offset = shared ? row.integer(2) - *shared : 0;
    offsets[row.get<ReportId>(0)] = {format, offset};
    std::int64_t first = 0;
    if (row.is_null(3) || __builtin_add_overflow(row.integer(3), offset, &first)) continue;
    firsts[format] = std::min(first, firsts.try_emplace(format, first).first->second);
  }
  std::map<ReportId, std::int64_t> origins;
  for (const auto& [report, it] : offsets) {
    if (__builtin_sub_overflow(firsts[it.first], it.second, &origins[report])) origins[report] = 0;
  }
  return origins;
}

}  // namespace

std::size_t export_trace(const Database& database, const std::filesystem::path& path,
                         const std::string& run) {
  db::Connection& db = db::connection_of(database);
  const db::Transaction snapshot(db, db::Transaction::Kind::Snapshot);
  const RunId id = db::find_run(db, run.empty() ? "latest" : run);
  const std::vector<Report> reports = database.reports(id);
  const std::map<ReportId, std::int64_t> origins = origins_of(db, id);
  OutputFile output(path, db.path());
  TraceFile file(output);
  for (std::size_t number = 1; const Report& report : reports) {
    const auto rank = db.find<std::int64_t>("SELECT rank FROM reports WHERE report_id = ?", report.id);
    std::string title = rank ? fmt::format("rank {}, ", *rank) : "";
    if (reports.size() > 1)
      title =
          fmt::format("{}. {}, {}", number++, std::filesystem::path(report.path).filename().string(), title);
    ReportExporter(db, file, report.id, title, origins.at(report.id)).write();
  }
  return file.finish();
}

}  // namespace profdb
