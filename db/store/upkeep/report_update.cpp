#include "db/store/upkeep/row_copier.h"

#include "db/store/traits.h"
#include "db/store/upkeep/remove.h"

namespace profdb::db {
namespace {

void update_events(RowCopier& copier, const TableGraph& graph, ReportId report, ReportId copy) {
  constexpr std::string_view kLast = "SELECT max(idx) FROM _events WHERE report_id = ?";
  const auto last_here = copier.target().find<std::int64_t>(kLast, copy);
  if (copier.source().find<std::int64_t>(kLast, report) <= last_here) return;
  copier.copy_where(graph["_events"], "report_id = ? AND idx > ?", {{report, last_here.value_or(-1)}});
  // The last frame that was merged may have grown since.
  copier.target().execute("DELETE FROM _frames WHERE report_id = ?", copy);
  copier.copy_where(graph["_frames"], "report_id = ?", {{report}});
}

/// That the other database has thinned its report says nothing about this one.
void update_diagnostics(RowCopier& copier, ReportId report, ReportId copy) {
  constexpr std::string_view kRaise = R"(
      INSERT INTO _diagnostics (report_id, code, message, count) VALUES (?, ?, ?, ?)
      ON CONFLICT (report_id, code, message) DO UPDATE SET count = excluded.count WHERE count < excluded.count)";
  for (Rows row = copier.source().query(
           "SELECT code, message, count FROM _diagnostics WHERE report_id = ? AND code <> 'thinned'", report);
       row.next();) {
    copier.target().execute(kRaise, copy, row.text(0), row.text(1), row.integer(2));
  }
}

/// An action has one result of each rule. The target's stands, whatever its version, unless it is a failure.
void update_rule_results(RowCopier& copier, const TableGraph& graph, ReportId report) {
  constexpr std::string_view kTheirs = R"(
      SELECT result_id, action_id, rule, status FROM _actions JOIN rule_results USING (action_id)
      WHERE report_id = ? AND origin = 'rerun' ORDER BY result_id)";
  for (Rows theirs = copier.source().query(kTheirs, report); theirs.next();) {
    Rows ours = copier.target().query(
        "SELECT result_id, status FROM rule_results WHERE action_id = ? AND rule = ? AND origin = 'rerun'",
        copier.copy(graph["_actions"], theirs.integer(1)), theirs.text(2));
    if (ours.next()) {
      if (ours.text(1) != "failed" || theirs.text(3) == "failed") continue;
      remove_rule_result(copier.target(), ours.integer(0));
    }
    copier.copy(graph["_rule_results"], theirs.integer(0));
  }
}

}  // namespace

void update_report(RowCopier& copier, const TableGraph& graph, ReportId report, ReportId copy) {
  copier.equate(graph["_reports"], raw(report), raw(copy));
  // A trace is stored whole, and an upgraded database numbers its events otherwise.
  if (!traits_of(copier.target(), copy).has_timeline) update_events(copier, graph, report, copy);
  update_diagnostics(copier, report, copy);
  update_rule_results(copier, graph, report);
}

}  // namespace profdb::db
