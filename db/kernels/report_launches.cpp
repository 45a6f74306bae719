#include "db/kernels/report_launches.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "db/kernels/warm_up.h"
#include "db/summary/launch_summary.h"
#include "db/summary/stored_launches.h"

namespace profdb::kernels {
namespace {

enum Column : std::uint8_t { kRounding = db::kLaunchColumnCount, kSmCount, kFirstMetric };

db::Rows select_launches(db::Connection& db, const Selection& selection, const LaunchQuery& query) {
  std::vector<db::Param> params = {kWorstRounding};
  std::string values;
  const auto add_value = [&](std::optional<std::int64_t> id, std::string_view name = "") {
    values += id ? ", " + value_sql(name) : ", NULL";
    if (id) params.emplace_back(id);
  };
  add_value(query.traits.is_printed ? find_metric_id(db, "launch__sm_count") : std::nullopt);
  for (const Metric& metric : query.metrics) {
    // See Metric::for_subject().
    std::optional<std::int64_t> id = metric.id;
    if (!id && query.traits.is_benchmark) id = find_metric_id(db, kRecordedValue);
    if (!id && query.traits.is_compiled) id = find_metric_id(db, gpu::code::kRegisters);
    add_value(id, metric.name);
  }

  params.emplace_back(query.report);
  if (query.kernel) params.emplace_back(query.kernel);
  const sql::Condition nvtx = selection.nvtx.on_state("a.nvtx_state_id");
  params.insert(params.end(), nvtx.values.begin(), nvtx.values.end());

  // The plus keeps SQLite from walking the whole report for the sake of the order.
  return db.query_with(fmt::format(R"(
      SELECT {},
        CASE WHEN r.rounded THEN coalesce(
          (SELECT value FROM _action_properties WHERE action_id = a.action_id AND name = 'duration_rounding_ns'),
          a.duration_ns * ?) END{}
      FROM _reports r CROSS JOIN _actions a USING (report_id)
      WHERE r.report_id = ? {} AND {} ORDER BY {})",
                                   db::kLaunchColumns, values, query.kernel ? "AND a.kernel_id = ?" : "",
                                   nvtx.sql, query.kernel ? "+a.idx" : "a.idx"),
                       params);
}

std::optional<std::vector<MeasuredGroup>> read_summary(db::Connection& db, const Selection& selection,
                                                       const LaunchQuery& query) {
  const auto is_of_a_launch = [](const Metric& metric) { return metric.id.has_value(); };
  if (!query.traits.has_timeline || !selection.nvtx.empty() || selection.group_by_nvtx ||
      std::ranges::any_of(query.metrics, is_of_a_launch))
    return std::nullopt;
  auto groups = db::read_launch_summary(db, query.report, query.kernel);
  if (!groups) return std::nullopt;
  leave_out(warm_up_of(db, query.report), *groups);
  std::vector<MeasuredGroup> measured;
  for (db::LaunchGroup& group : *groups) {
    measured.push_back({.group = std::move(group),
                        .values = std::vector<std::vector<double>>(query.metrics.size()),
                        .is_summary = true});
  }
  return measured;
}

}  // namespace

std::vector<MeasuredGroup> read_launches(db::Connection& db, const Selection& selection,
                                         const LaunchQuery& query) {
  if (auto summary = read_summary(db, selection, query)) return std::move(*summary);
  const auto warm_up = warm_up_of(db, query.report);
  db::LaunchGrouper grouper;
  std::vector<MeasuredGroup> measured;
  std::map<KernelId, std::size_t> positions;
  for (auto row = select_launches(db, selection, query); row.next();) {
    db::Launch launch = db::launch_at(row);
    if (warm_up.contains(launch.idx)) continue;
    db::LaunchConfiguration& configuration = launch.configuration;
    // Outside a trace, all ranges have one name, and so have all graphs.
    const bool is_nameless = configuration.is_range_or_graph && !query.traits.has_timeline;
    if (!is_nameless && !selection.group_by_nvtx) configuration.nvtx_state_id.reset();
    if (is_nameless && !configuration.nvtx_state_id)
      configuration.position = ++positions[configuration.kernel];

    const std::size_t index = grouper.add(launch);
    if (index == measured.size()) measured.emplace_back().values.resize(query.metrics.size());
    MeasuredGroup& group = measured[index];
    group.sm_count = std::max(group.sm_count, row.integer(kSmCount));
    if (std::isfinite(row.real(kRounding)))
      group.rounding_ns = std::max(group.rounding_ns, row.real(kRounding));
    for (std::size_t i = 0; i < query.metrics.size(); ++i) {
      const auto value = row.get<std::optional<double>>(kFirstMetric + static_cast<int>(i));
      if (value && std::isfinite(*value)) group.values[i].push_back(*value);
    }
  }
  for (std::size_t i = 0; db::LaunchGroup& group : grouper.finish()) measured[i++].group = std::move(group);
  return measured;
}

}  // namespace profdb::kernels
