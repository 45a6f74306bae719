#include "analysis/sides/runs.h"

#include <fmt/format.h>

#include "report/page/documents/parts.h"

namespace profdb::report::page {
namespace {

constexpr std::int64_t kRunsPerPage = 50;
constexpr std::int64_t kMostChoices = 200;

Json listed_run_json(db::Connection& db, const RunInfo& run) {
  db::Rows totals = db.query("SELECT sum(launches), sum(total_ns) FROM run_kernels WHERE run_id = ?", run.id);
  totals.next();
  Json json = whole_run_json(db, run);
  json["launches"] = totals.integer(0);
  json["totalNs"] = or_null(totals.get<std::optional<double>>(1));
  json["isTrace"] = db.find<int>("SELECT 1 FROM timeline_devices WHERE run_id = ?", run.id).has_value();
  return json;
}

}  // namespace

Json runs_document(const Context& context, const Request& request) {
  db::Connection& db = context.db();
  // The page begins at the run `from`, so it stays the same when runs are added.
  const std::optional<RunId> from =
      request.has("from") ? std::optional(context.database.find_run(request.text("from"))) : std::nullopt;
  const auto select = [&](std::string_view side, std::string_view order) {
    // One more than a page tells whether there is another.
    return analysis::select_runs(db,
                                 fmt::format(R"(
        WHERE ?1 IN ('', branch)
          AND (?2 = '' OR EXISTS (
            SELECT 1 FROM run_tags t WHERE t.run_id = runs.run_id AND ?2 IN (key, key || '=' || value)))
          AND (?3 = '' OR EXISTS (
            SELECT 1 FROM run_kernels k WHERE k.run_id = runs.run_id AND k.device = ?3))
          AND (?4 = '' OR instr(lower(name || ' ' || coalesce(commit_id, '')), lower(?4)))
          AND (?5 IS NULL OR (time, run_id) {0} (SELECT time, run_id FROM runs WHERE run_id = ?5))
        ORDER BY time {1}, run_id {1} LIMIT ?6)",
                                             side, order),
                                 request.text("branch"), request.text("tag"), request.text("gpu"),
                                 request.text("search"), from, kRunsPerPage + 1);
  };
  const analysis::Runs runs = select("<=", "DESC");
  const analysis::Runs newer = from ? select(">", "ASC") : analysis::Runs();

  Json listed = Json::array();
  for (auto run = runs.rbegin(); run != runs.rend() && std::ssize(listed) < kRunsPerPage; ++run)
    listed.push_back(listed_run_json(db, *run));
  const auto tags = db.list<std::string>(
      "SELECT DISTINCT key || '=' || value FROM run_tags ORDER BY run_id DESC LIMIT ?", kMostChoices);
  return {
      {"runs", std::move(listed)},
      {"older", std::ssize(runs) > kRunsPerPage ? Json(runs.front().name) : Json()},
      {"newer",
       newer.empty() ? Json() : Json(std::ssize(newer) > kRunsPerPage ? newer[kRunsPerPage - 1].name : "")},
      {"choices",
       {{"branch", db.list<std::string>("SELECT DISTINCT branch FROM runs WHERE branch <> '' ORDER BY 1")},
        {"tag", tags},
        {"gpu", db.list<std::string>("SELECT DISTINCT name FROM devices WHERE name <> '' ORDER BY 1")}}}};
}

Json status_document(const Context& context, const Request& /*request*/) {
  const auto revision = context.db().find<std::string>(R"(
      SELECT printf('%d %d %d', (SELECT count(*) FROM runs), (SELECT max(report_id) FROM reports),
                    (SELECT result_id FROM rule_results ORDER BY 1 DESC)))");
  const auto has = [&](std::string_view trait) {
    return context.db().query(fmt::format("SELECT 1 FROM formats WHERE {}", trait)).next();
  };
  return {{"revision", or_null(revision)},
          {"hasBenchmarks", has("is_benchmark")},
          {"hasCompiled", has("is_compiled")}};
}

}  // namespace profdb::report::page
