#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "analysis/diff/parts.h"
#include "analysis/launch/sections.h"
#include "base/statistics.h"
#include "gpu/opcodes.h"

namespace profdb::analysis {
namespace {

using ByName = std::map<std::string, LaunchMetric, std::less<>>;
using Amounts = std::map<std::string, double>;

ByName by_name(const std::vector<LaunchMetric>& metrics) {
  ByName named;
  for (const LaunchMetric& metric : metrics) named.emplace(metric.name, metric);
  return named;
}

std::optional<double> number_in(const Cell& cell) {
  if (const auto* integer = std::get_if<std::int64_t>(&cell)) return static_cast<double>(*integer);
  const auto* real = std::get_if<double>(&cell);
  return real != nullptr ? std::optional(*real) : std::nullopt;
}

std::vector<LaunchMetric> joined(std::vector<LaunchMetric> first, const std::vector<LaunchMetric>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// A metric stays where it first stands, unless a section lists it later. Each section's metrics come
/// together.
void arrange(std::vector<LaunchMetric>& metrics) {
  std::ranges::stable_partition(metrics, [](const LaunchMetric& it) { return it.section != kOtherMetrics; });
  std::map<std::string, std::size_t> places;
  std::set<std::string> seen;
  std::vector<LaunchMetric> once;
  for (LaunchMetric& metric : metrics) {
    places.try_emplace(metric.section, places.size());
    if (seen.insert(metric.name).second) once.push_back(std::move(metric));
  }
  std::ranges::stable_sort(once, {}, [&](const LaunchMetric& it) { return places.at(it.section); });
  metrics = std::move(once);
}

/// A row for each name with an amount on either side, largest first. A side without any amounts is unknown.
template <class Row>
std::vector<Row> side_by_side(const Amounts& before, const Amounts& after) {
  const auto amount_in = [](const Amounts& side, const std::string& name) -> std::optional<double> {
    if (side.empty()) return std::nullopt;
    const auto found = side.find(name);
    return found == side.end() ? 0 : found->second;
  };
  Amounts either = before;
  either.insert(after.begin(), after.end());
  std::vector<Row> rows;
  for (const auto& [name, amount] : either) {
    Row row{name, amount_in(before, name), amount_in(after, name)};
    if (row.baseline > 0.0 || row.candidate > 0.0) rows.push_back(std::move(row));
  }
  std::ranges::stable_sort(rows, std::greater(),
                           [](const Row& it) { return std::max(it.baseline, it.candidate); });
  return rows;
}

Amounts stall_shares(const Profile& profile) {
  Amounts shares;
  for (const gpu::Stall& stall : profile.stalls.ranked) shares[stall.reason] = stall.share;
  return shares;
}

Amounts opcode_counts(const Profile& profile) {
  Amounts counts;
  for (const gpu::OpcodeCount& count : gpu::opcode_mix(*profile.action).counts)
    counts[count.opcode] += count.warps;
  return counts;
}

std::vector<MetricDiff> diff_metrics(db::Connection& db, const Diff& diff) {
  const std::vector<LaunchMetric> all_before = launch_metrics(db, diff.baseline.action, Depth::All);
  const std::vector<LaunchMetric> all_after = launch_metrics(db, diff.candidate.action, Depth::All);
  const ByName before = by_name(all_before);
  const ByName after = by_name(all_after);

  std::vector<LaunchMetric> shown;
  if (diff.options.all || !diff.options.metrics.empty()) {
    shown = joined(all_after, all_before);
    if (!diff.options.metrics.empty()) keep_matching(shown, diff.options.metrics);
  } else {
    shown = joined(launch_metrics(db, diff.candidate.action, Depth::Summary),
                   launch_metrics(db, diff.baseline.action, Depth::Summary));
    for (const MovedMetric& moved : diff.explanation.metrics) {
      if (!moved.metric.empty())
        shown.push_back({"Metrics behind the explanation", moved.metric, moved.metric});
    }
  }
  arrange(shown);

  std::vector<MetricDiff> rows;
  for (LaunchMetric& metric : shown) {
    const auto left = before.find(metric.name);
    const auto right = after.find(metric.name);
    MetricDiff& row =
        rows.emplace_back(MetricDiff{std::move(metric.section), std::move(metric.label), metric.name});
    if (right != after.end())
      std::tie(row.unit, row.candidate) = std::tie(right->second.unit, right->second.value);
    if (left != before.end())
      std::tie(row.unit, row.baseline) = std::tie(left->second.unit, left->second.value);
    const auto from = number_in(row.baseline);
    const auto to = number_in(row.candidate);
    if (from && to) row.change = relative_change(*from, *to);
  }
  return rows;
}

}  // namespace

void add_tables(db::Connection& db, const ProfilePair& pair, Diff& diff) {
  diff.metrics = diff_metrics(db, diff);
  diff.stalls = side_by_side<StallDiff>(stall_shares(pair.before), stall_shares(pair.after));
  diff.opcodes = side_by_side<OpcodeDiff>(opcode_counts(pair.before), opcode_counts(pair.after));
}

}  // namespace profdb::analysis
