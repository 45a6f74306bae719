#include "db/timeline/summary.h"

#include <algorithm>
#include <span>
#include <string>
#include <string_view>

#include "db/store/writer/row_batch.h"
#include "db/timeline/gaps.h"
#include "db/timeline/gpu_time.h"
#include "db/timeline/range_times.h"
#include "db/timeline/trace_builder.h"

namespace profdb::db {
namespace {

using timeline::Index;
using timeline::kNone;
using timeline::Trace;
using timeline::Work;

void write_gpu_time(Connection& db, ReportId report, const Trace& trace, std::span<const Work> work) {
  const timeline::GpuTime time = timeline::split_gpu_time(work);
  const auto name = trace.gpu_names.find(work.front().device);
  insert_row(db, R"(
        _gpu_times (report_id, device, gpu_name, kernels, kernel_ns, start_ns, span_ns, busy_ns, compute_ns,
          communication_ns, copy_ns, overlap_ns, exposed_communication_ns, exposed_host_copy_ns,
          exposed_pageable_copy_ns))",
             report, work.front().device, name != trace.gpu_names.end() ? Param(name->second) : Param(),
             time.kernels, time.kernel_ns, time.span.start, time.span.length(), time.busy_ns, time.compute_ns,
             time.communication_ns, time.copy_ns, time.overlap_ns, time.exposed_communication_ns,
             time.exposed_host_copy_ns, time.exposed_pageable_copy_ns);
}

void write_gaps(Connection& db, ReportId report, const Trace& trace, std::span<const Work> work) {
  const auto text = [&](Index index) { return index == kNone ? std::string_view("") : trace.texts[index]; };
  const timeline::Device device = work.front().device;
  const timeline::IdleTime idle = timeline::explain_gaps(trace, work);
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
               text(gap.next->name));
  }
}

void write_ranges(Connection& db, ReportId report, const Trace& trace) {
  const timeline::RangeTimes times = timeline::time_ranges(trace);
  for (std::size_t index = 0; const timeline::RangeTime& time : times.by_name) {
    const timeline::RangeName& name = trace.range_names[index++];
    insert_row(db, "_range_times (report_id, namespace, range_name, count, wall_ns, gpu_ns, launches)",
               report, name.name_space, name.folded, time.count, time.wall_ns, time.gpu_ns, time.launches);
  }
  for (std::size_t position = 0; const timeline::Step& step : times.steps) {
    insert_row(db, "_steps (report_id, position, step_name, process_id, start_ns, wall_ns, gpu_ns, launches)",
               report, position++, trace.range_names[times.step_name].folded,
               trace.threads[step.thread].process_id, step.start_ns, step.time.wall_ns, step.time.gpu_ns,
               step.time.launches);
  }
}

/// Format 1 kept no CUDA calls, and not the kind of a copy's memory.
Trace read_format_1(Connection& db, ReportId report) {
  using MaybeId = timeline::TraceBuilder::Id;
  timeline::TraceBuilder builder;
  for (Rows row = db.query(R"(
           SELECT d.name, d.ordinal, k.name, k.demangled_name, a.start_ns, a.process_id, kernel_id, a.duration_ns
           FROM _actions a CROSS JOIN _kernels k USING (kernel_id) LEFT JOIN _devices d USING (device_id)
           WHERE a.report_id = ?)",
                           report);
       row.next();) {
    const Action action{.name = row.get<std::string>(2),
                        .demangled_name = row.get<std::string>(3),
                        .device = std::make_shared<Device>(
                            Device{.name = row.get<std::string>(0), .ordinal = row.integer(1)}),
                        .start_ns = row.get<MaybeId>(4)};
    builder.add(action, row.get<MaybeId>(5), row.integer(6), row.get<std::optional<double>>(7));
  }
  for (Rows row = db.query(
           "SELECT direction, start_ns, duration_ns, device, process_id FROM _transfers WHERE report_id = ?",
           report);
       row.next();) {
    const Transfer copy{.direction = row.text(0),
                        .start_ns = row.get<MaybeId>(1),
                        .duration_ns = row.get<MaybeId>(2),
                        .device = row.integer(3)};
    builder.add(copy, row.get<MaybeId>(4));
  }
  for (Rows row = db.query(R"(
           SELECT namespace, name, kind, start_ns, duration_ns, thread_id, process_id, event_name_id
           FROM _events CROSS JOIN _event_names USING (event_name_id) WHERE report_id = ?)",
                           report);
       row.next();) {
    const Event event{.name_space = row.get<std::string>(0),
                      .name = row.get<std::string>(1),
                      .kind = row.text(2),
                      .start_ns = row.get<MaybeId>(3),
                      .duration_ns = row.get<MaybeId>(4),
                      .thread_id = row.get<MaybeId>(5)};
    builder.add(event, row.get<MaybeId>(6), row.integer(7));
  }
  return std::move(builder).finish();
}

}  // namespace

void summarize_trace(Connection& db, ReportId report, const Trace& trace) {
  for (std::span<const Work> rest = trace.work; !rest.empty();) {
    const std::span<const Work> work(rest.begin(),
                                     std::ranges::upper_bound(rest, rest.front().device, {}, &Work::device));
    write_gpu_time(db, report, trace, work);
    write_gaps(db, report, trace, work);
    rest = rest.subspan(work.size());
  }
  write_ranges(db, report, trace);
}

void summarize_all_traces(Connection& db) {
  for (const ReportId report :
       db.list<ReportId>("SELECT report_id FROM _reports WHERE format = 'nsys-sqlite'"))
    summarize_trace(db, report, read_format_1(db, report));
}

}  // namespace profdb::db
