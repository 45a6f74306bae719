#include "db/timeline/stored_trace.h"

#include "db/timeline/trace_builder.h"

namespace profdb::db {
namespace {

using timeline::TraceBuilder;

void read_work(Connection& db, ReportId report, TraceBuilder& builder) {
  using Number = TraceBuilder::Id;
  for (Rows row = db.query(R"(
           SELECT workload, k.name, k.demangled_name, d.ordinal, api_call_id, start_ns, process_id, kernel_id, device_id,
             duration_ns
           FROM _actions a CROSS JOIN _kernels k USING (kernel_id) LEFT JOIN _devices d USING (device_id)
           WHERE a.report_id = ?)",
                           report);
       row.next();) {
    const Action action{.workload = row.get<Workload>(0),
                        .name = row.get<std::string>(1),
                        .demangled_name = row.get<std::string>(2),
                        .device = std::make_shared<Device>(Device{.ordinal = row.integer(3)})};
    builder.add(action, {.start_ns = row.get<Number>(5), .api_call_id = row.get<Number>(4)},
                {row.get<Number>(6), row.integer(7), row.get<Number>(8)}, row.get<std::optional<double>>(9));
  }
  for (Rows row = db.query(R"(
           SELECT direction, start_ns, duration_ns, source_memory, destination_memory, device, api_call_id, process_id
           FROM _transfers WHERE report_id = ?)",
                           report);
       row.next();) {
    const Transfer copy{.is_memset = row.is_null(0),
                        .direction = row.text(0),
                        .start_ns = row.get<Number>(1),
                        .duration_ns = row.get<Number>(2),
                        .source_memory = row.text(3),
                        .destination_memory = row.text(4),
                        .device = row.integer(5),
                        .api_call_id = row.get<Number>(6)};
    builder.add(copy, row.get<Number>(7));
  }
  for (Rows row = db.query("SELECT device, gpu, process_id FROM _processes JOIN _visible_gpus USING "
                           "(process_id) WHERE report_id = ?",
                           report);
       row.next();) {
    builder.add(VisibleGpu{.device = row.integer(0), .gpu = row.integer(1)}, row.integer(2));
  }
}

void read_host(Connection& db, ReportId report, TraceBuilder& builder) {
  using Number = TraceBuilder::Id;
  for (Rows row = db.query(R"(
           SELECT start_ns, duration_ns, thread_id, api_call_id, process_id, api_name_id, name
           FROM _api_calls CROSS JOIN _api_names USING (api_name_id) WHERE report_id = ?)",
                           report);
       row.next();) {
    const ApiCall call{.start_ns = row.integer(0),
                       .duration_ns = row.get<Number>(1),
                       .thread_id = row.get<Number>(2),
                       .api_call_id = row.get<Number>(3)};
    builder.add(call, row.get<Number>(4), row.integer(5), row.text(6));
  }
  gpu::OperatorTable operators;
  for (Rows row = db.query(R"(
           SELECT namespace, name, kind, start_ns, duration_ns, thread_id, process_id, event_name_id, namespace_id
           FROM _events CROSS JOIN _event_names USING (event_name_id) WHERE report_id = ?)",
                           report);
       row.next();) {
    Event event{.name_space = row.get<std::string>(0),
                .name = row.get<std::string>(1),
                .kind = row.text(2),
                .start_ns = row.get<Number>(3),
                .duration_ns = row.get<Number>(4),
                .thread_id = row.get<Number>(5)};
    if (row.integer(8) == kOperatorCategory) event.op = operators.find(event.name);
    builder.add(event, row.get<Number>(6), row.integer(7));
  }
}

}  // namespace

timeline::Trace read_trace(Connection& db, ReportId report, std::set<std::int64_t> communicating) {
  TraceBuilder builder(std::move(communicating));
  read_work(db, report, builder);
  read_host(db, report, builder);
  return std::move(builder).finish();
}

}  // namespace profdb::db
