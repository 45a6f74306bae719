#include "analysis/launch/launch.h"

#include "analysis/launch/code.h"
#include "analysis/launch/sections.h"
#include "db/kernels/predecessors.h"
#include "db/store/runs.h"
#include "report/page/documents/parts.h"
#include "report/page/findings.h"
#include "report/page/source.h"

namespace profdb::report::page {
namespace {

Findings findings_of(const Context& context, ActionId action) {
  Findings found =
      listed_findings(context.database, {.action = action, .dates = false}, context.options.matching);
  if (found.findings.empty()) {
    const bool was_checked =
        context.db()
            .find<int>("SELECT 1 FROM rule_results WHERE action_id = ? AND origin = 'rerun'", action)
            .has_value();
    found.notes.emplace_back(
        was_checked
            ? "No rule has advice for this launch."
            : "The report has no advice for this launch. `profdb rules run` applies profdb's own rules.");
  }
  return found;
}

Json previous_json(const Context& context, ActionId action) {
  const MatchOptions& matching = context.options.matching;
  const auto found =
      kernels::Predecessors(context.db(), read_aliases({matching.config, matching.aliases})).of(action);
  if (!found) return {};
  return {{"action", found->previous_action}, {"run", db::run_name(context.db(), found->previous_run)}};
}

Json excerpt_json(const SourceExcerpt& excerpt) {
  Json lines = Json::array();
  for (const auto& [number, line] : excerpt.lines) {
    lines.push_back({{"number", number},
                     {"text", or_null(line.text)},
                     {"percent", line.percent},
                     {"stall", line.stall},
                     {"notes", line.notes}});
  }
  return {{"file", excerpt.file}, {"isSampled", excerpt.is_sampled}, {"lines", std::move(lines)}};
}

/// Advice on how to profile for source lines would mislead where the profiler cannot collect them.
std::vector<std::string> notes_on_code(db::Connection& db, ActionId action, std::vector<std::string> notes) {
  const RunInfo run = analysis::describe_launch(db, action).run;
  std::string lack = lack_of_counters(db, {&run, 1});
  return lack.empty() ? std::move(notes) : std::vector{std::move(lack)};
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

Json source_document(const Context& context, const Request& request) {
  const ActionId action = action_of(context, request);
  const Source source = read_source(db::store_of(context.database), action, findings_of(context, action),
                                    request.has("all") ? Extent::WholeFiles : Extent::HottestLines);
  return {{"files", array_of(source.files, excerpt_json)},
          {"notes", notes_on_code(context.db(), action, source.notes)}};
}

Json sass_document(const Context& context, const Request& request) {
  const ActionId action = action_of(context, request);
  const analysis::Listing listing = analysis::all_instructions(db::store_of(context.database), action);
  return {{"instructions", json_of(listing.lines)},
          {"notes", notes_on_code(context.db(), action, listing.notes)}};
}

}  // namespace profdb::report::page
