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

Json side_json(db::Connection& db, const Side& side) {
  return {{"description", side.description},
          {"runs", array_of(side.runs, run_json)},
          {"newest", side.runs.empty() ? Json() : whole_run_json(db, side.runs.back())}};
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
  json["key"] = key_of_subject(compared.subject);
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

/// Of all kernels, listed or not. Recorded steps can contain each other and the kernels, so they do not
/// count.
Json kernel_time_json(const Content& content) {
  const Comparison& comparison = content.comparison;
  const bool has_kernels = std::ranges::any_of(
      comparison.kernels, [](const KernelComparison& it) { return it.subject.kind() == "kernel"; });
  double launches = 0;
  double total_ns = 0;
  for (const KernelComparison& kernel : comparison.kernels) {
    const Subject& it = kernel.subject;
    // Among kernels, an operator has the time of some of them.
    const bool counts = it.kind() == "kernel" || (!it.part_kind.empty() && !has_kernels);
    if (!counts || !kernel.candidate) continue;
    launches += kernel.candidate->launches;
    total_ns += kernel.candidate->total_ns.value_or(0);
  }
  const bool is_compared =
      content.has_baseline && comparison.obstacles.empty() && comparison.gpu_time.change && total_ns > 0;
  return {{"beforeNs", is_compared ? Json(comparison.gpu_time.baseline_ns) : Json()},
          {"afterNs", is_compared ? comparison.gpu_time.candidate_ns : total_ns},
          {"launches", has_kernels ? Json(launches) : Json()}};
}

std::string why_no_source(db::Connection& db, const Content& content) {
  const auto kernel =
      std::ranges::find_if(content.kernels, [](const Kernel& it) { return !it.launches.empty(); });
  if (kernel == content.kernels.end()) return "No kernel was launched.";
  return analysis::why_no_lines(db, kernel->launches.front(),
                                content.has_baseline ? "The candidate" : "The run");
}

}  // namespace

Json verdict_json(db::Connection& db, const Comparison& comparison) {
  Json json = json_of(comparison);
  json.erase("kernels");
  json["totals"] =
      array_of(notable_totals(comparison), [](const TotalComparison* it) { return json_of(*it); });
  for (std::size_t i = 0; const OperatorChange& it : comparison.operators)
    json["operators"][i++].update({{"briefShapes", shapes_text(it)}, {"what", what_changed(it)}});
  json["obstacles"] = obstacle_lines(comparison);
  json["obstacleKinds"] = array_of(comparison.obstacles, [](const Obstacle& it) { return name_of(it.kind); });
  json["baseline"] = side_json(db, comparison.baseline);
  return json;
}

Json overview_json(const Context& context, const Content& content) {
  db::Connection& db = context.db();
  const Side& candidate = content.comparison.candidate;
  const std::string lack = lack_of_counters(db, candidate.runs);
  const bool is_traced =
      !candidate.runs.empty() &&
      db.find<int>("SELECT 1 FROM timeline_devices WHERE run_id = ?", candidate.runs.back().id);
  return {{"candidate", side_json(db, candidate)},
          {"comparison", content.has_baseline ? verdict_json(db, content.comparison) : Json()},
          {"kernelTime", kernel_time_json(content)},
          {"history", history_json(content.history)},
          {"kernels",
           array_of(content.kernels, [&](const Kernel& it) { return kernel_json(context, content, it); })},
          {"findings", findings_json(content.findings, lack)},
          {"tracedRun", is_traced ? Json(candidate.runs.back().name) : Json()},
          {"whyNoRoofline", why_no_roofline(lack)},
          {"whyNoSource", lack.empty() ? why_no_source(db, content) : lack},
          {"isCut", content.kernels.size() < content.comparison.kernels.size()},
          {"omissions", content.omissions}};
}

Json overview_document(const Context& context, const Request& request) {
  const PageOptions options{.baseline = request.text("baseline"),
                            .candidate = request.text("candidate"),
                            .last = kRunsInExplorer,
                            .comparing = compare_options(context, request),
                            .run = request.text("run")};
  return overview_json(context, gather(context.database, options));
}

}  // namespace profdb::report::page
