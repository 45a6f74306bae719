#include "analysis/sides/run_problems.h"

#include <filesystem>

namespace profdb::analysis {

std::vector<RunProblem> problems_of(db::Connection& db, RunId run) {
  auto problems = db.rows<RunProblem, 3>(R"(
      SELECT 0, path, 'is of a program that failed: ' || min(d.message)
      FROM reports CROSS JOIN diagnostics d USING (report_id)
      WHERE run_id = ?1 AND d.code IN ('program_failed', 'profiler_error') GROUP BY report_id
      UNION ALL
      SELECT 1, path, 'was cut short, so launches may be missing' FROM reports WHERE run_id = ?1 AND partial
      UNION ALL
      SELECT 1, path, 'may lack launches (' || min(d.message) || ')'
      FROM reports CROSS JOIN diagnostics d USING (report_id)
      WHERE run_id = ?1 AND d.code IN ('lost_events', 'no_timestamps') GROUP BY report_id
      UNION ALL
      SELECT 2, path, 'ended with status ' || p.value || ', so events may be missing'
      FROM reports CROSS JOIN report_properties p USING (report_id)
      WHERE run_id = ?1 AND p.name = 'exit_status' AND p.value <> '0'
      UNION ALL
      SELECT DISTINCT 3, path, 'lost events (' || d.code || ' in the view diagnostics)'
      FROM reports CROSS JOIN diagnostics d USING (report_id)
      WHERE run_id = ?1 AND d.code IN ('dropped_events', 'damaged_recording', 'still_running'))",
                                         run);
  for (RunProblem& it : problems) it.file = std::filesystem::path(it.file).filename().string();
  return problems;
}

}  // namespace profdb::analysis
