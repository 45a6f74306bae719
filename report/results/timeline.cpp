#include <algorithm>

#include "report/print.h"
#include "report/results/results.h"

namespace profdb::report {

/// With the device that a Timeline gives by its index.
struct GapOnDevice : Gap {
  DeviceTime on;
};

void describe(Fields& field, const DeviceTime& it) {
  field.of_type("DeviceTime");
  field("device", it.device);
  field("name", nullable(it.name));
  field("label", it.label);
  field("report_id", it.report);
  field("rank", it.rank);
  field("kernels", it.kernels);
  field("kernel_ns", it.kernel_ns);
  field("span_ns", it.span_ns);
  field("busy_ns", it.busy_ns);
  field("idle_ns", it.idle_ns());
  field("idle_share", static_cast<double>(it.idle_ns()) / std::max(static_cast<double>(it.window_ns), 1.0));
  field("compute_ns", it.compute_ns);
  field("communication_ns", it.communication_ns);
  field("copy_ns", it.copy_ns);
  field("overlap_ns", it.overlap_ns);
  field("exposed_communication_ns", it.exposed_communication_ns);
  field("exposed_copy_ns", it.exposed_copy_ns());
  field("exposed_host_copy_ns", it.exposed_host_copy_ns);
  field("exposed_pageable_copy_ns", it.exposed_pageable_copy_ns);
  field("window_ns", it.window_ns);
  field("vendor", nullable(it.vendor));
}

void describe(Fields& field, const RunFinding& it) {
  field.of_type("RunFinding");
  field("rule", it.rule);
  field("title", it.title);
  field("message", it.message);
  field("at_stake_ns", it.at_stake_ns);
  field("share", it.share);
  field("type", it.type);
  field("author", it.author);
}

void describe(Fields& field, const IdleCause& it) {
  field.of_type("IdleCause");
  field("cause", it.cause);
  field("api_call", nullable(it.api_call));
  field("range", nullable(it.range));
  field("gaps", it.gaps);
  field("idle_ns", it.idle_ns);
  field("description", cause_text(it.cause, it.api_call));
}

void describe(Fields& field, const GapOnDevice& it) {
  field.of_type("Gap");
  field("device", it.on.device);
  field("report_id", it.on.report);
  field("start_ns", it.start_ns);
  field("duration_ns", it.duration_ns);
  field("cause", it.cause);
  field("api_call", nullable(it.api_call));
  field("range", nullable(it.range));
  field("next_work", it.next_work);
  field("description", cause_text(it.cause, it.api_call));
}

void describe(Fields& field, const StepTime& it) {
  field.of_type("StepTime");
  field("name", it.name);
  field("report_id", it.report);
  field("rank", it.rank);
  field("pid", it.pid);
  field("count", it.count);
  field("median_wall_ns", it.median_wall_ns);
  field("min_wall_ns", it.min_wall_ns);
  field("max_wall_ns", it.max_wall_ns);
  field("median_gpu_ns", it.median_gpu_ns);
}

void describe(Fields& field, const RangeTime& it) {
  field.of_type("RangeTime");
  field("domain", it.domain);
  field("name", it.name);
  field("count", it.count);
  field("wall_ns", it.wall_ns);
  field("gpu_ns", it.gpu_ns);
  field("launches", it.launches);
}

void describe(Fields& field, const CollectiveTime& it) {
  field.of_type("CollectiveTime");
  field("name", it.name);
  field("process_group", nullable(it.process_group));
  field("group_size", it.group_size);
  field("bytes", it.bytes);
  field("traced_ranks", it.traced_ranks);
  field("count", it.count);
  field("total_ns", it.total_ns);
  field("wait_ns", it.wait_ns);
  field("bytes_per_second", it.bytes_per_second);
  field("bus_bytes_per_second", it.bus_bytes_per_second);
}

void describe(Fields& field, const KernelFinding& it) {
  field.of_type("KernelFinding");
  field("rule", it.rule);
  field("title", it.title);
  field("at_stake_ns", it.at_stake_ns);
}

void describe(Fields& field, const TracedKernel& it) {
  field.of_type("TracedKernel");
  field("label", it.label);
  field("name", it.name);
  field("stable_name", it.stable_name);
  field("launches", it.launches);
  field("total_ns", it.total_ns);
  field("share", it.share);
  field("profiled_in", nullable(it.profiled_in));
  field("profiled_device", nullable(it.profiled_device));
  field("bottleneck", nullable(it.bottleneck));
  field("findings", it.findings);
  field("ncu_command", nullable(it.ncu_command));
  field("action_id", it.action);
}

void describe(Fields& field, const Timeline& it) {
  field.of_type("Timeline");
  field("run", it.run);
  field("devices", it.devices);
  field("findings", it.findings);
  field("idle", it.idle);
  field("gaps",
        each_of(it.gaps, [&](const Gap& gap) { return GapOnDevice{gap, it.devices.at(gap.device)}; }));
  field("steps", it.steps);
  field("ranges", it.ranges);
  field("collectives", it.collectives);
  field("kernels", it.kernels);
  field("notes", it.notes);
}

}  // namespace profdb::report
