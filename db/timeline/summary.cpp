#include "db/timeline/summary.h"

#include <fmt/format.h>
#include <algorithm>
#include <span>
#include <string>
#include <string_view>

#include "db/store/writer/row_batch.h"
#include "db/timeline/gaps.h"
#include "db/timeline/gpu_time.h"
#include "db/timeline/operator_summary.h"
#include "db/timeline/range_times.h"
#include "db/timeline/stored_trace.h"

namespace profdb::db {
namespace {

using timeline::Index;
using timeline::kNone;
using timeline::Trace;
using timeline::Work;

void write_gpu_time(Connection& db, ReportId report, const Trace& trace, timeline::Device device,
                    const timeline::GpuTime& time, std::int64_t window_ns) {
  const auto known = trace.device_ids.find(device);
  const Param id = known != trace.device_ids.end() ? Param(known->second) : Param();
  insert_row(db, R"(
      _gpu_times (report_id, device, device_id, gpu_name, kernels, kernel_ns, start_ns, span_ns, window_ns, busy_ns,
        compute_ns, communication_ns, copy_ns, overlap_ns, exposed_communication_ns, exposed_host_copy_ns,
        exposed_pageable_copy_ns))",
             report, device, id,
             db.find<std::string>("SELECT name FROM _devices WHERE device_id = ? AND name <> ''", id),
             time.kernels, time.kernel_ns, time.span.start, time.span.length(), window_ns, time.busy_ns,
             time.compute_ns, time.communication_ns, time.copy_ns, time.overlap_ns,
             time.exposed_communication_ns, time.exposed_host_copy_ns, time.exposed_pageable_copy_ns);
}

void write_gaps(Connection& db, ReportId report, const Trace& trace, timeline::Device device,
                const timeline::IdleTime& idle) {
  const auto text = [&](Index index) { return index == kNone ? std::string_view("") : trace.texts[index]; };
  for (const auto& [cause, total] : idle.by_cause) {
    // Two domains can have ranges of one name.
    db.execute(R"(
        INSERT INTO _idle_times (report_id, device, cause, api_call, range_name, gaps, idle_ns)
        VALUES (?, ?, ?, ?, ?, ?, ?)
        ON CONFLICT DO UPDATE SET gaps = gaps + excluded.gaps, idle_ns = idle_ns + excluded.idle_ns)",
               report, device, cause.kind, text(cause.function),
               cause.range_name == kNone ? Param("") : Param(trace.range_names[cause.range_name].folded),
               total.gaps, total.idle_ns);
  }
  for (const timeline::Gap& gap : idle.longest) {
    db.execute(R"(
        INSERT INTO _gaps (report_id, device, start_ns, duration_ns, cause, api_call, range_name, next_work)
        VALUES (?, ?, ?, ?, ?, ?, (SELECT name FROM _event_names WHERE event_name_id = ?), ?))",
               report, device, gap.time.start, gap.time.length(), gap.cause.kind,
               unless_empty(text(gap.cause.function)),
               gap.range != nullptr ? Param(trace.spellings[gap.range->spelling].event_name_id) : Param(),
               gap.next_work == kNone ? std::string_view("") : trace.work_names[gap.next_work].text);
  }
}

void write_ranges(Connection& db, ReportId report, const Trace& trace, const timeline::RangeTimes& times) {
  for (std::size_t index = 0; const timeline::RangeTime& time : times.by_name) {
    const timeline::RangeName& name = trace.range_names[index++];
    insert_row(db, "_range_times (report_id, namespace, range_name, count, wall_ns, gpu_ns, launches)",
               report, name.name_space, name.folded, time.count, time.wall_ns, time.gpu_ns, time.launches);
  }
  for (std::size_t position = 0; const timeline::Step& step : times.steps) {
    insert_row(
        db,
        "_steps (report_id, position, step_name, process_id, start_ns, wall_ns, host_ns, gpu_ns, launches)",
        report, position++, trace.range_names[step.name].folded, trace.threads[step.thread].process_id,
        step.host.start, step.whole.length(), step.host.length(), step.time.gpu_ns, step.time.launches);
  }
}

}  // namespace

void summarize_trace(Connection& db, ReportId report, const Trace& trace) {
  const timeline::RangeTimes ranges = timeline::time_ranges(trace);
  write_ranges(db, report, trace, ranges);
  for (const std::span<const Work> work : trace.by_device()) {
    const timeline::GpuTime time = timeline::split_gpu_time(work);
    const timeline::Interval window = timeline::window_of(trace, work, time.span, ranges.steps);
    const timeline::IdleTime idle = timeline::explain_gaps(trace, work, window);
    write_gpu_time(db, report, trace, work.front().device, time, window.length() - idle.lost_ns);
    write_gaps(db, report, trace, work.front().device, idle);
  }
  summarize_operators(db, report, trace);
  for (const auto& [code, message] : trace.warnings)
    insert_row(db, "_diagnostics (report_id, code, message, count)", report, code, message, 1);
}

void summarize_all_traces(Connection& db) {
  for (const ReportId report :
       db.list<ReportId>("SELECT report_id FROM _reports JOIN _formats USING (format) WHERE has_timeline")) {
    const Trace trace = read_trace(db, report);
    // Format 2 knew which processes had different GPUs under one number, but did not store it.
    const auto stored =
        db.list<timeline::Device>("SELECT device FROM _gpu_times WHERE report_id = ? ORDER BY 1", report);
    const auto device_of = [](std::span<const Work> work) { return work.front().device; };
    if (!stored.empty() && !std::ranges::equal(stored, trace.by_device(), {}, {}, device_of)) continue;
    for (const char* table : {"_gpu_times", "_idle_times", "_gaps", "_range_times", "_steps"})
      db.execute(fmt::format("DELETE FROM {} WHERE report_id = ?", table), report);
    summarize_trace(db, report, trace);
  }
}

}  // namespace profdb::db
