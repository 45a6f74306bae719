// A timeline for programs. docs/timeline.md describes the fields.

#include <algorithm>
#include <string>
#include <vector>

#include "base/json.h"
#include "report/json_values.h"
#include "report/table.h"
#include "report/timeline/timeline.h"

namespace profdb::report {
namespace {

Json device_json(const DeviceTime& device) {
  const auto span = static_cast<double>(std::max<std::int64_t>(device.span_ns, 1));
  return {{"device", device.device},
          {"name", unless_empty(device.name)},
          {"label", device.label},
          {"report_id", raw(device.report)},
          {"rank", or_null(device.rank)},
          {"kernels", device.kernels},
          {"kernel_ns", device.kernel_ns},
          {"span_ns", device.span_ns},
          {"busy_ns", device.busy_ns},
          {"idle_ns", device.idle_ns()},
          {"idle_share", static_cast<double>(device.idle_ns()) / span},
          {"compute_ns", device.compute_ns},
          {"communication_ns", device.communication_ns},
          {"copy_ns", device.copy_ns},
          {"overlap_ns", device.overlap_ns},
          {"exposed_communication_ns", device.exposed_communication_ns},
          {"exposed_copy_ns", device.exposed_copy_ns()},
          {"exposed_host_copy_ns", device.exposed_host_copy_ns},
          {"exposed_pageable_copy_ns", device.exposed_pageable_copy_ns}};
}

Json finding_json(const RunFinding& finding) {
  return {{"rule", finding.rule},
          {"title", finding.title},
          {"message", finding.message},
          {"at_stake_ns", finding.at_stake_ns},
          {"share", finding.share}};
}

Json idle_json(const IdleCause& idle) {
  return {{"cause", idle.cause},
          {"api_call", unless_empty(idle.api_call)},
          {"range", unless_empty(idle.range)},
          {"gaps", idle.gaps},
          {"idle_ns", idle.idle_ns}};
}

Json gap_json(const Gap& gap, const DeviceTime& device) {
  return {{"device", device.device},
          {"report_id", raw(device.report)},
          {"start_ns", gap.start_ns},
          {"duration_ns", gap.duration_ns},
          {"cause", gap.cause},
          {"api_call", unless_empty(gap.api_call)},
          {"range", unless_empty(gap.range)},
          {"next_work", gap.next_work}};
}

Json step_json(const StepTime& step) {
  return {{"name", step.name},
          {"report_id", raw(step.report)},
          {"rank", or_null(step.rank)},
          {"pid", or_null(step.pid)},
          {"count", step.count},
          {"median_wall_ns", step.median_wall_ns},
          {"min_wall_ns", step.min_wall_ns},
          {"max_wall_ns", step.max_wall_ns},
          {"median_gpu_ns", step.median_gpu_ns}};
}

Json range_json(const RangeTime& range) {
  return {{"domain", range.domain},   {"name", range.name},     {"count", range.count},
          {"wall_ns", range.wall_ns}, {"gpu_ns", range.gpu_ns}, {"launches", range.launches}};
}

Json traced_kernel_json(const TracedKernel& kernel) {
  const auto finding = [](const KernelFinding& one) {
    return Json{{"rule", one.rule}, {"title", one.title}, {"at_stake_ns", or_null(one.at_stake_ns)}};
  };
  return {{"label", kernel.label},
          {"stable_name", kernel.stable_name},
          {"launches", kernel.launches},
          {"total_ns", kernel.total_ns},
          {"share", kernel.share},
          {"profiled_in", unless_empty(kernel.profiled_in)},
          {"profiled_device", unless_empty(kernel.profiled_device)},
          {"bottleneck", unless_empty(kernel.bottleneck)},
          {"findings", array_of(kernel.findings, finding)},
          {"ncu_command", unless_empty(kernel.ncu_command)}};
}

Cell cell_of(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  if (value.is_number_integer()) return value.get<std::int64_t>();
  return value.is_number() ? Cell(value.get<double>()) : Cell();
}

void print_csv(Output& out, const std::vector<DeviceTime>& devices) {
  const Json fields = device_json({});
  std::vector<std::string> columns;
  for (const auto& field : fields.items()) columns.push_back(field.key());
  Table table(out, Format::Csv, columns);
  for (const DeviceTime& device : devices) {
    std::vector<Cell> row;
    for (const Json& value : device_json(device)) row.push_back(cell_of(value));
    table.add(row);
  }
  table.finish();
}

}  // namespace

void print_timeline_data(Output& out, const Timeline& result, Format format) {
  if (format == Format::Csv) return print_csv(out, result.devices);
  const Json document = {
      {"run", result.run},
      {"devices", array_of(result.devices, device_json)},
      {"findings", array_of(result.findings, finding_json)},
      {"idle", array_of(result.idle, idle_json)},
      {"gaps",
       array_of(result.gaps, [&](const Gap& gap) { return gap_json(gap, result.devices.at(gap.device)); })},
      {"steps", array_of(result.steps, step_json)},
      {"ranges", array_of(result.ranges, range_json)},
      {"kernels", array_of(result.kernels, traced_kernel_json)},
      {"notes", result.notes}};
  out.print(json_text(document, 2) + '\n');
}

}  // namespace profdb::report
