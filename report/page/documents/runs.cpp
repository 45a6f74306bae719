#include "analysis/sides/runs.h"

#include "report/page/documents/parts.h"

namespace profdb::report::page {
namespace {

constexpr std::int64_t kRunsPerPage = 50;
constexpr std::int64_t kMostChoices = 200;

Json listed_run_json(db::Connection& db, const RunInfo& run) {
  db::Rows totals = db.query("SELECT sum(launches), sum(total_ns) FROM run_kernels WHERE run_id = ?", run.id);
  totals.next();
  Json json = run_json(run);
  json["launches"] = totals.integer(0);
  json["totalNs"] = or_null(totals.get<std::optional<double>>(1));
  json["tags"] = db.list<std::string>("SELECT key || '=' || value FROM run_tags WHERE run_id = ?", run.id);
  json["devices"] = db.list<std::string>(
      "SELECT DISTINCT device FROM run_kernels WHERE run_id = ? AND device NOT NULL", run.id);
  json["isTrace"] = db.find<int>("SELECT 1 FROM timeline_devices WHERE run_id = ?", run.id).has_value();
  return json;
}

}  // namespace

Json runs_document(const Context& context, const Request& request) {
  db::Connection& db = context.db();
  // One more than a page tells whether there is another.
  const analysis::Runs runs =
      analysis::select_runs(db, R"(
      WHERE ?1 IN ('', branch)
        AND (?2 = '' OR EXISTS (
          SELECT 1 FROM run_tags t WHERE t.run_id = runs.run_id AND ?2 IN (key, key || '=' || value)))
        AND (?3 = '' OR EXISTS (
          SELECT 1 FROM run_kernels k WHERE k.run_id = runs.run_id AND k.device = ?3))
        AND (?4 = '' OR instr(lower(name || ' ' || coalesce(commit_id, '')), lower(?4)))
      ORDER BY time DESC, run_id DESC LIMIT ?5 + 1 OFFSET ?5 * ?6)",
                            request.text("branch"), request.text("tag"), request.text("gpu"),
                            request.text("search"), kRunsPerPage, request.number("page").value_or(0));

  Json listed = Json::array();
  for (auto run = runs.rbegin(); run != runs.rend() && std::ssize(listed) < kRunsPerPage; ++run)
    listed.push_back(listed_run_json(db, *run));
  const auto tags = db.list<std::string>(
      "SELECT DISTINCT key || '=' || value FROM run_tags ORDER BY run_id DESC LIMIT ?", kMostChoices);
  return {
      {"runs", std::move(listed)},
      {"hasOlder", std::ssize(runs) > kRunsPerPage},
      {"choices",
       {{"branch", db.list<std::string>("SELECT DISTINCT branch FROM runs WHERE branch <> '' ORDER BY 1")},
        {"tag", tags},
        {"gpu", db.list<std::string>("SELECT DISTINCT name FROM devices WHERE name <> '' ORDER BY 1")}}}};
}

Json status_document(const Context& context, const Request& /*request*/) {
  const auto revision = context.db().find<std::string>(R"(
      SELECT printf('%d %d %d', (SELECT count(*) FROM runs), (SELECT max(report_id) FROM reports),
                    (SELECT result_id FROM rule_results ORDER BY 1 DESC)))");
  return {{"revision", or_null(revision)}};
}

}  // namespace profdb::report::page
