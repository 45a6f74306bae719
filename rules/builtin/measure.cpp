#include "rules/builtin/measure.h"

#include <fmt/core.h>

#include <cmath>

namespace profdb::rules::builtin {

std::optional<Measure> measure(const IAction& action, std::string_view name) {
  const auto metric = action.metric_by_name(name);
  if (!metric || !metric->has_value() || metric->kind() == ValueKind::STRING) return std::nullopt;
  const double value = metric->as_double();
  if (!std::isfinite(value)) return std::nullopt;
  return Measure{std::string(name), value};
}

std::optional<Measure> measure(const IAction& action, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    if (auto found = measure(action, name)) return found;
  }
  return std::nullopt;
}

double value_or(const IAction& action, std::string_view name, double otherwise) {
  const auto found = measure(action, name);
  return found ? found->value : otherwise;
}

std::string percent(double share) { return fmt::format("{:.0f}%", 100 * share); }

}  // namespace profdb::rules::builtin
