#include "analysis/launch/sections.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/fail.h"
#include "base/text.h"
#include "gpu/code_metrics.h"

namespace profdb::analysis {
namespace {

/// Metrics that describe the machine or the report's layout, and those that are lists.
bool is_background(std::string_view name) {
  return name.starts_with("device__") || name.starts_with("breakdown:") || name.starts_with("group:") ||
         name == gpu::code::kLines || name == gpu::code::kOpcodes;
}

bool matches(const LaunchMetric& metric, std::string_view pattern) {
  const std::string anywhere = fmt::format("*{}*", to_lower(trim(pattern)));
  return fits_wildcards(to_lower(metric.name), anywhere) || fits_wildcards(to_lower(metric.label), anywhere);
}

[[noreturn]] void fail_to_match(const std::vector<LaunchMetric>& metrics, std::string_view pattern) {
  std::set<std::string> names;
  for (const LaunchMetric& metric : metrics) names.insert({metric.name, metric.label});
  const auto similar = closest(pattern, std::vector(names.begin(), names.end()));
  fail(ErrorKind::NotFound, "no collected metric has '{}' in its name or label{}", pattern,
       similar.empty() ? "" : "; did you mean '" + join(similar, "' or '") + "'?");
}

}  // namespace

std::vector<LaunchMetric> launch_metrics(db::Connection& db, ActionId action, Depth depth) {
  const bool all = depth == Depth::All;
  std::map<std::string, LaunchMetric, std::less<>> by_name;
  for (db::Rows row = db.query("SELECT name, value, unit FROM metrics WHERE action_id = ?", action);
       row.next();) {
    const auto name = row.get<std::string>(0);
    by_name[name] = {std::string(kOtherMetrics), name, name, row.cell(1), row.get<std::string>(2)};
  }

  std::vector<LaunchMetric> metrics;
  std::set<std::string> placed;
  std::set<std::pair<std::string, std::string>> in_section;
  for (db::Rows row = db.query(R"(
           SELECT title, label, name FROM sections JOIN section_metrics USING (section_id)
           WHERE action_id = ? AND (part = 'header' OR ? AND part = 'body' AND label <> '')
           ORDER BY sort_order, section_id, position)",
                               action, all);
       row.next();) {
    const auto found = by_name.find(row.text(2));
    if (found == by_name.end() || !in_section.emplace(row.text(0), row.text(2)).second) continue;
    LaunchMetric& metric = metrics.emplace_back(found->second);
    metric.section = row.text(0);
    if (!row.text(1).empty()) metric.label = row.text(1);
    placed.insert(metric.name);
  }
  if (all || metrics.empty()) {
    for (const auto& [name, metric] : by_name) {
      if (!placed.contains(name) && (all || !is_background(name))) metrics.push_back(metric);
    }
  }
  return metrics;
}

void keep_matching(std::vector<LaunchMetric>& metrics, std::span<const std::string> patterns) {
  for (const std::string& pattern : patterns) {
    if (std::ranges::none_of(metrics, [&](const LaunchMetric& it) { return matches(it, pattern); }))
      fail_to_match(metrics, pattern);
  }
  std::erase_if(metrics, [&](const LaunchMetric& metric) {
    return std::ranges::none_of(patterns, [&](const std::string& it) { return matches(metric, it); });
  });
}

}  // namespace profdb::analysis
