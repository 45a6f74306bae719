#include "analysis/launch/launch.h"

#include "analysis/launch/sections.h"
#include "base/ranges.h"
#include "db/kernels/predecessors.h"
#include "db/query/kernel_names.h"
#include "db/store/runs.h"
#include "profdb/diff.h"
#include "report/page/content.h"
#include "report/page/documents/parts.h"

namespace profdb::report::page {
namespace {

Findings findings_of(const Context& context, ActionId action) {
  Findings found =
      listed_findings(context.database, {.action = action, .dates = false}, context.options.matching);
  if (found.findings.empty()) found.notes.emplace_back("No rule has advice for this launch.");
  return found;
}

Json previous_json(const Context& context, ActionId action) {
  const auto found = kernels::Predecessors(context.db(), read_aliases(alias_options(context))).of(action);
  if (!found) return {};
  const LaunchInfo launch = analysis::describe_launch(context.db(), found->previous_action);
  return {{"action", launch.action},
          {"run", launch.run.name},
          {"device", launch.device},
          {"roofline", roofline_json(*context.database.action(launch.action))}};
}

/// The longest launch of each kernel in its report; those that take most time first.
Json neighbours_json(db::Connection& db, ActionId action) {
  constexpr int kMost = 100;
  const auto kernels = db.rows<std::pair<KernelId, ReportId>, 2>(R"(
      SELECT kernel_id, report_id FROM run_kernels WHERE (run_id, report_id) = (SELECT run_id, report_id FROM actions WHERE action_id = ?)
      GROUP BY kernel_id ORDER BY total(total_ns) DESC LIMIT ?)",
                                                                 action, kMost);
  const auto labels = db::label_kernels(db, each_of(kernels, [](const auto& it) { return it.first; }));
  Json neighbours = Json::array();
  for (const auto& [kernel, report] : kernels) {
    const ActionId longest = longest_launch(db, report, kernel);
    if (longest != action) neighbours.push_back({{"action", longest}, {"label", labels.at(kernel)}});
  }
  return neighbours;
}

/// A kernel's name without a run is first looked for in the candidate's own run.
std::string baseline_of(db::Connection& db, const Request& request) {
  std::string baseline = request.required("baseline");
  std::string kernel = baseline;
  std::string run;
  analysis::split_off_run(db, kernel, run);
  if (!run.empty() || db.query("SELECT 1 FROM actions WHERE action_id = ?", kernel).next()) return baseline;
  const ActionId candidate = analysis::find_launch(db, request.required("candidate")).action;
  const RunInfo own = analysis::describe_launch(db, candidate).run;
  const bool has_it =
      db.query("SELECT 1 FROM run_kernels WHERE run_id = ? AND kernel_matches(kernel_id, ?)", own.id, kernel)
          .next();
  return has_it ? std::to_string(raw(analysis::find_launch(db, kernel, own.id, candidate).action)) : baseline;
}

}  // namespace

Json launch_document(const Context& context, const Request& request) {
  db::Connection& db = context.db();
  const LaunchInfo launch = analysis::describe_launch(db, action_of(context, request));
  const auto action = context.database.action(launch.action);
  const gpu::Utilization use(*action);
  const std::string lack = lack_of_counters(db, {&launch.run, 1});
  const auto load = [](const gpu::Load& it) -> Json { return {{"unit", it.label()}, {"share", it.share}}; };
  Json json = json_of(launch);
  json.update({{"workload", launch.workload},
               {"run", whole_run_json(db, launch.run)},
               {"neighbours", request.has("neighbours") ? neighbours_json(db, launch.action) : Json::array()},
               {"nvtx", launch.nvtx},
               {"previous", previous_json(context, launch.action)},
               {"bottleneck", bottleneck_json(use)},
               {"loads", array_of(use.loads(), load)},
               {"roofline", roofline_json(*action)},
               {"whyNoRoofline", why_no_roofline(lack)},
               {"findings", findings_json(findings_of(context, launch.action), lack)}});
  return json;
}

Json diff_document(const Context& context, const Request& request) {
  const std::string code = request.text("code");
  const DiffOptions options{.all = request.has("all"), .sass = code == "sass", .source = code == "source"};
  const Diff found =
      diff(context.database, baseline_of(context.db(), request), request.required("candidate"), options);
  Json json = json_of(found);
  json["baselineRoofline"] = roofline_json(*context.database.action(found.baseline.action));
  json["roofline"] = roofline_json(*context.database.action(found.candidate.action));
  return json;
}

Json metrics_document(const Context& context, const Request& request) {
  const auto depth = request.has("all") ? analysis::Depth::All : analysis::Depth::Summary;
  Json sections = Json::array();
  for (const analysis::LaunchMetric& metric :
       analysis::launch_metrics(context.db(), action_of(context, request), depth)) {
    if (sections.empty() || sections.back()["title"] != metric.section)
      sections.push_back({{"title", metric.section}, {"metrics", Json::array()}});
    sections.back()["metrics"].push_back(
        Json::array({metric.label, metric.name, cell_json(metric.value), metric.unit}));
  }
  return {{"sections", std::move(sections)}};
}

}  // namespace profdb::report::page
