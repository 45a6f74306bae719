#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "db/kernels/identity.h"
#include "db/kernels/run_measures.h"
#include "db/kernels/selection.h"
#include "db/store/connection.h"
#include "gpu/code_metrics.h"
#include "profdb/ids.h"

namespace profdb::kernels {

/// A metric that is gated or followed.
struct Metric {
  std::string name;
  std::string unit;
  Better better = Better::Lower;
  std::optional<std::int64_t> id;  ///< In _metric_names; only for what a profiler measures of a launch.
  bool has_direction = true;       ///< False where `better` is only a guess that nothing supports.

  bool is_duration() const { return name == kDuration; }
  bool is_of_timeline() const { return run_metric_unit(name).has_value(); }
  /// Fixed by the compiler or the launch, and so free of noise.
  bool is_exact() const { return name.starts_with("launch__") || name.starts_with(gpu::code::kPrefix); }
  bool applies_to(const KernelName& subject) const;

  /// Itself, or what stands in for it. The duration and the value of a benchmark's case are both its result,
  /// in its own unit. Compiled code has its registers in place of a duration.
  Metric for_subject(const Identity& subject) const;
};

/// Throws, with the names that may have been meant, if no action in the database has it.
Metric find_metric(db::Connection& db, std::string_view name, std::optional<Better> better = std::nullopt);

/// The name under which settings and results know a metric.
std::string_view usual_name(std::string_view metric);

/// The id of a metric in the unit that its name implies, else in any.
std::optional<std::int64_t> find_metric_id(db::Connection& db, std::string_view name);

/// SQL for the number that the metric whose id is bound to it has in the action `a`.
std::string value_sql(std::string_view metric_name);

/// Whether two actions executed as many instructions and moved as much data; false where nothing tells.
bool did_same_work(db::Connection& db, ActionId one, ActionId other);

/// The GPU's cycles per nanosecond during an action, if they were measured.
std::optional<double> clock_during(db::Connection& db, ActionId action);

}  // namespace profdb::kernels
