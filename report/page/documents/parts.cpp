#include "report/page/documents/parts.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/sides/run_problems.h"
#include "analysis/sides/runs.h"
#include "base/digest.h"
#include "base/fail.h"
#include "base/ranges.h"
#include "db/store/traits.h"
#include "gpu/bottleneck.h"
#include "gpu/roofline.h"

namespace profdb::report::page {

Json run_json(const RunInfo& run) {
  return {{"name", run.name}, {"commit", run.commit}, {"branch", run.branch}, {"time", run.time}};
}

Json whole_run_json(db::Connection& db, const RunInfo& run) {
  Json json = run_json(run);
  json["tags"] = db.list<std::string>("SELECT key || '=' || value FROM run_tags WHERE run_id = ?", run.id);
  json["devices"] = db.list<std::string>(
      "SELECT DISTINCT device FROM run_kernels WHERE run_id = ? AND device NOT NULL", run.id);
  json["note"] = db.find<std::string>("SELECT note FROM run_notes WHERE run_id = ?", run.id).value_or("");
  json["problems"] = each_of(analysis::problems_of(db, run.id), [](const analysis::RunProblem& it) {
    return fmt::format("`{}` {}", it.file, it.text);
  });
  return json;
}

std::string key_of_subject(const Subject& subject) {
  constexpr std::size_t kDigits = 10;
  Hasher hasher;
  for (const std::string& part :
       {subject.kind(), subject.signature, subject.device, subject.shape, subject.nvtx_path})
    hasher.field(part);
  return hasher.digest().hex().substr(0, kDigits);
}

Json objects_json(db::Rows rows) {
  Json objects = Json::array();
  while (rows.next()) {
    Json& object = objects.emplace_back();
    for (int column = 0; column < rows.column_count(); ++column)
      object[rows.column_name(column)] = cell_json(rows.cell(column));
  }
  return objects;
}

Json history_json(const History& history) {
  return {{"metric", history.metric},
          {"unit", history.unit},
          {"lowerIsBetter", history.better == Better::Lower},
          {"branch", history.branch},
          {"runs", array_of(history.runs, run_json)}};
}

Json series_json(const Series& series) {
  const auto change = [](const ChangePoint& it) -> Json {
    return {{"point", it.point}, {"before", it.before}, {"after", it.after}, {"cause", it.cause}};
  };
  return {{"runs", array_of(series.points, std::mem_fn(&Point::run))},
          {"values", array_of(series.points, std::mem_fn(&Point::value))},
          {"actions", array_of(series.points, [](const Point& it) { return or_null(it.action); })},
          {"changes", array_of(series.changes, change)},
          {"unconfirmed", or_null(series.unconfirmed)},
          {"metric", series.metric},
          {"unit", series.unit},
          {"lowerIsBetter", series.better == Better::Lower}};
}

/// What a JavaScript number cannot hold, or JSON cannot carry, becomes text.
Json cell_json(const Cell& cell) {
  constexpr std::int64_t kLargestExact = std::int64_t{1} << 53;
  const auto* integer = std::get_if<std::int64_t>(&cell);
  if (integer != nullptr && (*integer > kLargestExact || *integer < -kLargestExact))
    return std::to_string(*integer);
  const auto* real = std::get_if<double>(&cell);
  return real != nullptr && std::isinf(*real) ? Json(fmt::format("{}", *real)) : json_of_cell(cell);
}

/// The figures of `profdb roofline` that are drawn. A report holds hundreds, so the names are short.
Json roofline_json(const IAction& action) {
  const gpu::Work work = gpu::work_done(action);
  if (!work.per_second(work.dram_bytes) || !work.counts_operations) return {};
  std::vector<std::string_view> uncounted;
  for (const gpu::PipeWork& pipe : work.pipes) {
    if (!pipe.ops) uncounted.push_back(label_of(pipe.pipe));
  }
  // Beside the work of tensor cores, that of the other pipes says nothing about the kernel.
  const gpu::PipeWork* tensor = work.find(gpu::Pipe::Tensor);
  const bool is_counted = tensor == nullptr || tensor->ops.has_value();
  double all_ops = 0;
  for (const gpu::PipeWork& pipe : work.pipes) all_ops += pipe.ops.value_or(0);
  Json points = Json::array();
  for (const gpu::PipeWork& pipe : work.pipes) {
    if (!is_counted || work.intensity(pipe) <= 0.0) continue;
    const double rate = *work.per_second(pipe.ops), peak = pipe.peak_ops_per_second.value_or(0);
    // A pipe that does next to nothing is left out: of the kernel's operations, and of what it could do.
    if (pipe.ops < 0.01 * all_ops && (peak <= 0 || rate <= 0.1 * peak)) continue;
    points.push_back({{"pipe", label_of(pipe.pipe)},
                      {"intensity", *work.intensity(pipe)},
                      {"rate", rate},
                      {"peak", peak},
                      {"roof", work.roof(pipe).value_or(0)}});
  }
  return {{"action", action.id()},
          {"bandwidth", work.peak_dram_bytes_per_second.value_or(0)},
          {"uncounted", uncounted},
          {"points", std::move(points)}};
}

Json bottleneck_json(const gpu::Utilization& use) {
  return or_null(gpu::find_bottleneck(use), [](const gpu::Bottleneck& it) -> Json {
    return {{"title", it.title}, {"sentence", it.sentence()}};
  });
}

CompareOptions compare_options(const Context& context, const Request& request) {
  CompareOptions options = context.options;
  if (request.has("by")) options.matching.by = request.text("by");
  if (request.text("allow") == "everything") {
    options.force = true;
  } else if (request.has("allow")) {
    options.allow.push_back(request.text("allow"));
  }
  return options;
}

AliasOptions alias_options(const Context& context) {
  return {context.options.matching.config, context.options.matching.aliases};
}

std::vector<std::string> runs_with(db::Connection& db, std::string_view trait) {
  constexpr int kMostChoices = 200;
  return db.list<std::string>(fmt::format(R"(
      SELECT name FROM runs WHERE run_id IN (SELECT run_id FROM reports JOIN formats USING (format) WHERE {})
      ORDER BY time DESC, run_id DESC LIMIT ?)",
                                          trait),
                              kMostChoices);
}

RunInfo run_with(const Context& context, const Request& request, std::string_view trait) {
  const auto names = request.has("run") ? std::vector{request.text("run")} : runs_with(context.db(), trait);
  if (names.empty()) fail(ErrorKind::NotFound, "no run has any; `profdb ingest` adds them");
  return analysis::select_runs(context.db(), "WHERE run_id = ?", context.database.find_run(names.front()))
      .front();
}

ActionId action_of(const Context& context, const Request& request, const std::string& parameter) {
  const std::string given = request.required(parameter);
  const auto action = context.db().find<ActionId>("SELECT action_id FROM actions WHERE action_id = ?",
                                                  request.number(parameter));
  if (!action) fail(ErrorKind::NotFound, "there is no launch {}; its run may have been removed", given);
  return *action;
}

ActionId longest_launch(db::Connection& db, ReportId report, KernelId kernel, const std::string& device) {
  return db
      .find<ActionId>(R"(
      SELECT action_id FROM actions WHERE kernel_id = ?1 AND report_id = ?2 AND ?3 IN ('', device)
      ORDER BY duration_ns DESC, action_id LIMIT 1)",
                      kernel, report, device)
      .value_or(ActionId{});
}

std::string lack_of_counters(db::Connection& db, std::span<const RunInfo> runs) {
  std::string lack;
  for (const RunInfo& run : runs) {
    for (const auto report : db.list<ReportId>("SELECT report_id FROM reports WHERE run_id = ?", run.id)) {
      const db::Traits traits = db::traits_of(db, report);
      if (traits.has_counters) return "";
      lack = fmt::format("This needs hardware counters, which Nsight Compute collects and {} does not.",
                         traits.profiler);
    }
  }
  return lack;
}

std::string why_no_roofline(const std::string& lack) {
  if (!lack.empty()) return lack;
  return "The report lacks the traffic of device memory, or counts of operations. `ncu --set full` collects "
         "both.";
}

}  // namespace profdb::report::page
