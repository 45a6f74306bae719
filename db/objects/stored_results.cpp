#include "db/objects/stored_results.h"

#include <limits>

namespace profdb::db {
namespace {

double real_or_nan(const Rows& row, int column) {
  return row.get<std::optional<double>>(column).value_or(std::numeric_limits<double>::quiet_NaN());
}

std::vector<StoredFinding::FocusMetric> focus_metrics_of(Connection& db, std::int64_t finding_id) {
  std::vector<StoredFinding::FocusMetric> metrics;
  Rows row = db.query(
      "SELECT name, value, severity, info FROM _focus_metrics WHERE finding_id = ? ORDER BY position",
      finding_id);
  while (row.next()) {
    metrics.push_back(
        {row.get<std::string>(0), real_or_nan(row, 1), row.get<std::string>(2), row.get<std::string>(3)});
  }
  return metrics;
}

}  // namespace

std::vector<StoredFinding> read_stored_findings(const ActionRef& action) {
  std::vector<StoredFinding> findings;
  Rows row = action.db().query(R"(
      SELECT r.identifier, r.title, r.section, f.finding_id, ifnull(f.type, 'none'), f.title, f.message,
             f.speedup, f.speedup_type
      FROM _rule_results x JOIN _rules r USING (rule_id) LEFT JOIN _findings f USING (result_id)
      WHERE x.action_id = ? AND r.origin = 'report' ORDER BY x.result_id, f.finding_id)",
                               action.id);
  const auto text = [&](int column) { return row.get<std::string>(column); };
  while (row.next()) {
    StoredFinding& finding = findings.emplace_back(StoredFinding{.rule_identifier = text(0),
                                                                 .rule_name = text(1),
                                                                 .section_identifier = text(2),
                                                                 .has_message = !row.is_null(3),
                                                                 .type = text(4),
                                                                 .title = text(5),
                                                                 .message = text(6),
                                                                 .speedup_type = text(8)});
    if (!finding.has_message) continue;
    if (!finding.speedup_type.empty()) finding.speedup = real_or_nan(row, 7);
    finding.focus_metrics = focus_metrics_of(action.db(), row.integer(3));
    finding.tables = action.db().list<std::string>(
        "SELECT json FROM _finding_tables WHERE finding_id = ? ORDER BY position", row.integer(3));
  }
  if (findings.empty()) action.require_present();
  return findings;
}

std::vector<StoredMarker> read_stored_markers(const ActionRef& action) {
  std::vector<StoredMarker> markers;
  Rows row = action.db().query(R"(
      SELECT r.identifier, r.section, m.type, m.message, m.pc, m.file, m.line
      FROM _rule_results x JOIN _rules r USING (rule_id) JOIN _source_markers m USING (result_id)
      WHERE x.action_id = ? AND r.origin = 'report' ORDER BY x.result_id, m.position)",
                               action.id);
  const auto text = [&](int column) { return row.get<std::string>(column); };
  while (row.next()) {
    markers.push_back({text(0), text(1), text(2), text(3), row.get<std::optional<std::uint64_t>>(4), text(5),
                       row.get<std::uint32_t>(6)});
  }
  if (markers.empty()) action.require_present();
  return markers;
}

}  // namespace profdb::db
