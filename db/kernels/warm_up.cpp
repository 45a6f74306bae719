#include "db/kernels/warm_up.h"

#include <fmt/format.h>

#include "db/summary/stored_launches.h"

namespace profdb::kernels {

std::map<std::int64_t, db::Launch> warm_up_of(db::Connection& db, ReportId report) {
  // A GPU's queues hold a few thousand launches, so the cost need not grow with the trace.
  constexpr std::int64_t kLaunchesToSearch = 8192;
  std::map<std::int64_t, db::Launch> launches;
  const auto first_step =
      db.find<std::int64_t>("SELECT min(start_ns) FROM _steps WHERE report_id = ?", report);
  if (!first_step) return launches;
  for (auto row = db.query(fmt::format(R"(
           SELECT {} FROM _actions a
           WHERE a.report_id = ?1 AND a.idx < ?2 AND a.thread_id IS NULL AND (a.start_ns < ?3 OR a.api_call_id < (
             SELECT min(api_call_id) FROM _actions WHERE report_id = ?1 AND idx < ?2 AND thread_id NOT NULL)))",
                                       db::kLaunchColumns),
                           report, kLaunchesToSearch, *first_step);
       row.next();) {
    const db::Launch launch = db::launch_at(row);
    launches.emplace(launch.idx, launch);
  }
  return launches;
}

void leave_out(const std::map<std::int64_t, db::Launch>& warm_up, std::vector<db::LaunchGroup>& groups) {
  if (warm_up.empty()) return;
  std::map<db::LaunchConfiguration, db::LaunchGroup*> by_configuration;
  for (db::LaunchGroup& group : groups) by_configuration[group.configuration] = &group;
  for (const auto& [idx, launch] : warm_up) {
    db::LaunchConfiguration configuration = launch.configuration;
    configuration.nvtx_state_id.reset();
    const auto found = by_configuration.find(configuration);
    if (found == by_configuration.end()) continue;
    --found->second->launches;
    if (launch.duration_ns > 0) found->second->durations.erase(*launch.duration_ns);
  }
  std::erase_if(groups, [](const db::LaunchGroup& group) { return group.launches == 0; });
}

}  // namespace profdb::kernels
