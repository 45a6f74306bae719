#pragma once

// Launches within one process are not independent samples; runs are. So a run's launches are reduced first.

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "db/kernels/catalog.h"
#include "db/kernels/identity.h"
#include "db/kernels/metric.h"
#include "db/store/connection.h"
#include "db/summary/durations.h"

namespace profdb::kernels {

/// The launches of one run that have one identity.
struct Measurement {
  Identity identity;
  KernelId kernel{};  ///< 0 for an event.
  /// The report and idx of its first launch, in each report and on each GPU.
  std::vector<std::pair<ReportId, std::int64_t>> firsts;
  std::size_t order = 0;                      ///< Its position in its run, by first launch.
  std::vector<std::optional<double>> values;  ///< The median of each of the reader's metrics.
  std::size_t launches = 0;
  db::Durations durations;          ///< Of the launches that have one.
  double overlap_ns = 0;            ///< As in db::LaunchGroup.
  double duration_rounding_ns = 0;  ///< How far a printed duration may be from the measured one.
  std::optional<ActionId> typical;  ///< The launch with the median duration; the first, where none is needed.
  std::optional<bool> debug_build;
  std::size_t gpus_in_report = 0;  ///< How many GPUs the report that it is from used; 0 if unknown.

  std::optional<double> total_ns() const;
  /// How far a value may be off because it was read from print.
  double rounding(const Metric& metric, double value) const;
};

/// In the order of their first launches.
using Measurements = std::vector<Measurement>;

/// Its results point into it.
class MeasurementReader {
 public:
  MeasurementReader(db::Connection& db, const Selection& selection, std::vector<Metric> metrics);

  /// The kernels and events of a run, or what the selection groups them by. The cost does not depend on other
  /// runs.
  Measurements read_run(RunId run);

  /// Its operators, whatever the selection groups by.
  Measurements read_operators(RunId run);
  /// Only its kernels.
  Measurements read_kernels(RunId run);

  /// Some kernels and events, in every run that has them, less the launches of reports before `first`. The
  /// cost does not depend on other kernels.
  std::map<RunId, Measurements> read_everywhere(std::span<const KernelId> kernels,
                                                std::span<const std::int64_t> event_names, ReportId first);

  /// The events that any run has a measurement of.
  std::vector<const KernelName*> followed_events();

  const std::vector<Metric>& metrics() const { return metrics_; }
  /// So far, one by one.
  std::size_t launches_read() const { return launches_read_; }
  Catalog& catalog() { return catalog_; }

 private:
  class Collector;

  void collect_launches(ReportId report, std::optional<KernelId> kernel, Collector& collector);
  void collect_kernels(RunId run, Collector& collector);
  void collect_operators(RunId run, GroupBy by, Collector& collector);
  void collect_events(std::string_view condition, db::Param id, Collector& collector);
  void collect_timeline(RunId run, Collector& collector);
  bool any_metric_applies_to(const KernelName& name) const;

  db::Connection& db_;
  const Selection& selection_;
  std::vector<Metric> metrics_;
  Catalog catalog_;
  std::size_t launches_read_ = 0;
};

}  // namespace profdb::kernels
