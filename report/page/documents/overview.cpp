// What is unknown, infinite or NaN becomes null.

#include <algorithm>

#include "analysis/launch/code.h"
#include "report/comparison/readable.h"
#include "report/page/content.h"
#include "report/page/documents/parts.h"

namespace profdb::report::page {
namespace {

/// The explorer has each kernel's whole history one click away.
constexpr std::int64_t kRunsInExplorer = 100;

Json side_json(const Side& side) {
  return {{"description", side.description}, {"runs", array_of(side.runs, run_json)}};
}

Json sources_json(db::Connection& db, const std::vector<ActionId>& launches) {
  Json sources = Json::array();
  for (const ActionId action : launches) {
    if (!db.find<int>("SELECT 1 FROM source_lines WHERE action_id = ?", action)) continue;
    const auto duration = db.find<double>("SELECT duration_ns FROM actions WHERE action_id = ?", action);
    sources.push_back({{"action", action}, {"durationNs", or_null(duration)}});
  }
  return sources;
}

Json kernel_json(const Context& context, const Content& content, const Kernel& kernel) {
  const KernelComparison& compared = content.comparison.kernels[kernel.compared];
  const auto typical = kernel.launches.empty() ? nullptr : context.database.action(kernel.launches.front());
  const bool has_moved = typical && has_changed(compared) && compared.baseline && compared.baseline->action;
  const std::string& metric =
      kernel.series ? content.history.series[*kernel.series].metric : content.history.metric;
  const auto found = std::ranges::find(compared.metrics, metric, &MetricResult::metric);
  const MetricResult plotted = found == compared.metrics.end() ? MetricResult() : *found;
  Json json = json_of(compared);
  json["reasons"] = sections_of(compared).front().lines;  // without what the explanation has
  json["verdictText"] = verdict_text(compared);
  json["isRemarkable"] = compared.is_remarkable;
  json["plotted"] = {{"baseline", or_null(plotted.baseline)}, {"candidate", or_null(plotted.candidate)}};
  json["series"] =
      or_null(kernel.series, [&](std::size_t i) { return series_json(content.history.series[i]); });
  json["findings"] = kernel.findings;
  json["bottleneck"] = typical ? bottleneck_json(gpu::Utilization(*typical)) : Json();
  json["roofline"] = typical ? roofline_json(*typical) : Json();
  json["baselineRoofline"] =
      has_moved ? roofline_json(*context.database.action(*compared.baseline->action)) : Json();
  json["sources"] = sources_json(context.db(), kernel.launches);
  return json;
}

/// The command's JSON without its kernels, and with the totals and obstacles as the command prints them.
Json verdict_json(const Comparison& comparison) {
  Json json = json_of(comparison);
  json.erase("kernels");
  json["totals"] =
      array_of(notable_totals(comparison), [](const TotalComparison* it) { return json_of(*it); });
  json["obstacles"] = obstacle_lines(comparison);
  json["baseline"] = side_json(comparison.baseline);
  return json;
}

/// Of all kernels, listed or not. Recorded steps can contain each other and the kernels, so they do not
/// count.
Json kernel_time_json(const Content& content) {
  const Comparison& comparison = content.comparison;
  double launches = 0;
  double total_ns = 0;
  for (const KernelComparison& kernel : comparison.kernels) {
    if (kernel.subject.kind() != "kernel" || !kernel.candidate) continue;
    launches += kernel.candidate->launches;
    total_ns += kernel.candidate->total_ns.value_or(0);
  }
  const bool is_compared =
      content.has_baseline && comparison.obstacles.empty() && comparison.gpu_time.change && total_ns > 0;
  return {{"beforeNs", is_compared ? Json(comparison.gpu_time.baseline_ns) : Json()},
          {"afterNs", is_compared ? comparison.gpu_time.candidate_ns : total_ns},
          {"launches", launches}};
}

std::string why_no_source(db::Connection& db, const Content& content) {
  const auto kernel =
      std::ranges::find_if(content.kernels, [](const Kernel& it) { return !it.launches.empty(); });
  if (kernel == content.kernels.end()) return "No kernel was launched.";
  return analysis::why_no_lines(db, kernel->launches.front(),
                                content.has_baseline ? "The candidate" : "The run");
}

}  // namespace

Json overview_json(const Context& context, const Content& content) {
  db::Connection& db = context.db();
  const Side& candidate = content.comparison.candidate;
  const std::string lack = lack_of_counters(db, candidate.runs);
  const bool is_traced =
      !candidate.runs.empty() &&
      db.find<int>("SELECT 1 FROM timeline_devices WHERE run_id = ?", candidate.runs.back().id);
  return {{"candidate", side_json(candidate)},
          {"comparison", content.has_baseline ? verdict_json(content.comparison) : Json()},
          {"kernelTime", kernel_time_json(content)},
          {"history", history_json(content.history)},
          {"kernels",
           array_of(content.kernels, [&](const Kernel& it) { return kernel_json(context, content, it); })},
          {"findings", findings_json(content.findings, lack)},
          {"tracedRun", is_traced ? Json(candidate.runs.back().name) : Json()},
          {"whyNoRoofline", why_no_roofline(lack)},
          {"whyNoSource", lack.empty() ? why_no_source(db, content) : lack},
          {"omissions", content.omissions}};
}

Json overview_document(const Context& context, const Request& request) {
  const PageOptions options{.baseline = request.text("baseline"),
                            .candidate = request.text("candidate"),
                            .last = kRunsInExplorer,
                            .comparing = context.options,
                            .run = request.text("run")};
  return overview_json(context, gather(context.database, options));
}

}  // namespace profdb::report::page
