#include <fmt/format.h>

#include <algorithm>

#include "analysis/launch/launch.h"
#include "analysis/settings/options.h"
#include "analysis/sides/run_selection.h"
#include "report/page/documents/parts.h"

namespace profdb::report::page {
namespace {

/// A recorded number has no duration, so that is tried next unless a metric was asked for.
History measured_history(const Database& database, HistoryOptions options, const std::string& metric) {
  if (!metric.empty()) options.metric = metric;
  History found = history(database, options);
  std::erase_if(found.series, [](const Series& series) { return series.points.empty(); });
  if (!found.series.empty() || !metric.empty()) return found;
  History recorded = measured_history(database, options, std::string(kRecordedValue));
  return recorded.series.empty() ? std::move(found) : std::move(recorded);
}

/// Only a run's typical launch is a point, so another stands for it if it has the same kernel, GPU and shape.
bool are_alike(db::Connection& db, ActionId a, ActionId b) {
  return db
      .query(R"(
      SELECT 1 FROM actions a, actions b WHERE a.action_id = ? AND b.action_id = ?
        AND (a.device, a.grid_x, a.grid_y, a.grid_z, a.block_x, a.block_y, a.block_z)
         IS (b.device, b.grid_x, b.grid_y, b.grid_z, b.block_x, b.block_y, b.block_z)
        AND (a.kernel_id = b.kernel_id OR a.stable_name = b.stable_name))",
             a, b)
      .next();
}

/// Takes out the series that the request names by a launch, or by its own details. A mere name takes the
/// first.
std::optional<Series> take_wanted(db::Connection& db, std::optional<ActionId> launch, const Request& request,
                                  History& history) {
  std::vector<Series>& all = history.series;
  const auto with_point = [&](const auto& is_wanted) {
    return std::ranges::find_if(all, [&](const Series& series) {
      return std::ranges::any_of(series.points,
                                 [&](const Point& it) { return it.action && is_wanted(*it.action); });
    });
  };
  const auto fits = [&](const std::string& name, const std::string& value) {
    return !request.has(name) || request.text(name) == (value.empty() ? "none" : value);
  };
  const auto find = [&](bool is_in_run) {
    return std::ranges::find_if(all, [&](const Series& series) {
      const Subject& it = series.subject;
      return fits("name", it.signature) && fits("gpu", it.device) && fits("path", it.nvtx_path) &&
             std::ranges::any_of(series.points, [&](const Point& point) {
               return fits("shape", point.input_shapes) &&
                      (!is_in_run || fits("in", history.runs[point.run].name));
             });
    });
  };
  auto found = find(true);
  if (found == all.end() && request.has("gpu")) found = find(false);  // these runs may not include that one
  if (found == all.end() && !request.has("gpu") && !request.has("in")) found = all.begin();
  if (launch) found = with_point([&](ActionId it) { return it == *launch; });
  if (launch && found == all.end())
    found = with_point([&](ActionId it) { return are_alike(db, it, *launch); });
  if (found == all.end()) return std::nullopt;
  Series wanted = std::move(*found);
  all.erase(found);
  return wanted;
}

bool is_gated(const CompareOptions& options, const Series& series) {
  const auto is_it = [&](const analysis::Gate& it) {
    return analysis::usual_name(it.metric) == analysis::usual_name(series.metric);
  };
  return !series.subject.benchmark.empty() ||
         std::ranges::any_of(analysis::settings_from(options).gates, is_it);
}

/// What `compare` allows the newest run against the one before: a threshold around a level.
Json noise_json(const Context& context, const CompareOptions& options, const History& history,
                const Series& series) {
  if (series.points.size() < 2 || !is_gated(options, series)) return {};
  const Point& newest = series.points.back();
  const auto side = [&](const Point& it) { return "run:" + history.runs[it.run].name; };
  const Comparison comparison =
      compare(context.database, side(series.points[series.points.size() - 2]), side(newest), options);
  if (!comparison.obstacles.empty()) return {};
  for (const KernelComparison& kernel : comparison.kernels) {
    const bool is_it = newest.action && kernel.candidate
                           ? kernel.candidate->action == newest.action
                           : key_of_subject(kernel.subject) == key_of_subject(series.subject);
    const auto result = std::ranges::find(kernel.metrics, series.metric, &MetricResult::metric);
    if (!is_it || result == kernel.metrics.end() || !result->threshold || !result->change) continue;
    const double change = result->net_change.value_or(*result->change);
    // With another number of launches it is their total that is judged, which the plot does not show.
    const bool is_of_total = result->net_change && kernel.baseline->launches != kernel.candidate->launches;
    return {{"level", is_of_total ? Json() : Json(newest.value / (1 + change))},
            {"change", change},
            {"launches", {kernel.baseline->launches, kernel.candidate->launches}},
            {"threshold", *result->threshold},
            {"source", name_of(result->basis)}};
  }
  return {};
}

/// By run: what a gate said of the build and, if that can be told, of this kernel.
Json gates_json(db::Connection& db, const History& history, const Series& series) {
  const Subject& subject = series.subject;
  Json gates = Json::object();
  for (const Point& point : series.points) {
    const RunInfo& run = history.runs[point.run];
    const Json build = objects_json(db.query(
        "SELECT against, verdict, fails_gate FROM verdicts WHERE run_id = ? AND kind = 'build'", run.id));
    if (build.empty()) continue;
    Json own = objects_json(db.query(R"(
        SELECT verdict, fails_gate, metric, change, threshold, (signature, coalesce(shape, '')) IS (?, ?) AS is_exact FROM verdicts
        WHERE run_id = ? AND kind = ? AND name = ? AND coalesce(device, '') = ? ORDER BY is_exact DESC)",
                                     subject.signature, subject.shape, run.id, subject.kind(), subject.name,
                                     subject.device));
    const bool is_known = own.size() == 1 || (own.size() > 1 && own[0]["is_exact"] > own[1]["is_exact"]);
    gates[run.name] = {{"build", build[0]}, {"own", is_known ? own[0] : Json()}};
  }
  return gates;
}

std::vector<std::string> metrics_of(db::Connection& db, std::optional<ActionId> launch) {
  std::vector<std::string> names = db.list<std::string>(R"(
      SELECT name FROM metrics
      WHERE action_id = ? AND typeof(value) IN ('integer', 'real') AND +name NOT GLOB 'device__*' ORDER BY +name)",
                                                        launch);
  names.emplace(names.begin(), kDuration);
  return names;
}

}  // namespace

Json history_document(const Context& context, const Request& request) {
  db::Connection& db = context.db();
  const CompareOptions comparing = compare_options(context, request);
  HistoryOptions options{
      .branch = request.text("branch"), .last = request.number("last"), .matching = comparing.matching};
  std::optional<ActionId> launch;
  if (request.has("launch")) launch = action_of(context, request, "launch");
  options.kernel =
      request.has("name") || !launch
          ? request.required("name")
          : db.find<std::string>(
                  "SELECT coalesce(nullif(demangled_name, ''), name) FROM actions WHERE action_id = ?",
                  launch)
                .value_or("");

  std::optional<LaunchInfo> asked;
  if (launch) asked = analysis::describe_launch(db, *launch);
  const std::optional<std::string> main_branch = analysis::main_line(db);
  if (asked && options.branch.empty() && main_branch.value_or("") != asked->run.branch)
    options.branch = kAllBranches;

  History found;
  const auto read = [&] {
    found = measured_history(context.database, options, request.text("metric"));
    return take_wanted(db, launch, request, found);
  };
  std::optional<Series> wanted = read();
  if (!wanted && options.branch.empty() && main_branch) {
    options.branch = kAllBranches;
    wanted = read();
  }

  const auto plotted = [](const Series& series) {
    Json json = json_of(series.subject);
    json["series"] = series_json(series);
    return json;
  };
  if (wanted) launch = wanted->points.back().action;
  return {
      {"history", history_json(found)},
      {"kernel", or_null(wanted, plotted)},
      {"asked", or_null(asked, [](const LaunchInfo& it) { return json_of(it); })},
      {"others", array_of(found.series, plotted)},
      {"noise", wanted ? noise_json(context, comparing, found, *wanted) : Json()},
      {"gates", wanted ? gates_json(db, found, *wanted) : Json::object()},
      {"notes", found.notes},
      {"choices",
       {{"metric", metrics_of(db, launch)},
        {"branch", db.list<std::string>("SELECT DISTINCT branch FROM runs WHERE branch <> '' ORDER BY 1")}}}};
}

}  // namespace profdb::report::page
