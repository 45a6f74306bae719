// Scripts depend on these keys: add to them, but rename none. What is unknown or infinite is null.

#include "base/json.h"
#include "profdb/gate.h"
#include "report/comparison/explanation_json.h"
#include "report/comparison/formats.h"
#include "report/comparison/json_parts.h"
#include "report/comparison/readable.h"
#include "report/output.h"

namespace profdb::report {
namespace {

Json metric_json(const MetricResult& metric) {
  return {{"metric", metric.metric},
          {"unit", metric.unit},
          {"better", name_of(metric.better)},
          {"baseline", or_null(metric.baseline)},
          {"candidate", or_null(metric.candidate)},
          {"change", or_null(metric.change)},
          {"threshold", or_null(metric.threshold)},
          {"threshold_source", metric.change ? Json(name_of(metric.basis)) : Json()},
          {"verdict", name_of(metric.verdict)},
          {"net_change", or_null(metric.net_change)},
          {"statistic", metric.statistic}};
}

Json presence_json(const std::optional<Presence>& presence) {
  if (!presence) return {};
  return {{"signature", presence->signature},
          {"shape", unless_empty(presence->shape)},
          {"runs", presence->runs},
          {"launches", presence->launches},
          {"total_ns", or_null(presence->total_ns)},
          {"action_id", presence->action ? Json(raw(*presence->action)) : Json()}};
}

Json kernel_json(const KernelComparison& kernel) {
  Json json = subject_json(kernel.subject);
  json.update(metric_json(kernel.metrics.front()));
  json["verdict"] = name_of(kernel.verdict);
  json["reasons"] = kernel.reasons;
  if (kernel.has_removed_namesake) json["reasons"].push_back(alias_hint("--alias " + alias_for(kernel)));
  for (const MovedMetric& metric : kernel.explanation.metrics) json["reasons"].push_back(metric.text);
  json["fails_gate"] = kernel.fails_gate;
  json["excuse"] = unless_empty(kernel.excuse);
  json["match"] = unless_empty(kernel.match);
  json["code_changed"] = or_null(kernel.code_changed);
  json["in_baseline"] = presence_json(kernel.baseline);
  json["in_candidate"] = presence_json(kernel.candidate);
  if (kernel.metrics.size() > 1) json["gates"] = array_of(kernel.metrics, metric_json);
  if (kernel.verdict == Verdict::Regressed || kernel.verdict == Verdict::Improved) {
    json["explanation"] = explanation_json(kernel.explanation);
  }
  json["in_doubt"] = kernel.in_doubt;
  return json;
}

Json side_json(const Side& side) {
  return {{"description", side.description},
          {"runs", array_of(side.runs, [](const RunInfo& run) { return run.name; })}};
}

Json total_json(const TotalComparison& total) {
  return {{"kind", name_of(total.kind)},
          {"label", total.label},
          {"device", unless_empty(total.device)},
          {"baseline_ns", total.baseline_ns},
          {"candidate_ns", total.candidate_ns},
          {"change", or_null(total.change)},
          {"threshold", or_null(total.threshold)},
          {"verdict", name_of(total.verdict)},
          {"reasons", total.reasons},
          {"fails_gate", total.fails_gate},
          {"excuse", unless_empty(total.excuse)},
          {"in_doubt", total.in_doubt}};
}

Json gpu_time_json(const GpuTime& time) {
  return {{"baseline_ns", time.baseline_ns},
          {"candidate_ns", time.candidate_ns},
          {"change", or_null(time.change)},
          {"paired_share", time.paired_share},
          {"doubtful_share", time.doubtful_share}};
}

}  // namespace

void print_document(Output& out, const Json& document) { out.print(json_text(document, 2) + '\n'); }

std::string_view name_of(Better better) { return better == Better::Lower ? "lower" : "higher"; }

Json subject_json(const Subject& subject) {
  return {{"name", subject.name},
          {"label", subject.label},
          {"signature", subject.signature},
          {"kind", subject.is_event ? "event" : "kernel"},
          {"namespace", subject.is_event ? Json(subject.name_space) : Json()},
          {"device", unless_empty(subject.device)},
          {"shape", unless_empty(subject.shape)},
          {"nvtx_path", unless_empty(subject.nvtx_path)}};
}

Json comparison_json(const Comparison& comparison) {
  const auto obstacle = [](const Obstacle& it) -> Json {
    return {{"kind", name_of(it.kind)}, {"reason", it.reason}};
  };
  return {{"verdict", name_of(comparison.verdict)},
          {"fails_gate", comparison.fails_gate},
          {"summary", comparison.summary},
          {"baseline", side_json(comparison.baseline)},
          {"candidate", side_json(comparison.candidate)},
          {"obstacles", array_of(comparison.obstacles, obstacle)},
          {"notes", notes_of(comparison)},
          {"kernels", array_of(comparison.kernels, kernel_json)},
          {"totals", array_of(comparison.totals, total_json)},
          {"gpu_time", gpu_time_json(comparison.gpu_time)},
          {"in_doubt", comparison.in_doubt}};
}

void print_json(Output& out, const Comparison& comparison) {
  print_document(out, comparison_json(comparison));
}

void print_json(Output& out, const GateResult& result) {
  Json document = comparison_json(result.comparison);
  document["runs"] = result.runs;
  print_document(out, document);
}

}  // namespace profdb::report
