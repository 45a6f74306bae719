#include "report/comparison/readable.h"
#include "report/results/results.h"

namespace profdb::report {

void describe(Fields& field, const Parameter& it) {
  field.of_type("Parameter");
  field("name", it.name);
  field("value", it.value);
}

void describe(Fields& field, const Subject& it) {
  field.of_type("Subject");
  field("name", it.name);
  field("label", it.label);
  field("signature", it.signature);
  field("kind", it.kind());
  field("namespace", only_if(it.is_event, it.name_space));
  field("device", nullable(it.device));
  field("shape", nullable(it.shape));
  field("nvtx_path", nullable(it.nvtx_path));
  field.where(!it.operator_name.empty(), "operator", it.operator_name);
  field.where(!it.benchmark.empty(), "benchmark", it.benchmark);
  field.where(!it.benchmark.empty(), "parameters", it.parameters);
}

void describe(Fields& field, const MetricResult& it) {
  field.of_type("MetricResult");
  field("metric", it.metric);
  field("unit", it.unit);
  field("better", it.better);
  field("baseline", it.baseline);
  field("candidate", it.candidate);
  field("change", it.change);
  field("threshold", it.threshold);
  field("threshold_source", only_if(it.change.has_value(), it.basis));
  field("verdict", it.verdict);
  field("net_change", it.net_change);
  field("statistic", it.statistic);
}

void describe(Fields& field, const Presence& it) {
  field.of_type("Presence");
  field("signature", it.signature);
  field("shape", nullable(it.shape));
  field("runs", it.runs);
  field("launches", it.launches);
  field("total_ns", it.total_ns);
  field("action_id", it.action);
}

void describe(Fields& field, const KernelComparison& it) {
  field.of_type("KernelComparison");
  std::vector<std::string> reasons = it.reasons;
  if (it.has_removed_namesake) reasons.push_back(alias_hint("--alias " + alias_for(it)));
  for (const MovedMetric& metric : it.explanation.metrics) reasons.push_back(metric.text);
  describe(field, it.subject);
  describe(field, it.metrics.empty() ? MetricResult() : it.metrics.front());
  field("verdict", it.verdict);
  field("reasons", reasons);
  field("fails_gate", it.fails_gate);
  field("excuse", nullable(it.excuse));
  field("match", nullable(it.match));
  field("code_changed", it.code_changed);
  field("in_baseline", it.baseline);
  field("in_candidate", it.candidate);
  field.where(it.metrics.size() > 1, "gates", it.metrics);
  field.where(it.verdict == Verdict::Regressed || it.verdict == Verdict::Improved, "explanation",
              it.explanation);
  field("in_doubt", it.in_doubt);
  field("is_unsettled", it.is_unsettled);
  field.where(it.subject.is_compiled, "measured_ns", it.measured_ns);
}

void describe(Fields& field, const Side& it) {
  field.of_type("Side");
  field("description", it.description);
  field("runs", each_of(it.runs, [](const RunInfo& run) { return run.name; }));
}

void describe(Fields& field, const TotalComparison& it) {
  field.of_type("Total");
  field("kind", it.kind);
  field("label", it.label);
  field("device", nullable(it.device));
  field("baseline_ns", it.baseline_ns);
  field("candidate_ns", it.candidate_ns);
  field("change", it.change);
  field("threshold", it.threshold);
  field("verdict", it.verdict);
  field("reasons", it.reasons);
  field("fails_gate", it.fails_gate);
  field("excuse", nullable(it.excuse));
  field("in_doubt", it.in_doubt);
}

void describe(Fields& field, const GpuTime& it) {
  field.of_type("GpuTime");
  field("baseline_ns", it.baseline_ns);
  field("candidate_ns", it.candidate_ns);
  field("change", it.change);
  field("paired_share", it.paired_share);
  field("doubtful_share", it.doubtful_share);
  field("unmeasured_share", it.unmeasured_share);
}

void describe(Fields& field, const Obstacle& it) {
  field.of_type("Obstacle");
  field("kind", it.kind);
  field("reason", it.reason);
}

void describe(Fields& field, const OperatorChange& it) {
  field.of_type("OperatorChange");
  field("operator", it.name);
  field("shapes", JsonList{it.shapes});
  field("baseline_shapes", JsonList{it.baseline_shapes});
  field("module", nullable(it.module));
  field("source", nullable(it.source));
  field("baseline_ns", it.baseline_ns);
  field("candidate_ns", it.candidate_ns);
  field("shapes_changed", it.shapes_changed);
  field("kernels_changed", it.kernels_changed);
  field("precision", nullable(it.precision));
  field("baseline_precision", nullable(it.baseline_precision));
}

void describe(Fields& field, const Comparison& it) {
  field.of_type("Comparison");
  field("verdict", it.verdict);
  field("fails_gate", it.fails_gate);
  field("summary", it.summary);
  field("baseline", it.baseline);
  field("candidate", it.candidate);
  field("obstacles", it.obstacles);
  field("notes", notes_of(it));
  field("kernels", it.kernels);
  field("totals", it.totals);
  field("operators", it.operators);
  field("gpu_time", it.gpu_time);
  field("in_doubt", it.in_doubt);
}

void describe(Fields& field, const GateResult& it) {
  field.of_type("GateResult");
  describe(field, it.comparison);
  field("runs", it.runs);
}

}  // namespace profdb::report
