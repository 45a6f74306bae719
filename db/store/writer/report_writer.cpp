#include "db/store/writer/report_writer.h"

#include <map>
#include <utility>

#include "base/time.h"
#include "db/store/metric_index.h"
#include "db/store/writer/metric_writer.h"
#include "db/store/writer/report_kernels.h"
#include "db/store/writer/row_batch.h"
#include "db/store/writer/shared_rows.h"
#include "db/store/writer/trace_writer.h"
#include "db/summary/launch_summary.h"
#include "gpu/secrets.h"

namespace profdb::db {
namespace {

constexpr std::size_t kMostBufferedDiagnostics = 1000;

Param extent(const std::optional<Dim3>& size, std::size_t axis) {
  return size ? Param((*size)[axis]) : Param();
}

}  // namespace

ReportId create_report(Connection& db, RunId run, const ReportInfo& info) {
  store_traits(db, info.format, info.traits);
  const auto report = db.insert<ReportId>(
      R"(
      INSERT INTO _reports (run_id, digest, path, format, bytes, time, tool_version, host, command_line,
                            clock_control, cache_control, replay_mode, rank, partial, rounded, machine_blob_id)
      VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?))",
      run, info.digest, info.path, info.format, info.bytes,
      unless_empty(info.unix_time ? format_time(*info.unix_time) : ""), unless_empty(info.tool_version),
      unless_empty(info.host), unless_empty(gpu::mask_secrets(info.command_line)),
      unless_empty(info.clock_control), unless_empty(info.cache_control), unless_empty(info.replay_mode),
      info.rank, info.partial, info.rounded, SharedRows(db).blob(info.machine));
  for (const auto& [name, value] : info.properties) {
    db.execute("INSERT INTO _report_properties (report_id, name, value) VALUES (?, ?, ?)", report, name,
               gpu::mask_secrets(value));
  }
  return report;
}

class ReportWriter::Impl {
 public:
  Impl(Connection& db, ReportId report, MetricNames* lent_names)
      : actions(db.find<std::size_t>("SELECT max(idx) + 1 FROM _actions WHERE report_id = ?", report)
                    .value_or(0)),
        events(
            db.find<std::size_t>("SELECT max(idx) + 1 FROM _events WHERE report_id = ?", report).value_or(0)),
        db_(db),
        report_(report),
        shared_(db),
        own_names_(db),
        metrics_(db, shared_, lent_names != nullptr ? *lent_names : own_names_) {
    if (lent_names != nullptr) lent_names->revalidate();
  }

  void operator()(const Action& action) {
    add_action_row(action);
    if (action.modules.empty() && action.properties.empty() && action.rule_results.empty()) return;
    action_rows_.flush();
    const ActionId id = db_.list<ActionId>("SELECT last_insert_rowid()").front();
    for (int position = 0; const std::uint32_t module : action.modules) {
      db_.execute("INSERT INTO _action_modules (action_id, position, module_id) VALUES (?, ?, ?)", id,
                  position++, module_ids_.at(module));
    }
    for (const auto& [name, value] : action.properties) {
      db_.execute("INSERT INTO _action_properties (action_id, name, value) VALUES (?, ?, ?)", id, name,
                  value);
    }
    for (const RuleResult& result : action.rule_results) write_rule_result(db_, id, result);
  }

  void operator()(const Module& module) {
    const auto id = db_.insert(
        "INSERT INTO _modules (report_id, sm_version, cubin_blob_id, extra_blob_id) VALUES (?, ?, ?, ?)",
        report_, module.sm_version, shared_.blob(module.cubin), shared_.blob(module.extra));
    module_ids_.push_back(id);
    RowBatch functions(db_, "_module_functions (module_id, position, address, symbol_index, name)");
    for (int position = 0; const ModuleFunction& function : module.functions) {
      functions.add({id, position++, function.address, function.symbol_index, function.name});
    }
    functions.flush();
    for (const auto& [path, content] : module.files) {
      db_.execute("INSERT INTO _module_files (module_id, path_id, blob_id) VALUES (?, ?, ?)", id,
                  shared_.path(path), shared_.blob(content));
    }
  }

  void operator()(const Event& event) {
    const std::int64_t name = shared_.event_name(event);
    const std::optional<std::int64_t> process = process_id(event.process);
    trace_.note(event, name, process);
    event_rows_.add({report_, events++, name, event.start_ns, event.duration_ns, event.value.index(),
                     event.value, process, event.thread_id, event.depth, event.namespace_id, event.frame,
                     unless_empty(event.payload)});
    if (!event.payload.empty()) event_rows_.flush();  // The batch only views it.
  }

  void operator()(const Transfer& transfer) {
    trace_.add(transfer, process_id(transfer.process));
    if (!transfer.is_memset) (*this)(as_event(transfer));
  }
  void operator()(const ApiCall& call) { trace_.add(call, process_id(call.process)); }
  void operator()(const VisibleGpu& gpu) { trace_.add(gpu, process_id(gpu.process)); }

  void operator()(const Diagnostic& diagnostic) {
    diagnostics_[{diagnostic.code, diagnostic.message}] += diagnostic.count;
    if (diagnostics_.size() >= kMostBufferedDiagnostics) flush_diagnostics();
  }

  void finish() {
    action_rows_.flush();
    event_rows_.flush();
    trace_.finish();
    summary_.finish();
    std::exchange(kernels_, {}).write(db_, report_);
    if (actions > 0) index_report(db_, report_);
    flush_diagnostics();
  }

  void flush_diagnostics() {
    for (const auto& [what, count] : diagnostics_) {
      db_.execute(R"(
          INSERT INTO _diagnostics (report_id, code, message, count) VALUES (?, ?, ?, ?)
          ON CONFLICT (report_id, code, message) DO UPDATE SET count = count + excluded.count)",
                  report_, what.first, what.second, count);
    }
    diagnostics_.clear();
  }

  std::size_t actions;
  std::size_t events;

 private:
  void add_action_row(const Action& action) {
    const MetricWriter::Stored metrics = metrics_.write(action, trace_.is_trace());
    if (metrics.has_bad_duration) {
      (*this)(Diagnostic{"no_duration",
                         "a launch failed or its duration is impossible, so it has none and totals lack it"});
    }
    const std::int64_t kernel = shared_.kernel(action);
    const std::optional<std::int64_t> process = process_id(action.process);
    trace_.note(action, kernel, metrics.duration_ns, metrics.device_id, process);
    summary_.add(action, {actions, kernel, metrics.device_id, process}, metrics.duration_ns);
    kernels_.add(kernel, metrics.device_id, metrics.duration_ns);
    action_rows_.add({report_,
                      actions++,
                      action.workload,
                      kernel,
                      metrics.duration_ns,
                      action.start_ns,
                      extent(action.grid, 0),
                      extent(action.grid, 1),
                      extent(action.grid, 2),
                      extent(action.block, 0),
                      extent(action.block, 1),
                      extent(action.block, 2),
                      metrics.device_id,
                      process,
                      action.thread_id,
                      action.context_id,
                      action.stream_id,
                      action.api_call_id,
                      action.unix_time,
                      action.clock_locked,
                      action.code_hash,
                      metrics.value_set_id,
                      metrics.shared_set_id,
                      action.nvtx ? shared_.nvtx_state(*action.nvtx) : Param(),
                      action.sections.empty() ? Param() : shared_.section_set(action.sections),
                      action.source_map ? shared_.source_map(*action.source_map) : Param(),
                      action.call_stack.empty() ? Param() : shared_.call_stack(action.call_stack),
                      shared_.blob(action.extra),
                      action.debug_build});
  }

  std::optional<std::int64_t> process_id(const std::optional<Process>& process) {
    if (!process) return std::nullopt;
    std::optional<std::int64_t>& id = process_ids_[*process];
    if (!id) {
      id = db_.find<std::int64_t>(
          "SELECT process_id FROM _processes WHERE (report_id, pid, host, name) = (?, ?, ?, ?)", report_,
          process->pid, process->host, process->name);
    }
    if (!id) {
      id = db_.insert("INSERT INTO _processes (report_id, pid, host, name) VALUES (?, ?, ?, ?)", report_,
                      process->pid, process->host, process->name);
    }
    return id;
  }

  Connection& db_;
  ReportId report_;
  SharedRows shared_;
  MetricNames own_names_;
  MetricWriter metrics_;
  KernelSummary kernels_;
  RowBatch action_rows_{db_, R"(
      _actions (report_id, idx, workload, kernel_id, duration_ns, start_ns, grid_x, grid_y, grid_z,
        block_x, block_y, block_z, device_id, process_id, thread_id, context_id, stream_id, api_call_id,
        unix_time, clock_locked, code_hash, value_set_id, shared_set_id, nvtx_state_id, section_set_id,
        source_map_id, call_stack_id, extra_blob_id, debug_build))"};
  RowBatch event_rows_{db_, R"(
      _events (report_id, idx, event_name_id, start_ns, duration_ns, value_type, value, process_id,
        thread_id, depth, namespace_id, frame, payload))"};
  TraceWriter trace_{db_, report_};
  LaunchSummaryWriter summary_{db_, report_};
  std::vector<std::int64_t> module_ids_;
  std::map<Process, std::optional<std::int64_t>> process_ids_;
  std::map<std::pair<std::string, std::string>, std::int64_t> diagnostics_;
};

ReportWriter::ReportWriter(Connection& db, ReportId report, MetricNames* names)
    : impl_(std::make_unique<Impl>(db, report, names)) {}
ReportWriter::~ReportWriter() = default;

void ReportWriter::add(const Record& record) { std::visit(*impl_, record); }
void ReportWriter::finish() { impl_->finish(); }
std::size_t ReportWriter::action_count() const { return impl_->actions; }
std::size_t ReportWriter::event_count() const { return impl_->events; }

}  // namespace profdb::db
