#include "db/store/writer/rule_result.h"

#include "db/store/connection.h"

namespace profdb::db {
namespace {

std::int64_t rule_id_of(Connection& db, const RuleResult& result) {
  const Param key[] = {result.identifier, result.title, result.section, result.origin,
                       BlobView{result.version}};
  Rows known = db.query_with(
      "SELECT rule_id FROM _rules WHERE (identifier, title, section, origin, version) = (?, ?, ?, ?, ?)",
      key);
  if (known.next()) return known.integer(0);
  return db.insert(
      "INSERT INTO _rules (identifier, title, section, origin, version, author, cause) VALUES (?, ?, ?, ?, "
      "?, ?, ?)",
      key[0], key[1], key[2], key[3], key[4], result.author, result.cause);
}

void write_finding(Connection& db, std::int64_t result_id, const Finding& finding) {
  const auto id = db.insert(
      "INSERT INTO _findings (result_id, type, title, message, speedup, speedup_type) VALUES (?, ?, ?, ?, ?, "
      "?)",
      result_id, finding.type, finding.title, finding.message, finding.speedup,
      unless_empty(finding.speedup_type));
  for (int position = 0; const FocusMetric& metric : finding.focus_metrics) {
    db.execute(R"(
          INSERT INTO _focus_metrics (finding_id, position, name, value, severity, info)
          VALUES (?, ?, ?, ?, ?, ?))",
               id, position++, metric.name, metric.value, metric.severity, metric.info);
  }
  for (int position = 0; const std::string& table : finding.tables) {
    db.execute("INSERT INTO _finding_tables (finding_id, position, json) VALUES (?, ?, ?)", id, position++,
               table);
  }
}

}  // namespace

std::int64_t write_rule_result(Connection& db, ActionId action, const RuleResult& result) {
  const auto id =
      db.insert("INSERT INTO _rule_results (action_id, rule_id, status, reason) VALUES (?, ?, ?, ?)", action,
                rule_id_of(db, result), result.status, unless_empty(result.reason));
  for (const Finding& finding : result.findings) write_finding(db, id, finding);
  for (int position = 0; const SourceMarker& marker : result.markers) {
    db.execute(R"(
          INSERT INTO _source_markers (result_id, position, type, message, pc, file, line)
          VALUES (?, ?, ?, ?, ?, ?, ?))",
               id, position++, marker.type, marker.message, marker.pc, marker.file, marker.line);
  }
  for (int position = 0; const Attachment& attachment : result.attachments) {
    db.execute("INSERT INTO _rule_attachments (result_id, position, kind, content) VALUES (?, ?, ?, ?)", id,
               position++, attachment.kind, BlobView{attachment.content});
  }
  return id;
}

void write_run_result(Connection& db, RunId run, const RuleResult& result) {
  db.execute(R"(
      DELETE FROM _run_findings WHERE report_id IN (SELECT report_id FROM _reports WHERE run_id = ?)
        AND (SELECT identifier FROM _rules r WHERE r.rule_id = _run_findings.rule_id) = ?)",
             run, result.identifier);
  const std::int64_t rule = rule_id_of(db, result);
  int position = 0;
  for (const Finding& it : result.findings.empty() ? std::vector{Finding{.type = ""}} : result.findings) {
    db.execute(R"(
        INSERT INTO _run_findings (report_id, rule_id, position, status, type, title, message, speedup)
        SELECT report_id, ?, ?, ?, ?, ?, ?, ? FROM _reports WHERE run_id = ? ORDER BY report_id LIMIT 1)",
               rule, position++, result.status, unless_empty(it.type), it.title, it.message, it.speedup, run);
  }
}

}  // namespace profdb::db
