#include "compare/explanation.h"

#include "compare/moved_metrics.h"
#include "db/finding_text.h"

namespace profdb::compare {
namespace {

/// A finding is new if its rule says nothing under that title of the baseline, but could have: messages
/// quote numbers, so their text always differs, and a baseline may have been profiled with fewer sections.
std::vector<NewFinding> new_findings(db::Connection& db, ActionId baseline, ActionId candidate) {
  constexpr int kMostFindings = 3;
  std::vector<NewFinding> findings;
  for (auto row = db.query(R"(
           SELECT r.identifier, coalesce(nullif(f.title, ''), nullif(r.title, ''), r.identifier), f.message,
             f.speedup, max(coalesce(f.speedup, 0))
           FROM _rule_results x JOIN _rules r USING (rule_id) JOIN _findings f USING (result_id)
           WHERE x.action_id = ?2 AND f.type IN ('optimization', 'warning')
             AND NOT EXISTS (
               SELECT 1 FROM findings old WHERE old.action_id = ?1 AND old.rule = r.identifier
                 AND old.title IS f.title AND old.type IN ('optimization', 'warning'))
             AND (r.origin = 'report' AND r.section IN (SELECT identifier FROM sections WHERE action_id = ?1)
                  OR EXISTS (
                    SELECT 1 FROM _rule_results old JOIN _rules old_rule USING (rule_id)
                    WHERE old.action_id = ?1 AND old.status = 'done'
                      AND (old_rule.identifier = r.identifier OR r.section = '' AND old_rule.origin = r.origin)))
           GROUP BY r.identifier, f.title
           ORDER BY 5 DESC, 1 LIMIT ?3)",
                           baseline, candidate, kMostFindings);
       row.next();) {
    findings.push_back({row.get<std::string>(0), row.get<std::string>(1), db::readable_message(row.text(2)),
                        row.get<std::optional<double>>(3)});
  }
  return findings;
}

}  // namespace

Explanation explain(db::Connection& db, ActionId baseline, ActionId candidate) {
  return {moved_metrics(db, baseline, candidate), new_findings(db, baseline, candidate)};
}

}  // namespace profdb::compare
