#include "db/kernels/run_measures.h"

namespace profdb::kernels {
namespace {

constexpr std::string_view kStepTimes = R"(
    SELECT s.step_name, (SELECT device_id FROM _gpu_times g WHERE g.report_id = r.report_id ORDER BY busy_ns DESC),
      r.report_id, s.wall_ns
    FROM _reports r CROSS JOIN _steps s USING (report_id) WHERE r.run_id = ? ORDER BY 1, 2, 3)";

constexpr std::string_view kIdleShares = R"(
    SELECT 'GPU idle', g.device_id, report_id, 100 * d.idle_share
    FROM timeline_devices d JOIN _gpu_times g USING (report_id, device) WHERE d.run_id = ? ORDER BY 2, 3)";

}  // namespace

std::optional<std::string_view> run_metric_unit(std::string_view metric) {
  if (metric == kStepTime) return "ns";
  if (metric == kIdleShare) return "%";
  return std::nullopt;
}

std::vector<RunMeasure> run_measures(db::Connection& db, RunId run, std::string_view metric) {
  if (!run_metric_unit(metric)) return {};
  return db.rows<RunMeasure, 4>(metric == kStepTime ? kStepTimes : kIdleShares, run);
}

}  // namespace profdb::kernels
