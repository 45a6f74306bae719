#include "db/rules/launch_finder.h"

#include <algorithm>
#include "base/fail.h"
#include "db/rules/results.h"
#include "db/summary/launch_kinds.h"

namespace profdb::db {
namespace {

constexpr std::string_view kJudgedColumns = R"(a.action_id, a.kernel_id,
    (SELECT name FROM _devices d WHERE d.device_id = a.device_id), a.duration_ns, a.debug_build,
    (SELECT compute_capability FROM devices d WHERE d.device_id = a.device_id),
    (SELECT workload NOT IN ('benchmark', 'compiled') FROM actions WHERE action_id = a.action_id))";

std::string applied_within(std::string_view report) {
  return results_within(report) + " AND x.status <> 'skipped'";
}

JudgedLaunch launch_in(const Rows& row, std::size_t run, bool is_traced) {
  return {row.get<ActionId>(0),
          row.get<KernelId>(1),
          run,
          row.get<std::string>(2),
          row.real(3),
          row.get<std::optional<bool>>(4),
          is_traced,
          row.get<std::string>(5),
          row.get<bool>(6)};
}

}  // namespace

LaunchFinder::LaunchFinder(Connection& db, const sql::NvtxFilter& nvtx, std::optional<ActionId> one,
                           std::optional<ActionId> other)
    : db_(&db), filter_(nvtx), nvtx_(nvtx.on_state("a.nvtx_state_id")) {
  Rows row = one ? db.query(R"(
      SELECT run_id, name FROM _runs
      WHERE run_id IN (SELECT run_id FROM _actions JOIN _reports USING (report_id) WHERE action_id IN (?, ?))
      ORDER BY time, run_id)",
                            one, other)
                 : db.query("SELECT run_id, name FROM _runs ORDER BY time, run_id");
  while (row.next()) {
    places_[row.get<RunId>(0)] = runs_.size();
    runs_.push_back(row.get<RunId>(0));
    run_names_.emplace_back(row.text(1));
  }
}

const LaunchFinder::ReportsOfKernels& LaunchFinder::reports_in(std::optional<RunId> run) {
  const auto [entry, is_new] = reports_.try_emplace(run);
  if (!is_new) return entry->second;
  for (const RunId one : run ? std::vector{*run} : runs_) {
    for (auto row = db_->query(R"(
             SELECT DISTINCT k.kernel_id, r.report_id, has_timeline
             FROM _reports r CROSS JOIN _formats USING (format) CROSS JOIN _report_kernels k USING (report_id) WHERE r.run_id = ?)",
                               one);
         row.next();) {
      entry->second[row.get<KernelId>(0)].push_back({row.get<ReportId>(1), place_of(one), row.get<bool>(2)});
    }
  }
  return entry->second;
}

std::vector<JudgedLaunch> LaunchFinder::read(const StoredReport& report, std::string_view source,
                                             std::vector<Param> params) {
  params.insert(params.end(), nvtx_.values.begin(), nvtx_.values.end());
  std::vector<JudgedLaunch> launches;
  const std::string sql =
      fmt::format("SELECT {} FROM {} AND {} ORDER BY 1", kJudgedColumns, source, nvtx_.sql);
  for (auto row = db_->query_with(sql, params); row.next();)
    launches.push_back(launch_in(row, report.run, report.is_trace));
  return launches;
}

const std::vector<JudgedLaunch>& LaunchFinder::traced(const StoredReport& report, KernelId kernel) {
  const auto [entry, is_new] = traces_.try_emplace(report.id);
  if (is_new) {
    const std::string source = fmt::format(R"(
        (SELECT DISTINCT action_id FROM _rule_results x WHERE {}) judged
        CROSS JOIN _actions a ON a.action_id = judged.action_id WHERE +a.report_id = ?1)",
                                           applied_within("?1"));
    for (JudgedLaunch& launch : read(report, source, {report.id}))
      entry->second[launch.kernel].push_back(std::move(launch));
  }
  return entry->second[kernel];
}

std::vector<JudgedLaunch> LaunchFinder::alike(const StoredReport& report, KernelId kernel) {
  std::vector<JudgedLaunch> launches;
  for (const auto& [key, kind] : launch_kinds(*db_, report.id, kernel, filter_)) {
    JudgedLaunch& launch = launches.emplace_back(of_action(kind.longest));
    launch.stands_for = kind.launches;
    launch.duration_ns = kind.total_ns;
  }
  std::ranges::sort(launches, {}, &JudgedLaunch::action);
  return launches;
}

std::vector<JudgedLaunch> LaunchFinder::of_kernels(std::span<const KernelId> kernels,
                                                   std::optional<RunId> run,
                                                   const std::function<bool(ActionId)>& has_results) {
  constexpr std::string_view kSource =
      "_actions a INDEXED BY _actions_by_kernel WHERE a.kernel_id = ? AND a.report_id = ?";
  const ReportsOfKernels& reports = reports_in(run);
  std::vector<JudgedLaunch> launches;
  for (const KernelId kernel : kernels) {
    if (!reports.contains(kernel)) continue;
    for (const StoredReport& report : reports.at(kernel)) {
      const auto first =
          !report.is_trace
              ? std::nullopt
              : db_->find<ActionId>(fmt::format("SELECT min(action_id) FROM {}", kSource), kernel, report.id);
      if (first && !has_results(*first))
        std::ranges::move(alike(report, kernel), std::back_inserter(launches));
      const auto more = report.is_trace ? traced(report, kernel) : read(report, kSource, {kernel, report.id});
      launches.insert(launches.end(), more.begin(), more.end());
    }
  }
  return launches;
}

std::vector<std::size_t> LaunchFinder::runs_with(KernelId kernel) {
  std::vector<std::size_t> places;
  const ReportsOfKernels& reports = reports_in(std::nullopt);
  if (!reports.contains(kernel)) return places;
  for (const StoredReport& report : reports.at(kernel)) places.push_back(report.run);
  return places;
}

JudgedLaunch LaunchFinder::of_action(ActionId action) {
  auto row = db_->query(fmt::format("SELECT {}, r.run_id, has_timeline FROM _actions a JOIN _reports r USING "
                                    "(report_id) JOIN _formats USING (format) "
                                    "WHERE a.action_id = ?",
                                    kJudgedColumns),
                        action);
  if (!row.next()) fail(ErrorKind::NotFound, "no action has the id {}", raw(action));
  return launch_in(row, place_of(row.get<RunId>(7)), row.get<bool>(8));
}

std::vector<std::int64_t> LaunchFinder::applied_rules(std::optional<RunId> run) {
  if (!run) {
    return db_->list<std::int64_t>(
        "SELECT DISTINCT rule_id FROM _rule_results WHERE status <> 'skipped' UNION SELECT rule_id FROM "
        "_run_findings");
  }
  return db_->list<std::int64_t>(fmt::format(R"(
      SELECT DISTINCT x.rule_id FROM _reports r CROSS JOIN _rule_results x ON {}
      CROSS JOIN _actions a ON a.action_id = x.action_id AND +a.report_id = r.report_id WHERE r.run_id = ?1
      UNION SELECT rule_id FROM _reports CROSS JOIN _run_findings USING (report_id) WHERE run_id = ?1)",
                                             applied_within("r.report_id")),
                                 *run);
}

}  // namespace profdb::db
