#include "db/kernels/measurements.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "base/ranges.h"
#include "base/statistics.h"
#include "db/kernels/operator_measurements.h"
#include "db/kernels/report_launches.h"

namespace profdb::kernels {
namespace {

/// Beside kernels, a trace's ranges time the CPU's wait for them, and would report each change twice. The
/// parameter is Selection::nsys_events.
constexpr std::string_view kIsFollowed = R"((? OR NOT EXISTS (
    SELECT 1 FROM _reports r JOIN _formats USING (format) JOIN _actions USING (report_id)
    WHERE r.report_id = e.report_id AND has_timeline)))";

/// One identity in one run, while its parts are gathered from reports and GPUs.
struct Parts {
  Measurement sum;
  std::pair<ReportId, std::int64_t> first;  ///< The report and idx of its first launch.
  std::vector<std::vector<double>> values;  ///< For each metric other than the duration.
  std::vector<double> event_durations;
  std::vector<std::pair<double, ActionId>> typical;  ///< The median launch of each part.

  void take(const Parts& other) {
    first = std::min(first, other.first);
    sum.firsts.insert(sum.firsts.end(), other.sum.firsts.begin(), other.sum.firsts.end());
    sum.launches += other.sum.launches;
    sum.durations.merge(other.sum.durations);
    sum.overlap_ns += other.sum.overlap_ns;
    sum.duration_rounding_ns = std::max(sum.duration_rounding_ns, other.sum.duration_rounding_ns);
    sum.debug_build = std::max(sum.debug_build, other.sum.debug_build);
    sum.gpus_in_report = std::max(sum.gpus_in_report, other.sum.gpus_in_report);
    typical.insert(typical.end(), other.typical.begin(), other.typical.end());
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i].insert(values[i].end(), other.values[i].begin(), other.values[i].end());
  }
};

/// An aborted launch lacks the metrics that tell variants apart, but is no variant of its own.
bool is_vaguer(Identity vague, const Identity& full) {
  if (!vague.variant.code_hash) vague.variant.code_hash = full.variant.code_hash;
  if (!vague.variant.registers) vague.variant.registers = full.variant.registers;
  if (!vague.variant.dynamic_shared_bytes)
    vague.variant.dynamic_shared_bytes = full.variant.dynamic_shared_bytes;
  return vague == full;
}

bool has_whole_ticks(const MeasuredGroup& measured, double tick_ns) {
  const db::Durations& durations = measured.group.durations;
  return durations.empty() || (std::fmod(durations.at(durations.count() / 2), tick_ns) == 0 &&
                               std::fmod(durations.at(durations.count() - 1), tick_ns) == 0);
}

Measurement reduce(Parts parts, std::span<const Metric> metrics) {
  Measurement result = std::move(parts.sum);
  if (result.identity.name->is_event()) {
    std::ranges::sort(parts.event_durations);
    result.durations = db::Durations::of(parts.event_durations);
  }
  std::optional<double> duration;
  if (!result.durations.empty()) duration = result.durations.median();
  if (!parts.typical.empty()) {
    const auto distance = [&](const auto& launch) { return std::abs(launch.first - duration.value_or(0)); };
    result.typical = std::ranges::min(parts.typical, {}, distance).second;
  }
  for (std::size_t i = 0; i < metrics.size(); ++i) {
    const bool is_duration = metrics[i].for_subject(result.identity).is_duration();
    result.values.push_back(is_duration ? duration : median_if_any(std::move(parts.values[i])));
  }
  return result;
}

}  // namespace

std::optional<double> Measurement::total_ns() const {
  return durations.empty() ? std::nullopt : std::optional(durations.total());
}

double Measurement::rounding(const Metric& metric, double value) const {
  if (metric.is_duration()) return duration_rounding_ns;
  const bool is_whole_count =
      metric.is_exact() && !metric.unit.starts_with("byte") && value == std::round(value);
  return identity.traits->is_printed && !is_whole_count ? kWorstRounding * std::abs(value) : 0;
}

class MeasurementReader::Collector {
 public:
  explicit Collector(std::span<const Metric> metrics) : metrics_(metrics) {}

  void add(RunId run, Parts parts) {
    const auto [entry, is_new] = runs_[run].try_emplace(parts.sum.identity);
    if (is_new) {
      entry->second = std::move(parts);
    } else {
      entry->second.take(parts);
    }
  }

  /// Events follow all kernels.
  Parts& add_event(RunId run, const Identity& identity) {
    Parts& parts = runs_[run][identity];
    if (parts.sum.launches++ == 0) {
      parts.sum.identity = identity;
      parts.first = {static_cast<ReportId>(INT64_MAX), events_++};
      parts.values.resize(metrics_.size());
    }
    return parts;
  }

  std::map<RunId, Measurements> finish() {
    std::map<RunId, Measurements> result;
    for (auto& [run, groups] : runs_) result[run] = reduce_run(groups);
    return result;
  }

 private:
  using Groups = std::map<Identity, Parts>;

  Measurements reduce_run(Groups& groups) const {
    std::vector<Parts*> kept;
    for (auto group = groups.begin(); group != groups.end(); ++group) {
      const auto next = std::next(group);  // what is unknown sorts first
      if (next != groups.end() && is_vaguer(group->first, next->first)) {
        next->second.take(group->second);
      } else {
        kept.push_back(&group->second);
      }
    }
    std::ranges::sort(kept, {}, &Parts::first);
    Measurements result;
    for (Parts* parts : kept) {
      parts->sum.order = result.size();
      result.push_back(reduce(std::move(*parts), metrics_));
    }
    return result;
  }

  std::span<const Metric> metrics_;
  std::map<RunId, Groups> runs_;
  std::int64_t events_ = 0;
};

MeasurementReader::MeasurementReader(db::Connection& db, const Selection& selection,
                                     std::vector<Metric> metrics)
    : db_(db), selection_(selection), metrics_(std::move(metrics)), catalog_(db, selection) {}

void MeasurementReader::collect_kernels(RunId run, Collector& collector) {
  for (const auto report : db_.list<ReportId>("SELECT report_id FROM _reports WHERE run_id = ?", run))
    collect_launches(report, std::nullopt, collector);
}

Measurements MeasurementReader::read_kernels(RunId run) {
  Collector collector(metrics_);
  collect_kernels(run, collector);
  return std::move(collector.finish()[run]);
}

void MeasurementReader::collect_operators(RunId run, GroupBy by, Collector& collector) {
  if (std::ranges::none_of(metrics_, &Metric::is_duration)) return;
  for (std::int64_t order = 0; Measurement& it : measure_operators(db_, catalog_, run, by))
    collector.add(run,
                  {std::move(it), {ReportId(), order++}, std::vector<std::vector<double>>(metrics_.size())});
}

Measurements MeasurementReader::read_operators(RunId run) {
  Collector collector(metrics_);
  collect_operators(run, GroupBy::Operator, collector);
  return std::move(collector.finish()[run]);
}

Measurements MeasurementReader::read_run(RunId run) {
  Collector collector(metrics_);
  if (selection_.by == GroupBy::Kernel) {
    collect_kernels(run, collector);
    collect_events("e.run_id = ?", run, collector);
  } else {
    collect_operators(run, selection_.by, collector);
  }
  collect_timeline(run, collector);
  return std::move(collector.finish()[run]);
}

std::map<RunId, Measurements> MeasurementReader::read_everywhere(std::span<const KernelId> kernels,
                                                                 std::span<const std::int64_t> event_names,
                                                                 ReportId first) {
  Collector collector(metrics_);
  for (const KernelId kernel : kernels) {
    const auto next_report = [&](std::int64_t after) {
      return db_.find<ReportId>("SELECT min(report_id) FROM _actions WHERE kernel_id = ? AND report_id > ?",
                                kernel, after);
    };
    for (auto report = next_report(raw(first) - 1); report; report = next_report(raw(*report)))
      collect_launches(*report, kernel, collector);
  }
  if (!event_names.empty()) {
    // One pass for all names: events have no index by name, which would slow every recording down.
    std::string ids;
    for (const std::int64_t id : event_names) ids += fmt::format("{}{}", ids.empty() ? "" : ",", id);
    collect_events("e.event_name_id IN (SELECT value FROM json_each(?))", "[" + ids + "]", collector);
  }
  return collector.finish();
}

bool MeasurementReader::any_metric_applies_to(const KernelName& name) const {
  return std::ranges::any_of(metrics_, [&](const Metric& metric) { return metric.applies_to(name); });
}

void MeasurementReader::collect_launches(ReportId report, std::optional<KernelId> kernel,
                                         Collector& collector) {
  const auto run =
      db_.find<RunId>("SELECT run_id FROM _reports WHERE report_id = ?", report).value_or(RunId());
  const Identity common = catalog_.identity_in(report);
  KernelName like;
  if (common.traits->is_benchmark) like.benchmark.emplace();
  if (!any_metric_applies_to(like)) return;
  std::vector<MeasuredGroup> groups =
      read_launches(db_, selection_, {report, *common.traits, kernel, metrics_});
  std::map<std::optional<std::int64_t>, std::int64_t> sm_counts;
  for (const MeasuredGroup& measured : groups) {
    std::int64_t& count = sm_counts[measured.group.configuration.device_id];
    count = std::max(count, measured.sm_count);
    launches_read_ += measured.is_summary ? 1 : measured.group.launches;
  }
  const double tick_ns = common.traits->coarsest_tick_ns;
  if (tick_ns > 0 &&
      std::ranges::all_of(groups, [&](const auto& it) { return has_whole_ticks(it, tick_ns); })) {
    for (MeasuredGroup& measured : groups) measured.rounding_ns = tick_ns / 2;
  }
  std::set<std::int64_t> ordinals;
  for (const auto& [device, count] : sm_counts) {
    if (const auto ordinal =
            db_.find<std::int64_t>("SELECT ordinal FROM _devices WHERE device_id = ?", device))
      ordinals.insert(*ordinal);
  }

  for (MeasuredGroup& measured : groups) {
    db::LaunchGroup& group = measured.group;
    const db::LaunchConfiguration& it = group.configuration;
    const bool is_traced = common.traits->has_timeline;
    Parts parts{.sum = {.identity = {.name = is_traced ? catalog_.traced_kernel(run, it.kernel)
                                                       : catalog_.kernel(it.kernel),
                                     .gpu = is_traced ? catalog_.traced_gpu(it.device_id)
                                            : common.traits->is_benchmark && !it.device_id
                                                ? common.gpu
                                                : catalog_.gpu(it.device_id, sm_counts[it.device_id]),
                                     .nvtx_path = catalog_.nvtx_path(it.nvtx_state_id),
                                     .profiler = common.profiler,
                                     .traits = common.traits,
                                     .is_range_or_graph = it.is_range_or_graph,
                                     .position = it.position,
                                     .shape = {it.grid, it.block},
                                     .variant = {it.code_hash, it.registers, it.dynamic_shared_bytes}},
                        .kernel = it.kernel,
                        .firsts = {{report, group.first_idx}},
                        .launches = group.launches,
                        .durations = std::move(group.durations),
                        .overlap_ns = group.overlap_ns,
                        .duration_rounding_ns = measured.rounding_ns,
                        .debug_build = it.debug_build,
                        .gpus_in_report = ordinals.size()},
                .first = {report, group.first_idx},
                .values = std::move(measured.values)};
    if (!group.typical_idx && (common.traits->is_benchmark || common.traits->is_compiled))
      group.typical_idx = group.first_idx;
    if (const auto action = db_.find<ActionId>(
            "SELECT action_id FROM _actions WHERE report_id = ? AND idx = ?", report, group.typical_idx)) {
      parts.typical.emplace_back(parts.sum.durations.empty() ? 0 : parts.sum.durations.median(), *action);
    }
    collector.add(run, std::move(parts));
  }
}

void MeasurementReader::collect_timeline(RunId run, Collector& collector) {
  for (std::size_t i = 0; i < metrics_.size(); ++i) {
    for (const RunMeasure& measure : run_measures(db_, run, metrics_[i].name)) {
      Identity identity =
          catalog_.identity_in(measure.report, catalog_.event(measure.name, metrics_[i].name));
      identity.gpu = catalog_.traced_gpu(measure.device_id);
      collector.add_event(run, identity).values[i].push_back(measure.value);
    }
  }
}

std::vector<const KernelName*> MeasurementReader::followed_events() {
  const auto ids = db_.list<std::int64_t>(fmt::format(R"(
      SELECT DISTINCT event_name_id FROM _events_and_copies
      WHERE report_id IN (SELECT report_id FROM _reports e WHERE {}) AND (duration_ns NOT NULL OR value NOT NULL))",
                                                      kIsFollowed),
                                          selection_.nsys_events);
  return each_of(ids, [&](std::int64_t id) { return catalog_.event(id); });
}

void MeasurementReader::collect_events(std::string_view condition, db::Param id, Collector& collector) {
  if (!selection_.nvtx.empty()) return;  // NVTX filters select launches
  const std::string sql = fmt::format(R"(
      SELECT e.run_id, e.report_id, e.event_name_id, e.duration_ns, e.value FROM _events_and_copies e WHERE {} AND {})",
                                      condition, kIsFollowed);
  for (auto row = db_.query(sql, id, selection_.nsys_events); row.next();) {
    const KernelName* name = catalog_.event(row.integer(2));
    if (!any_metric_applies_to(*name)) continue;
    Parts& events = collector.add_event(row.get<RunId>(0), catalog_.identity_in(row.get<ReportId>(1), name));
    if (!row.is_null(3)) events.event_durations.push_back(row.real(3));
    if (row.is_null(4) || !std::isfinite(row.real(4))) continue;
    for (std::size_t i = 0; i < metrics_.size(); ++i) {
      if (metrics_[i].name == kRecordedValue) events.values[i].push_back(row.real(4));
    }
  }
}

}  // namespace profdb::kernels
