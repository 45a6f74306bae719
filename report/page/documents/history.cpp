#include <algorithm>

#include "db/query/kernel_names.h"
#include "report/page/documents/parts.h"

namespace profdb::report::page {
namespace {

constexpr std::int64_t kMostNames = 300;

/// A recorded number has no duration, so that is tried next unless a metric was asked for.
History measured_history(const Database& database, HistoryOptions options, const std::string& metric) {
  if (!metric.empty()) options.metric = metric;
  History found = history(database, options);
  std::erase_if(found.series, [](const Series& series) { return series.points.empty(); });
  if (!found.series.empty() || !metric.empty()) return found;
  History recorded = measured_history(database, options, std::string(kRecordedValue));
  return recorded.series.empty() ? std::move(found) : std::move(recorded);
}

/// Only a run's typical launch is a point, so this looks for one with the same GPU and shape in its run.
void put_first(db::Connection& db, ActionId launch, std::vector<Series>& all) {
  const auto alike = db.list<ActionId>(R"(
      SELECT b.action_id FROM actions a JOIN actions b USING (run_id, kernel_id)
      WHERE a.action_id = ? AND (a.device, a.grid_x, a.grid_y, a.grid_z, a.block_x, a.block_y, a.block_z)
                             IS (b.device, b.grid_x, b.grid_y, b.grid_z, b.block_x, b.block_y, b.block_z)
      ORDER BY b.action_id)",
                                       launch);
  const auto is_alike = [&](const Point& it) {
    return it.action && std::ranges::binary_search(alike, *it.action);
  };
  const auto is_it = [&](const Point& it) { return it.action == launch; };
  std::ranges::stable_partition(all,
                                [&](const Series& it) { return std::ranges::any_of(it.points, is_alike); });
  std::ranges::stable_partition(all, [&](const Series& it) { return std::ranges::any_of(it.points, is_it); });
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
  HistoryOptions options{
      .branch = request.text("branch"), .last = request.number("last"), .matching = context.options.matching};
  std::optional<ActionId> launch;
  if (request.has("launch")) launch = action_of(context, request, "launch");
  options.kernel =
      request.has("name") || !launch
          ? request.required("name")
          : db.find<std::string>(
                  "SELECT coalesce(nullif(demangled_name, ''), name) FROM actions WHERE action_id = ?",
                  launch)
                .value_or("");

  History found = measured_history(context.database, options, request.text("metric"));
  if (launch) put_first(db, *launch, found.series);
  if (!found.series.empty()) launch = found.series.front().points.back().action;
  const auto kernel = [](const Series& series) {
    Json json = json_of(series.subject);
    json["series"] = series_json(series);
    return json;
  };
  return {
      {"history", history_json(found)},
      {"kernels", array_of(found.series, kernel)},
      {"notes", found.notes},
      {"choices",
       {{"metric", metrics_of(db, launch)},
        {"branch", db.list<std::string>("SELECT DISTINCT branch FROM runs WHERE branch <> '' ORDER BY 1")}}}};
}

Json kernels_document(const Context& context, const Request& request) {
  // One more than is shown tells whether there are more.
  auto found = db::names_with(context.db(), request.text("search"), kMostNames + 1);
  const bool is_cut = std::ssize(found) > kMostNames;
  if (is_cut) found.pop_back();
  const auto name = [](const auto& it) -> Json { return {{"name", it.first}, {"isEvent", it.second}}; };
  return {{"names", array_of(found, name)}, {"isCut", is_cut}};
}

}  // namespace profdb::report::page
