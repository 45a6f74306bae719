#include "db/objects/stored_results.h"

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <utility>

namespace profdb::db {
namespace {

double real_or_nan(const Rows& row, int column) {
  return row.get<std::optional<double>>(column).value_or(std::numeric_limits<double>::quiet_NaN());
}

std::vector<FocusMetric> focus_metrics_of(Connection& db, std::int64_t finding_id) {
  std::vector<FocusMetric> metrics;
  Rows row = db.query(
      "SELECT name, value, severity, info FROM _focus_metrics WHERE finding_id = ? ORDER BY position",
      finding_id);
  while (row.next()) {
    metrics.push_back(
        {row.get<std::string>(0), real_or_nan(row, 1), row.get<std::string>(2), row.get<std::string>(3)});
  }
  return metrics;
}

std::vector<Finding> findings_of(Connection& db, std::int64_t result_id) {
  std::vector<Finding> findings;
  Rows row = db.query(R"(
      SELECT finding_id, type, title, message, speedup, speedup_type FROM _findings
      WHERE result_id = ? ORDER BY finding_id)",
                      result_id);
  while (row.next()) {
    findings.push_back({
        .type = row.get<std::string>(1),
        .title = row.get<std::optional<std::string>>(2),
        .message = row.get<std::string>(3),
        .speedup = row.is_null(5) ? std::nullopt : std::optional(real_or_nan(row, 4)),
        .speedup_type = row.get<std::string>(5),
        .focus_metrics = focus_metrics_of(db, row.integer(0)),
        .tables = db.list<std::string>(
            "SELECT json FROM _finding_tables WHERE finding_id = ? ORDER BY position", row.integer(0)),
    });
  }
  return findings;
}

void add_parts(Connection& db, std::int64_t result_id, RuleResult& result) {
  result.findings = findings_of(db, result_id);
  Rows marker = db.query(
      "SELECT type, message, pc, file, line FROM _source_markers WHERE result_id = ? ORDER BY position",
      result_id);
  while (marker.next()) {
    result.markers.push_back(
        {marker.get<std::string>(0), marker.get<std::string>(1), marker.get<std::optional<std::uint64_t>>(2),
         marker.get<std::optional<std::string>>(3), marker.get<std::optional<std::uint32_t>>(4)});
  }
  result.attachments = db.rows<Attachment, 2>(
      "SELECT kind, content FROM _rule_attachments WHERE result_id = ? ORDER BY position", result_id);
}

void add_message(const Finding& finding, StoredFinding& item) {
  item.has_message = true;
  item.type = finding.type;
  item.title = finding.title.value_or("");
  item.message = finding.message;
  item.speedup_type = finding.speedup_type;
  item.speedup = finding.speedup;
  for (const auto& [name, value, severity, info] : finding.focus_metrics) {
    item.focus_metrics.push_back({name, value, severity, info});
  }
  item.tables = finding.tables;
}

}  // namespace

std::vector<RuleResult> read_rule_results(const ActionRef& action) {
  std::vector<RuleResult> results;
  Rows row = action.db().query(R"(
      SELECT x.result_id, r.identifier, r.title, r.section FROM _rule_results x JOIN _rules r USING (rule_id)
      WHERE x.action_id = ? AND r.origin = 'report' ORDER BY x.result_id)",
                               action.id);
  const auto text = [&](int column) { return row.get<std::string>(column); };
  while (row.next()) {
    results.push_back({.identifier = text(1), .title = text(2), .section = text(3)});
    add_parts(action.db(), row.integer(0), results.back());
  }
  if (results.empty()) action.require_present();
  return results;
}

std::vector<ResultItem> items_of(const RuleResult& result) {
  std::vector<ResultItem> items;
  std::size_t placed = 0;
  const auto place_findings = [&](std::size_t count) {
    while (placed < std::min(count, result.findings.size()))
      items.push_back({&result.findings[placed++], {}});
  };
  std::vector<const Attachment*> waiting;
  for (const Attachment& attachment : result.attachments) {
    if (attachment.kind != "gap") {
      waiting.push_back(&attachment);
      continue;
    }
    place_findings(std::strtoull(attachment.content.c_str(), nullptr, 10));
    items.push_back({nullptr, std::exchange(waiting, {})});
  }
  place_findings(result.findings.size());
  // What is left shared an item with a message; which one is not stored.
  if (!items.empty())
    items.back().attachments.insert(items.back().attachments.end(), waiting.begin(), waiting.end());
  return items;
}

std::vector<StoredFinding> read_stored_findings(const ActionRef& action) {
  std::vector<StoredFinding> findings;
  for (const RuleResult& result : read_rule_results(action)) {
    for (const ResultItem& item : items_of(result)) {
      findings.push_back({.rule_identifier = result.identifier,
                          .rule_name = result.title,
                          .section_identifier = result.section,
                          .type = "none"});
      if (item.finding != nullptr) add_message(*item.finding, findings.back());
    }
  }
  return findings;
}

std::vector<StoredMarker> read_stored_markers(const ActionRef& action) {
  std::vector<StoredMarker> markers;
  for (const RuleResult& result : read_rule_results(action)) {
    for (const SourceMarker& marker : result.markers) {
      markers.push_back({result.identifier, result.section, marker.type, marker.message, marker.pc,
                         marker.file.value_or(""), marker.line.value_or(0)});
    }
  }
  return markers;
}

}  // namespace profdb::db
