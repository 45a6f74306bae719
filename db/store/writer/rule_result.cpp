#include "db/store/writer/rule_result.h"

#include "db/store/writer/row_batch.h"

namespace profdb::db {
namespace {

std::int64_t rule_id_of(Connection& db, const RuleResult& result) {
  const Param key[] = {result.identifier, result.title, result.section, result.origin,
                       BlobView{result.version}};
  Rows known = db.query_with(
      "SELECT rule_id FROM _rules WHERE (identifier, title, section, origin, version) = (?, ?, ?, ?, ?)",
      key);
  if (known.next()) return known.integer(0);
  return insert_row(db, "_rules (identifier, title, section, origin, version, author, cause)", key[0], key[1],
                    key[2], key[3], key[4], result.author, result.cause);
}

void write_finding(Connection& db, std::int64_t result_id, const Finding& finding) {
  const auto id = insert_row(db, "_findings (result_id, type, title, message, speedup, speedup_type)",
                             result_id, finding.type, finding.title, finding.message, finding.speedup,
                             unless_empty(finding.speedup_type));
  for (int position = 0; const FocusMetric& metric : finding.focus_metrics) {
    insert_row(db, "_focus_metrics (finding_id, position, name, value, severity, info)", id, position++,
               metric.name, metric.value, metric.severity, metric.info);
  }
  for (int position = 0; const std::string& table : finding.tables) {
    insert_row(db, "_finding_tables (finding_id, position, json)", id, position++, table);
  }
}

}  // namespace

std::int64_t write_rule_result(Connection& db, ActionId action, const RuleResult& result) {
  const auto id = insert_row(db, "_rule_results (action_id, rule_id, status, reason)", action,
                             rule_id_of(db, result), result.status, unless_empty(result.reason));
  for (const Finding& finding : result.findings) write_finding(db, id, finding);
  for (int position = 0; const SourceMarker& marker : result.markers) {
    insert_row(db, "_source_markers (result_id, position, type, message, pc, file, line)", id, position++,
               marker.type, marker.message, marker.pc, marker.file, marker.line);
  }
  for (int position = 0; const Attachment& attachment : result.attachments) {
    insert_row(db, "_rule_attachments (result_id, position, kind, content)", id, position++, attachment.kind,
               BlobView{attachment.content});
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
