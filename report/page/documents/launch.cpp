#include "analysis/launch/launch.h"

#include "analysis/launch/sections.h"
#include "db/kernels/predecessors.h"
#include "db/store/runs.h"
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
  const MatchOptions& matching = context.options.matching;
  const auto found =
      kernels::Predecessors(context.db(), read_aliases({matching.config, matching.aliases})).of(action);
  if (!found) return {};
  return {{"action", found->previous_action}, {"run", db::run_name(context.db(), found->previous_run)}};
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
               {"run", run_json(launch.run)},
               {"nvtx", launch.nvtx},
               {"previous", previous_json(context, launch.action)},
               {"bottleneck", bottleneck_json(use)},
               {"loads", array_of(use.loads(), load)},
               {"roofline", roofline_json(*action)},
               {"whyNoRoofline", why_no_roofline(lack)},
               {"findings", findings_json(findings_of(context, launch.action), lack)}});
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
