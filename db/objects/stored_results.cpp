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

/// Appends the items of one rule's result; `blank` names the rule.
void add_items(Connection& db, std::int64_t result_id, const StoredFinding& blank,
               std::vector<StoredFinding>& items) {
  // A gap, as the reader of reports stores it, holds the number of messages before it.
  Rows row = db.query(R"(
      SELECT finding_id, type, title, message, speedup, speedup_type, row_number() OVER (ORDER BY finding_id) AS place
      FROM _findings WHERE result_id = ?1
      UNION ALL
      SELECT NULL, NULL, NULL, NULL, NULL, NULL, CAST(content AS INTEGER) + 0.5
      FROM _rule_attachments WHERE result_id = ?1 AND kind = 'gap'
      ORDER BY place)",
                      result_id);
  while (row.next()) {
    StoredFinding& item = items.emplace_back(blank);
    if (row.is_null(0)) continue;
    item.has_message = true;
    item.type = row.text(1);
    item.title = row.text(2);
    item.message = row.text(3);
    item.speedup_type = row.text(5);
    if (!item.speedup_type.empty()) item.speedup = real_or_nan(row, 4);
    item.focus_metrics = focus_metrics_of(db, row.integer(0));
    item.tables = db.list<std::string>(
        "SELECT json FROM _finding_tables WHERE finding_id = ? ORDER BY position", row.integer(0));
  }
}

}  // namespace

std::vector<StoredFinding> read_stored_findings(const ActionRef& action) {
  std::vector<StoredFinding> items;
  Rows row = action.db().query(R"(
      SELECT x.result_id, r.identifier, r.title, r.section FROM _rule_results x JOIN _rules r USING (rule_id)
      WHERE x.action_id = ? AND r.origin = 'report' ORDER BY x.result_id)",
                               action.id);
  const auto text = [&](int column) { return row.get<std::string>(column); };
  while (row.next()) {
    const StoredFinding blank{
        .rule_identifier = text(1), .rule_name = text(2), .section_identifier = text(3), .type = "none"};
    add_items(action.db(), row.integer(0), blank, items);
  }
  if (items.empty()) action.require_present();
  return items;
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
