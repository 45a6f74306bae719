#include "db/kernels/metric.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "base/text.h"
#include "gpu/metric_attributes.h"

namespace profdb::kernels {
namespace {

Better suggested_direction(std::string_view name) {
  const auto has = [&](std::string_view part) { return name.find(part) != std::string_view::npos; };
  constexpr std::string_view kWaste[] = {"stall", "miss", "conflict", "excessive", "spill"};
  constexpr std::string_view kRates[] = {"throughput", "pct",       "per_second", "per_cycle",
                                         "hit_rate",   "occupancy", "ipc",        "efficiency"};
  return std::ranges::any_of(kRates, has) && std::ranges::none_of(kWaste, has) ? Better::Higher
                                                                               : Better::Lower;
}

}  // namespace

bool Metric::applies_to(const KernelName& subject) const {
  if (is_of_timeline() || run_metric_unit(subject.event_kind)) return subject.event_kind == name;
  if (!subject.is_event()) return name != kRecordedValue || subject.benchmark;
  if (subject.event_kind == "mark") return false;
  return name == (subject.event_kind == kRecordedValue ? kRecordedValue : kDuration);
}

Metric Metric::for_subject(const Identity& subject) const {
  if (is_duration() && subject.traits->is_compiled) return {.name = std::string(gpu::code::kRegisters)};
  const std::optional<gpu::Case>& it = subject.name->benchmark;
  if (!it || !(is_duration() || name == kRecordedValue)) return *this;
  return {.name = std::string(it->is_timed() ? kDuration : kRecordedValue),
          .unit = it->unit,
          .better = it->better.value_or(Better::Lower),
          .has_direction = it->better.has_value()};
}

std::string_view usual_name(std::string_view metric) {
  const bool is_duration =
      metric == "gpu__time_duration.sum" || metric == "duration_ns" || to_lower(metric) == kDuration;
  return is_duration ? kDuration : metric;
}

std::optional<std::int64_t> find_metric_id(db::Connection& db, std::string_view name) {
  return db.find<std::int64_t>("SELECT metric_id FROM _metric_names WHERE name = ? ORDER BY unit <> ?", name,
                               gpu::attributes_of(name).unit);
}

Metric find_metric(db::Connection& db, std::string_view name, std::optional<Better> better) {
  Metric metric{.name = std::string(usual_name(name)), .better = better.value_or(suggested_direction(name))};
  metric.unit = metric.is_duration() ? "ns" : run_metric_unit(name).value_or("");
  if (metric.is_duration() || metric.is_of_timeline() || name == kRecordedValue) return metric;

  metric.id = find_metric_id(db, name);
  if (!metric.id) {
    fail(ErrorKind::NotFound, "no launch has the metric '{}'; {}", name,
         did_you_mean(name, db.list<std::string>("SELECT DISTINCT name FROM _metric_names"),
                      "the view metric_names lists those that there are"));
  }
  db::Rows row = db.query("SELECT unit, better FROM _metric_names WHERE metric_id = ?", metric.id);
  row.next();
  metric.unit = row.text(0);
  if (!better && !row.is_null(1)) metric.better = row.get<Better>(1);
  return metric;
}

std::string value_sql(std::string_view metric_name) {
  return fmt::format(R"((
      SELECT iif(kind = 6 AND value < 0, value + 18446744073709551616.0, value) FROM _values
      WHERE value_set_id = a.{} AND metric_id = ? AND kind > 2))",
                     metric_name.starts_with("device__attribute_") ? "shared_set_id" : "value_set_id");
}

bool did_same_work(db::Connection& db, ActionId one, ActionId other) {
  // Instructions repeat exactly. Traffic depends a little on what the caches held.
  constexpr std::pair<std::string_view, double> kTolerances[] = {
      {"smsp__inst_executed.sum", 0.002}, {"sm__inst_executed.sum", 0.002}, {"inst_executed", 0.002},
      {"dram__bytes_read.sum", 0.02},     {"dram__bytes.sum", 0.02},        {"lts__t_sectors.sum", 0.02}};
  const std::string sql = fmt::format("SELECT {} FROM _actions a WHERE action_id = ?", value_sql(""));
  bool is_known = false;
  for (const auto& [name, tolerance] : kTolerances) {
    const std::optional<std::int64_t> id = find_metric_id(db, name);
    const std::optional<double> a = db.find<double>(sql, id, one);
    const std::optional<double> b = db.find<double>(sql, id, other);
    if (!a || !b) continue;
    if (std::abs(*a - *b) > tolerance * std::max(*a, *b)) return false;
    is_known = true;
  }
  return is_known;
}

std::optional<double> clock_during(db::Connection& db, ActionId action) {
  // Which of these a report has depends on its sections. A count of cycles is preferred to a rate, which
  // may come from another replay pass than the duration.
  return db.find<double>(R"(
      SELECT v.value / iif(n.name LIKE '%second', 1e9, a.duration_ns)
      FROM _actions a CROSS JOIN _metric_names n CROSS JOIN _values v
      WHERE a.action_id = ? AND v.value_set_id = a.value_set_id AND v.metric_id = n.metric_id
        AND v.kind > 2 AND v.value > 0
        AND n.name IN ('gpc__cycles_elapsed.max', 'sm__cycles_elapsed.max', 'gpc__cycles_elapsed.avg',
                       'sm__cycles_elapsed.avg', 'gpc__cycles_elapsed.avg.per_second',
                       'sm__cycles_elapsed.avg.per_second')
      ORDER BY n.name LIKE '%second', n.name LIKE '%avg', n.name)",
                         action);
}

}  // namespace profdb::kernels
