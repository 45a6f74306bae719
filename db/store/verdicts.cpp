#include "db/store/verdicts.h"

namespace profdb::db {

void store_verdicts(Connection& db, const Comparison& comparison) {
  if (comparison.candidate.runs.empty()) return;
  Transaction transaction(db);
  const auto report = db.find<ReportId>("SELECT min(report_id) FROM _reports WHERE run_id = ?",
                                        comparison.candidate.runs.back().id);
  if (!report) return;
  db.execute("DELETE FROM _verdicts WHERE report_id = ?", report);
  int position = 0;
  const auto add = [&](const auto&... columns) {
    db.execute(R"(
        INSERT INTO _verdicts (report_id, position, kind, name, label, device, metric, verdict, fails_gate, baseline,
                               candidate, change, threshold, reason, signature, shape)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?))",
               report, position++, columns...);
  };
  const GpuTime& time = comparison.gpu_time;
  const auto if_timed = [&](double ns) { return time.change ? Param(ns) : Param(); };
  add("build", Param(), comparison.baseline.description, Param(), Param(), name_of(comparison.verdict),
      comparison.fails_gate, if_timed(time.baseline_ns), if_timed(time.candidate_ns), time.change, Param(),
      comparison.obstacles.empty() ? comparison.summary : comparison.obstacles.front().reason, Param(),
      Param());
  for (const KernelComparison& it : comparison.kernels) {
    const MetricResult& metric = it.metrics.front();
    add(it.subject.kind(), it.subject.name, it.subject.label, unless_empty(it.subject.device), metric.metric,
        name_of(it.verdict), it.fails_gate, metric.baseline, metric.candidate, metric.change,
        metric.threshold, it.verdict == Verdict::Unchanged && !it.fails_gate ? Param() : it.reasons.front(),
        it.subject.signature, unless_empty(it.subject.shape));
  }
  for (const TotalComparison& it : comparison.totals) {
    if (it.fails_gate)
      add("total", Param(), it.label, unless_empty(it.device), kDuration, name_of(it.verdict), true,
          it.baseline_ns, it.candidate_ns, it.change, it.threshold, it.reasons.front(), Param(), Param());
  }
  transaction.commit();
}

}  // namespace profdb::db
