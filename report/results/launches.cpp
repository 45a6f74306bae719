#include <cmath>

#include "gpu/sass.h"
#include "report/results/results.h"

namespace profdb::report {

namespace {

std::optional<std::int64_t> whole(std::optional<double> count) {
  return count && std::abs(*count) < 9e18 ? std::optional<std::int64_t>(std::llround(*count)) : std::nullopt;
}

}  // namespace

void describe(Fields& field, const LaunchInfo& it) {
  field.of_type("Launch");
  field("action_id", it.action);
  field("name", it.name);
  field("label", it.label);
  field("signature", it.signature);
  field("run", it.run.name);
  field("commit", nullable(it.run.commit));
  field("device", nullable(it.device));
  field("grid", nullable(it.grid));
  field("block", nullable(it.block));
  field("duration_ns", it.duration_ns);
  field("debug_build", it.debug_build);
}

void describe(Fields& field, const MetricDiff& it) {
  field.of_type("MetricDiff");
  field("name", it.name);
  field("baseline", it.baseline);
  field("candidate", it.candidate);
  field("change", it.change);
  field("unit", it.unit);
  field("section", it.section);
  field("label", it.label);
}

void describe(Fields& field, const StallDiff& it) {
  field.of_type("StallDiff");
  field("reason", it.reason);
  field("baseline", it.baseline);
  field("candidate", it.candidate);
}

void describe(Fields& field, const OpcodeDiff& it) {
  field.of_type("OpcodeDiff");
  field("opcode", it.opcode);
  field("baseline", whole(it.baseline));
  field("candidate", whole(it.candidate));
}

void describe(Fields& field, const CodeLine& it) {
  field.of_type("CodeLine");
  const bool is_instruction = it.pc != 0 || !it.sass.empty();
  field("file", nullable(it.file));
  field("line", only_if(!it.file.empty(), it.line));
  field("text", it.source);
  field("samples", it.samples);
  field("executed", it.executed);
  field("percent", it.percent);
  field("stall", nullable(it.stall));
  field.where(is_instruction, "pc", it.pc);
  field.where(is_instruction, "offset", it.offset);
  field.where(is_instruction, "sass", it.sass);
  const std::optional<std::uint64_t> target = gpu::branch_target(it.sass);
  field.where(is_instruction, "target",
              only_if(target.has_value(), it.offset + static_cast<std::int64_t>(target.value_or(0) - it.pc)));
}

void describe(Fields& field, const AlignedLine& it) {
  field.of_type("AlignedLine");
  field("status", it.status);
  field("baseline", it.baseline);
  field("candidate", it.candidate);
}

void describe(Fields& field, const Diff& it) {
  field.of_type("Diff");
  const auto lines_of = [](const std::optional<Alignment>& one) {
    return one ? std::optional(one->lines) : std::nullopt;
  };
  field("baseline", it.baseline);
  field("candidate", it.candidate);
  field("change", it.change);
  field("summary", it.summary);
  field("explanation", it.explanation);
  field("notes", it.notes);
  field("metrics", it.metrics);
  field("stalls", it.stalls);
  field("opcodes", it.opcodes);
  field.where(it.options.source, "source", lines_of(it.source));
  field.where(it.options.sass, "sass", lines_of(it.sass));
}

void describe(Fields& field, const RooflineRow& it) {
  field.of_type("RooflinePoint");
  const RooflinePoint& point = it.point;
  field("action_id", point.action);
  field("pipe", point.pipe);
  field("ops", whole(point.ops));
  field("bytes", whole(point.bytes));
  field("ops_per_second", point.ops_per_second);
  field("intensity", point.intensity);
  field("peak_ops_per_second", point.peak_ops_per_second);
  field("peak_bytes_per_second", point.peak_bytes_per_second);
  field("roof_ops_per_second", point.roof_ops_per_second);
  field("counted_from", nullable(point.counted_from));
  field("note", nullable(point.note));
  field("run", it.run);
  field("kernel", point.kernel);
  field("duration_ns", point.duration_ns);
  field("debug_build", Flag{point.debug_build});
}

std::vector<RooflineRow> rows_of(const Roofline& roofline) {
  return each_of(roofline.points, [&](const RooflinePoint& it) { return RooflineRow{it, roofline.run}; });
}

void describe(Fields& field, const ExportedReport& it) {
  field.of_type("ExportedReport");
  field("path", it.path.string());
  field("launches", it.launches);
  field("bytes", it.bytes);
  field("lacks", it.lacks);
}

}  // namespace profdb::report
