#include "ingest/printed/metric_catalog.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "base/text.h"
#include "gpu/metric_attributes.h"
#include "ingest/printed/labels.h"

namespace profdb::ingest {
namespace {

/// A printed unit is 10^exponent of `name`.
struct BaseUnit {
  std::string name;
  int exponent = 0;
};

using Prefix = std::pair<std::string_view, int>;

// Seconds are only ever divided and counts only multiplied, so letter case need not tell milli from mega.
constexpr auto kFractions = std::to_array<Prefix>({{"", 0}, {"m", -3}, {"u", -6}, {"µ", -6}, {"n", -9}});
constexpr auto kMultiples =
    std::to_array<Prefix>({{"", 0}, {"k", 3}, {"m", 6}, {"g", 9}, {"t", 12}, {"p", 15}});

constexpr auto kCounts = std::to_array<std::string_view>(
    {"%", "1", "SM", "block", "branches", "byte", "cluster", "cycle", "hz", "inst", "pass", "register",
     "request", "sample", "sector", "sectors", "thread", "warp"});

/// One side of a fraction. Times come back in seconds.
std::optional<BaseUnit> parse_term(std::string_view printed) {
  const std::string term = to_lower(trim(printed));
  for (const auto& [prefix, exponent] : kFractions) {
    if (!term.starts_with(prefix)) continue;
    const std::string rest = term.substr(prefix.size());
    if (rest == "s" || rest == "second") return BaseUnit{"s", exponent};
  }
  for (const auto& [prefix, exponent] : kMultiples) {
    if (!term.starts_with(prefix)) continue;
    const auto* count = std::ranges::find(kCounts, term.substr(prefix.size()), to_lower);
    if (count != kCounts.end()) return BaseUnit{std::string(*count), exponent};
  }
  return std::nullopt;
}

/// "Kbyte/block" is 10^3 "byte/block", "usecond" and "us" are 10^3 "ns", "cycle/nsecond" is 10^9 "hz".
/// Empty for a unit that is not known.
std::optional<BaseUnit> to_base_unit(std::string_view printed) {
  if (printed.empty()) return BaseUnit{};
  const std::vector<std::string_view> terms = split(printed, '/');
  std::optional<BaseUnit> unit = terms.size() <= 3 ? parse_term(terms.front()) : std::nullopt;
  if (!unit) return std::nullopt;
  if (unit->name == "s") unit = BaseUnit{"ns", unit->exponent + 9};

  for (std::size_t i = 1; i < terms.size(); ++i) {
    const std::optional<BaseUnit> divisor = parse_term(terms[i]);
    if (!divisor) return std::nullopt;
    unit->name += '/' + divisor->name;
    // The profiler scales bytes the same way on both sides of a fraction: it prints 2563 %/byte as 2.563
    // %/Kbyte.
    unit->exponent += divisor->name == "byte" ? divisor->exponent : -divisor->exponent;
  }
  if (unit->name == "cycle/s") unit->name = "hz";
  return unit;
}

/// Beginnings of the names that have no "__".
constexpr auto kIrregularNames =
    std::to_array<std::string_view>({"inst_executed", "thread_inst_executed", "memory_", "derived_"});

/// Endings of the names of metrics that hold names and lists.
constexpr auto kTextualNames =
    std::to_array<std::string_view>({"_name", "_name_all", "_affinity", "_ports", "tpc_enabled"});

/// A few names do have capitals (nvlink__dev0Id), but none in its hardware unit.
std::string with_original_case(std::string_view name) {
  const std::string_view before = name.substr(0, name.find("__"));
  const std::string_view hardware =
      before.substr(before.size() == name.size() ? 0 : before.rfind('.') + 1, 2);
  return hardware == to_lower(hardware) ? std::string(name) : to_lower(name);
}

std::string name_for(const MetricHeading& heading, const std::optional<BaseUnit>& unit) {
  const std::string_view label = heading.label;
  if (is_metric_name(label)) return with_original_case(label);
  if (const std::size_t open = label.rfind(" ("); open != std::string_view::npos && label.ends_with(')')) {
    const std::string_view inside = label.substr(open + 2, label.size() - open - 3);
    if (is_metric_name(inside)) return with_original_case(inside);
  }
  if (heading.body_item.empty()) {
    for (const std::string_view metric : metrics_labelled(heading.section, label)) {
      if (!unit || unit->name.empty() || unit->name == gpu::attributes_of(metric).unit)
        return std::string(metric);
    }
  }
  // A label alone is no name: sections use the same one for different things.
  std::string name;
  for (const std::string* part : {&heading.section, &heading.body_item}) {
    if (!part->empty()) name.append(*part).append(": ");
  }
  return name.append(label);
}

MetricMeaning work_out(const MetricHeading& heading) {
  const std::optional<BaseUnit> unit = to_base_unit(heading.unit);
  MetricMeaning meaning{.name = name_for(heading, unit), .unit_is_unknown = !unit};
  const gpu::MetricAttributes implied = gpu::attributes_of(meaning.name);
  if (unit) {
    meaning.exponent = unit->exponent;
    if (!unit->name.empty() && unit->name != implied.unit) meaning.unit = unit->name;
  } else {
    meaning.unit = heading.unit;
  }

  const bool lists_metrics = meaning.name.starts_with("breakdown:") || meaning.name.starts_with("group:");
  if (lists_metrics ||
      std::ranges::any_of(kTextualNames, [&](std::string_view end) { return meaning.name.ends_with(end); })) {
    meaning.content = MetricMeaning::Content::Text;
  } else if (implied.rollup.empty() && implied.type == "other") {
    meaning.content = MetricMeaning::Content::Property;
  }
  return meaning;
}

}  // namespace

bool is_metric_name(std::string_view text) {
  if (text.find(' ') != std::string_view::npos || text.find('_') == std::string_view::npos) return false;
  const std::string name = to_lower(text);
  return name.find("__") != std::string::npos || name.find('.') != std::string::npos ||
         std::ranges::any_of(kIrregularNames,
                             [&](std::string_view start) { return name.starts_with(start); });
}

const MetricMeaning& MetricCatalog::meaning_of(const MetricHeading& heading) {
  key_.clear();
  for (const std::string* part : {&heading.section, &heading.body_item, &heading.label, &heading.unit}) {
    key_.append(*part).push_back('\0');
  }
  const auto found = known_.find(key_);
  return (found != known_.end() ? found : known_.emplace(key_, work_out(heading)).first)->second;
}

}  // namespace profdb::ingest
