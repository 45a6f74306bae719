#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "profdb/nvrules.h"

namespace profdb::rules::builtin {

/// A metric's value, with the name under which it was found.
struct Measure {
  std::string name;
  double value = 0;
};

/// Nothing where the metric is missing or is not a finite number, as after a failed launch.
std::optional<Measure> measure(const IAction& action, std::string_view name);

/// The first of several that say the same: names vary with the version and the sections collected.
std::optional<Measure> measure(const IAction& action, std::initializer_list<std::string_view> names);

double value_or(const IAction& action, std::string_view name, double otherwise);

/// 0.256 is "26%".
std::string percent(double share);

}  // namespace profdb::rules::builtin
