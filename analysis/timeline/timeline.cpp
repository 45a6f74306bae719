#include "profdb/timeline.h"

#include <algorithm>
#include <limits>
#include <string_view>

#include "analysis/settings/options.h"
#include "analysis/timeline/collectives.h"
#include "analysis/timeline/traced_kernels.h"
#include "analysis/timeline/traced_run.h"
#include "base/fail.h"
#include "base/option_name.h"
#include "base/ranges.h"
#include "db/objects/object_store.h"
#include "db/store/runs.h"
#include "db/timeline/device_times.h"
#include "rules/run_pass.h"

namespace profdb {
namespace {

std::vector<IdleCause> read_idle(db::Connection& db, RunId run, std::int64_t limit) {
  return db.rows<IdleCause, 5>(R"(
      SELECT cause, api_call, range_name, sum(gaps), total(idle_ns) FROM timeline_idle WHERE run_id = ?
      GROUP BY 1, 2, 3 ORDER BY 5 DESC, 1, 2, 3 LIMIT ?)",
                               run, limit);
}

std::vector<Gap> read_gaps(db::Connection& db, RunId run, const std::vector<DeviceTime>& devices,
                           std::int64_t limit) {
  std::vector<Gap> gaps;
  db::Rows row = db.query(R"(
      SELECT report_id, device, start_ns, duration_ns, cause, api_call, range_name, next_work
      FROM timeline_gaps WHERE run_id = ? ORDER BY duration_ns DESC, 1, 2, 3 LIMIT ?)",
                          run, limit);
  const auto text = [&](int column) { return row.get<std::string>(column); };
  while (row.next()) {
    const auto device = std::ranges::find_if(devices, [&](const DeviceTime& one) {
      return one.report == row.get<ReportId>(0) && one.device == row.integer(1);
    });
    gaps.push_back({static_cast<std::size_t>(device - devices.begin()), row.integer(2), row.integer(3),
                    text(4), text(5), text(6), text(7)});
  }
  return gaps;
}

std::vector<StepTime> read_steps(db::Connection& db, RunId run) {
  using Id = std::optional<std::int64_t>;
  std::vector<StepTime> steps;
  db::Rows row = db.query(R"(
      SELECT step_name, report_id, r.rank, pid, count(*), median(wall_ns), min(wall_ns), max(wall_ns), median(gpu_ns)
      FROM timeline_steps s JOIN reports r USING (report_id) WHERE s.run_id = ?
      GROUP BY report_id, pid, step_name ORDER BY r.rank, report_id, pid, step_name)",
                          run);
  while (row.next()) {
    steps.push_back({row.get<std::string>(0), row.get<ReportId>(1), row.get<Id>(2), row.get<Id>(3),
                     row.integer(4), row.real(5), row.real(6), row.real(7), row.real(8)});
  }
  return steps;
}

/// A range matters for its time on either side.
std::vector<RangeTime> read_ranges(db::Connection& db, RunId run, std::int64_t limit) {
  return db.rows<RangeTime, 6>(R"(
      SELECT namespace, range_name, sum(count), total(wall_ns), total(gpu_ns), sum(launches)
      FROM timeline_ranges WHERE run_id = ?
      GROUP BY 1, 2 ORDER BY max(total(wall_ns), total(gpu_ns)) DESC, 1, 2 LIMIT ?)",
                               run, limit);
}

std::vector<std::string> notes_on(db::Connection& db, RunId run, const std::vector<DeviceTime>& devices) {
  std::vector<std::string> notes = db.list<std::string>(R"(
      SELECT message FROM reports JOIN diagnostics USING (report_id)
      WHERE run_id = ?1 AND code IN ('lost_events', 'program_failed', 'no_timestamps', 'clock_skew', 'overlong_duration')
      UNION SELECT path || ' was cut short' FROM reports WHERE run_id = ?1 AND partial)",
                                                        run);
  if (devices.empty()) notes.emplace_back("the trace has no work on a GPU");
  if (std::ranges::any_of(devices, [&](const DeviceTime& device) {
        return !db.find<int>("SELECT 1 FROM api_calls WHERE report_id = ?", device.report);
      })) {
    notes.emplace_back(
        "a trace has no CUDA calls, so its gaps have no cause and its ranges no GPU time. If an earlier "
        "version of profdb stored it, remove its run and ingest it again");
  }
  return notes;
}

}  // namespace

Timeline timeline(const Database& database, const TimelineOptions& options) {
  if (options.limit < 0) fail(ErrorKind::InvalidArgument, "{} cannot be negative", option_name("limit"));
  const std::int64_t limit = options.limit == 0 ? std::numeric_limits<std::int64_t>::max() : options.limit;
  db::Connection& db = db::connection_of(database);
  const db::Transaction snapshot(db, db::Transaction::Kind::Snapshot);
  const RunId run = analysis::traced_run(db, options.run);

  const analysis::Settings settings = analysis::settings_from(options.aliases);
  Timeline result{.run = db::run_name(db, run), .devices = db::device_times(db, run, settings.communication)};
  const double spans_ns = sum_of(result.devices, &DeviceTime::length_ns);
  result.findings = rules::results_of_run(db::store_of(database), run, result.devices).findings;
  std::erase_if(result.findings, [](const RunFinding& it) { return it.type == "ok"; });
  for (RunFinding& it : result.findings) it.title = it.title.empty() ? it.rule : it.title;
  result.idle = read_idle(db, run, limit);
  result.gaps = read_gaps(db, run, result.devices, limit);
  result.steps = read_steps(db, run);
  result.ranges = read_ranges(db, run, limit);
  result.kernels =
      analysis::traced_kernels(database, settings, run, spans_ns, static_cast<std::size_t>(limit));
  result.collectives = analysis::collective_times(db, run);
  result.collectives.resize(std::min(std::ssize(result.collectives), limit));
  result.notes = notes_on(db, run, result.devices);
  return result;
}

}  // namespace profdb
