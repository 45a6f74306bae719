#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "profdb/nvrules.h"

namespace profdb::gpu {

/// A metric's value, with the name under which it was found.
struct Measure {
  std::string name;
  double value = 0;
};

/// A printed page gives the count of spills under this name.
inline constexpr std::string_view kPrintedSpills = "Memory Workload Analysis: Local Memory Spilling Requests";

/// Nothing where the metric is missing or is not a finite number, as after a failed launch.
std::optional<Measure> measure(const IAction& action, std::string_view name);

/// The first of several that say the same: names vary with the version and the sections collected.
std::optional<Measure> measure(const IAction& action, std::initializer_list<std::string_view> names);

double value_or(const IAction& action, std::string_view name, double otherwise);

/// How often a counter such as "dram__bytes" counted in the whole launch, from its sum or else from its rate.
/// The name is that of the metric which was read.
std::optional<Measure> total_count(const IAction& action, std::string_view counter);

/// Nothing where the launch failed or was not timed.
std::optional<double> duration_seconds(const IAction& action);

/// The multiprocessors' cycles in a second.
std::optional<double> clock_rate(const IAction& action);

/// 0.256 is "26%".
std::string percent(double share);

}  // namespace profdb::gpu
