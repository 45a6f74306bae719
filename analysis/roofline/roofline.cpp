#include "profdb/roofline.h"

#include <fmt/format.h>

#include "base/fail.h"
#include "base/ranges.h"
#include "base/text.h"
#include "db/objects/object_store.h"
#include "db/query/kernel_names.h"
#include "db/store/runs.h"
#include "gpu/roofline.h"

namespace profdb {
namespace {

struct Launch {
  ActionId action{};
  KernelId kernel{};
};

RunId choose_run(db::Connection& db, const RooflineOptions& options) {
  if (!options.run.empty()) return db::find_run(db, options.run);
  const auto newest = db::newest_run_with(db, options.kernel);
  return newest ? *newest : db::find_run(db, "latest");
}

/// Leaves out traces, which have no counters.
std::vector<Launch> launches_of(db::Connection& db, RunId run, const std::string& kernel) {
  return db.rows<Launch, 2>(R"(
      SELECT action_id, kernel_id FROM reports r CROSS JOIN formats USING (format) CROSS JOIN actions a USING (report_id)
      WHERE r.run_id = ? AND NOT has_timeline AND kernel_matches(kernel_id, ?) ORDER BY r.report_id, idx)",
                            run, db::unless_empty(kernel));
}

RooflinePoint point_of(const IAction& action, const gpu::Work& work, const gpu::PipeWork& pipe) {
  const auto duration = gpu::measure(action, "gpu__time_duration.sum");
  return {
      .action = action.id(),
      .pipe = std::string(name_of(pipe.pipe)),
      .debug_build = action.is_debug_build(),
      .duration_ns = duration ? std::optional(duration->value) : std::nullopt,
      .ops = pipe.ops,
      .bytes = work.dram_bytes,
      .ops_per_second = work.per_second(pipe.ops),
      .intensity = work.intensity(pipe),
      .peak_ops_per_second = pipe.peak_ops_per_second,
      .peak_bytes_per_second = work.peak_dram_bytes_per_second,
      .roof_ops_per_second = work.roof(pipe),
      .counted_from = !pipe.ops           ? ""
                      : pipe.from_opcodes ? "opcodes"
                                          : "counters",
      .note = pipe.note,
  };
}

}  // namespace

Roofline roofline(const Database& database, const RooflineOptions& options) {
  db::Connection& db = db::connection_of(database);
  const db::Transaction snapshot(db, db::Transaction::Kind::Snapshot);
  if (!options.kernel.empty()) db::find_kernels(db, options.kernel);  // throws, with similar names
  const RunId run = choose_run(db, options);
  Roofline result{.run = db::run_name(db, run)};
  const std::vector<Launch> launches = launches_of(db, run, options.kernel);
  const std::size_t traced = db::traced_launches(db, run, options.kernel);
  const bool is_empty = launches.empty() && traced == 0;
  if (is_empty && !options.kernel.empty())
    fail(ErrorKind::NotFound, "the run '{}' has no kernel '{}'", result.run, options.kernel);

  const auto labels = db::label_kernels(db, each_of(launches, &Launch::kernel));
  std::size_t uncounted = traced;
  std::size_t idle = 0;
  for (const Launch& launch : launches) {
    const auto action = database.action(launch.action);
    const gpu::Work work = gpu::work_done(*action);
    for (const gpu::PipeWork& pipe : work.pipes) {
      result.points.push_back(point_of(*action, work, pipe));
      result.points.back().kernel = labels.at(launch.kernel);
    }
    uncounted += work.counts_operations ? 0 : 1;
    idle += work.counts_operations && work.pipes.empty() ? 1 : 0;
  }

  if (is_empty) result.notes.push_back(fmt::format("The run '{}' has no launches.", result.run));
  if (idle > 0) {
    result.notes.push_back(
        fmt::format("{} did none of the arithmetic that is counted.", count_of(idle, "launch", "launches")));
  }
  if (uncounted > 0) {
    result.notes.push_back(fmt::format("Operations were not counted for {}. Profile with `ncu --set full`.",
                                       count_of(uncounted, "launch", "launches")));
  }
  return result;
}

}  // namespace profdb
