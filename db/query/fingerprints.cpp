#include "db/query/fingerprints.h"

namespace profdb::db {
namespace {

Digest digest_of_queries(Connection& db, const Param& value,
                         std::initializer_list<std::string_view> queries) {
  Hasher hasher;
  for (const std::string_view sql : queries) {
    for (Rows row = db.query(sql, value); row.next();) {
      for (int column = 0; column < row.column_count(); ++column) hasher.field(row.text(column));
    }
  }
  return hasher.digest();
}

constexpr std::string_view kRunWithTags =
    "SELECT * FROM _runs LEFT JOIN _run_tags USING (run_id) WHERE run_id = ?";

}  // namespace

std::vector<RunIdentity> run_identities(Connection& db) {
  return db.rows<RunIdentity, 3>(
      "SELECT run_id, uid, run_id IN (SELECT run_id FROM _reports) FROM _runs ORDER BY time, run_id");
}

RunId highest_run_id(Connection& db) {
  return db.find<RunId>("SELECT seq FROM sqlite_sequence WHERE name = '_runs'").value_or(RunId());
}

Digest digest_of_run(Connection& db, RunId run) {
  return digest_of_queries(db, run,
                           {kRunWithTags, "SELECT report_id FROM _reports WHERE run_id = ? ORDER BY 1"});
}

Digest digest_of_rows_in_run(Connection& db, RunId run) {
  return digest_of_queries(
      db, run,
      {kRunWithTags, R"(
      SELECT *, (SELECT max(idx) FROM _events e WHERE e.report_id = r.report_id)
      FROM _reports r LEFT JOIN _diagnostics USING (report_id) WHERE run_id = ?)",
       R"(
      SELECT a.*, EXISTS (SELECT 1 FROM _instances i WHERE i.value_set_id = a.value_set_id)
      FROM _reports JOIN _actions a USING (report_id) WHERE run_id = ?)",
       R"(
      SELECT x.*, version, f.* FROM _reports JOIN _actions USING (report_id) JOIN _rule_results x USING (action_id)
      JOIN _rules USING (rule_id) LEFT JOIN _findings f USING (result_id) WHERE run_id = ?)",
       "SELECT * FROM run_findings WHERE run_id = ?", "SELECT * FROM verdicts WHERE run_id = ?"});
}

// A result that is made anew can get its old id again, so this goes by content.
Digest digest_of_other_results(Connection& db, const std::string& rule) {
  return digest_of_queries(db, rule,
                           {R"(
      SELECT x.action_id, x.result_id, r.identifier, substr(r.version, 1, 16), x.status, f.type, f.title, f.message,
        f.speedup, (SELECT total(value) FROM _focus_metrics m WHERE m.finding_id = f.finding_id)
      FROM _rule_results x JOIN _rules r USING (rule_id) LEFT JOIN _findings f USING (result_id)
      WHERE r.identifier <> ? OR r.origin = 'report'
      ORDER BY x.result_id)",
                            "SELECT * FROM run_findings WHERE rule <> ?"});
}

}  // namespace profdb::db
