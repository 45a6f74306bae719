// Scripts depend on these keys: add to them, but rename none. What is unknown or infinite is null.

#include <cmath>
#include <cstdint>

#include "base/json.h"
#include "report/comparison/explanation_json.h"
#include "report/diff/formats.h"
#include "report/json_values.h"

namespace profdb::report {
namespace {

Json value_json(const Cell& cell) {
  if (const auto* integer = std::get_if<std::int64_t>(&cell)) return *integer;
  if (const auto* real = std::get_if<double>(&cell)) return *real;
  const auto* text = std::get_if<std::string>(&cell);
  return text != nullptr ? Json(*text) : Json();
}

Json launch_json(const LaunchInfo& launch) {
  return {{"action_id", raw(launch.action)},
          {"name", launch.name},
          {"label", launch.label},
          {"signature", launch.signature},
          {"run", launch.run.name},
          {"commit", unless_empty(launch.run.commit)},
          {"device", unless_empty(launch.device)},
          {"grid", unless_empty(launch.grid)},
          {"block", unless_empty(launch.block)},
          {"duration_ns", or_null(launch.duration_ns)},
          {"debug_build", launch.debug_build}};
}

Json metric_diff_json(const MetricDiff& metric) {
  return {{"name", metric.name},
          {"baseline", value_json(metric.baseline)},
          {"candidate", value_json(metric.candidate)},
          {"change", or_null(metric.change)},
          {"unit", metric.unit},
          {"section", metric.section},
          {"label", metric.label}};
}

Json stall_json(const StallDiff& stall) {
  return {{"reason", stall.reason},
          {"baseline", or_null(stall.baseline)},
          {"candidate", or_null(stall.candidate)}};
}

Json opcode_json(const OpcodeDiff& opcode) {
  const auto count = [](double executed) { return Json(std::llround(executed)); };
  return {{"opcode", opcode.opcode},
          {"baseline", or_null(opcode.baseline, count)},
          {"candidate", or_null(opcode.candidate, count)}};
}

Json alignment_json(const std::optional<Alignment>& alignment, CodeView view) {
  const auto side = [&](const CodeLine& line) {
    Json json = {{"file", unless_empty(line.file)},    {"line", line.file.empty() ? Json() : Json(line.line)},
                 {"text", or_null(line.source)},       {"samples", or_null(line.samples)},
                 {"executed", or_null(line.executed)}, {"percent", line.percent},
                 {"stall", unless_empty(line.stall)}};
    if (view == CodeView::Sass) json.update({{"pc", line.pc}, {"offset", line.offset}, {"sass", line.sass}});
    return json;
  };
  if (!alignment) return {};
  return array_of(alignment->lines, [&](const AlignedLine& line) -> Json {
    return {{"status", status_name(line.status)},
            {"baseline", or_null(line.baseline, side)},
            {"candidate", or_null(line.candidate, side)}};
  });
}

}  // namespace

void print_diff_json(Output& out, const Diff& diff) {
  Json json = {{"baseline", launch_json(diff.baseline)},
               {"candidate", launch_json(diff.candidate)},
               {"change", or_null(diff.change)},
               {"summary", diff.summary},
               {"explanation", explanation_json(diff.explanation)},
               {"notes", diff.notes},
               {"metrics", array_of(diff.metrics, metric_diff_json)},
               {"stalls", array_of(diff.stalls, stall_json)},
               {"opcodes", array_of(diff.opcodes, opcode_json)}};
  if (diff.options.source) json["source"] = alignment_json(diff.source, CodeView::Source);
  if (diff.options.sass) json["sass"] = alignment_json(diff.sass, CodeView::Sass);
  out.print(json_text(json, 2) + '\n');
}

}  // namespace profdb::report
