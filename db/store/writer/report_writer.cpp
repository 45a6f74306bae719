#include "db/store/writer/report_writer.h"

#include <fmt/format.h>

#include <map>
#include <unordered_map>
#include <utility>

#include "base/text_map.h"
#include "base/time.h"
#include "db/store/metric_index.h"
#include "db/store/writer/metric_writer.h"
#include "db/store/writer/row_batch.h"
#include "db/store/writer/shared_rows.h"
#include "db/store/writer/stored_modules.h"
#include "db/summary/launch_kinds.h"
#include "db/summary/launch_summary.h"
#include "db/timeline/summary.h"
#include "db/timeline/trace_builder.h"
#include "gpu/duration.h"
#include "gpu/secrets.h"

namespace profdb::db {
namespace {

constexpr std::size_t kMostBufferedDiagnostics = 1000;
constexpr std::size_t kMostRememberedApiNames = 10'000;
constexpr std::size_t kMostDescribedSetups = 8192;

/// Nsight Systems adds the CUDA release that introduced a function: "cudaMemcpy_v3020".
std::string_view without_version(std::string_view name) {
  const std::size_t at = name.rfind("_v");
  const bool is_version = at != std::string_view::npos && name.size() >= at + 6 &&
                          name.find_first_not_of("0123456789", at + 2) == std::string_view::npos;
  return is_version ? name.substr(0, at) : name;
}

Param extent(const std::optional<Dim3>& size, std::size_t axis) {
  return size ? Param((*size)[axis]) : Param();
}

/// One kernel's launches on one device.
struct KernelTotal {
  std::size_t first_idx = 0;
  std::int64_t launches = 0;
  std::optional<double> ns;
};

}  // namespace

ReportId create_report(Connection& db, RunId run, const ReportInfo& info) {
  store_traits(db, info.format, info.traits);
  const auto report = insert_row(
      db, R"(
        _reports (run_id, digest, path, format, bytes, time, tool_version, host, command_line,
          clock_control, cache_control, replay_mode, rank, partial, rounded, machine_blob_id, origin_ns))",
      run, info.digest, info.path, info.format, info.bytes,
      unless_empty(info.unix_time ? format_time(*info.unix_time) : ""), unless_empty(info.tool_version),
      unless_empty(info.host), unless_empty(gpu::mask_secrets(info.command_line)),
      unless_empty(info.clock_control), unless_empty(info.cache_control), unless_empty(info.replay_mode),
      info.rank, info.partial, info.rounded, SharedRows(db).blob(info.machine), info.origin_ns);
  for (const auto& [name, value] : info.properties) {
    insert_row(db, "_report_properties (report_id, name, value)", report, name, gpu::mask_secrets(value));
  }
  return ReportId{report};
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
    if (!traits_of(db, report).has_timeline) return;
    timeline_.emplace();
    // A trace only appends rows, and its timeline needs the memory.
    usual_cache_ = db.find<std::int64_t>("PRAGMA cache_size");
    db.execute_script("PRAGMA cache_size = -8192");
  }

  void operator()(const Action& action) {
    add_action_row(action,
                   {.duration_ns = action.duration_ns,
                    .start_ns = action.start_ns,
                    .thread_id = action.thread_id,
                    .api_call_id = action.api_call_id},
                   describe(action, action.duration_ns));
    if (action.modules.empty() && action.properties.empty() && action.rule_results.empty()) return;
    action_rows_.flush();
    const ActionId id = db_.list<ActionId>("SELECT last_insert_rowid()").front();
    for (int position = 0; const std::uint32_t module : action.modules) {
      insert_row(db_, "_action_modules (action_id, position, module_id)", id, position++,
                 module_ids_.at(module));
    }
    for (const auto& [name, value] : action.properties) {
      insert_row(db_, "_action_properties (action_id, name, value)", id, name, value);
    }
    for (const RuleResult& result : action.rule_results) write_rule_result(db_, id, result);
  }

  void operator()(const TracedLaunch& launch) {
    const Action& setup = *launch.setup;
    if (!gpu::is_possible_duration(launch.duration_ns.value_or(-1)))
      return add_action_row(setup, launch, describe(setup, launch.duration_ns));
    if (setups_.size() >= kMostDescribedSetups) setups_.clear();
    const auto [known, is_new] = setups_.try_emplace(&setup);
    if (is_new || known->second.first.expired())
      known->second = {launch.setup, describe(setup, launch.duration_ns)};
    Described& described = known->second.second;
    described.metrics.duration_ns = launch.duration_ns;
    add_action_row(setup, launch, described);
  }

  void operator()(const Module& module) {
    const auto id = insert_row(db_, "_modules (report_id, sm_version, cubin_blob_id, extra_blob_id)", report_,
                               module.sm_version, shared_.blob(module.cubin), shared_.blob(module.extra));
    module_ids_.push_back(id);
    RowBatch functions(db_, "_module_functions (module_id, position, address, symbol_index, name)");
    for (int position = 0; const cubin::Placement& function : module.functions) {
      functions.add({id, position++, function.address, function.symbol_index, function.name});
    }
    functions.flush();
    for (const auto& [path, content] : module.files) {
      insert_row(db_, "_module_files (module_id, path_id, blob_id)", id, shared_.path(path),
                 shared_.blob(content));
    }
  }

  void operator()(const StoredModule& module) {
    action_rows_.flush();
    for (const auto& [kernel, device] : copy_module(db_, module, report_, actions)) {
      add_to_total(kernel, device, std::nullopt);
      ++actions;
    }
  }

  void operator()(const Event& event) {
    const std::int64_t name = shared_.event_name(event.name_space, event.name, event.kind);
    const std::optional<std::int64_t> process = process_id(event.process);
    if (timeline_) timeline_->add(event, process, name);
    event_rows_.add({report_, events++, name, event.start_ns, event.duration_ns, event.value.index(),
                     event.value, process, event.thread_id, event.depth, event.namespace_id, event.frame,
                     unless_empty(event.payload)});
    if (!event.payload.empty()) event_rows_.flush();  // The batch only views it.
  }

  void operator()(const Transfer& it) {
    const std::optional<std::int64_t> process = process_id(it.process);
    if (timeline_) timeline_->add(it, process);
    if (!it.is_memset) ++copies;
    transfer_rows_.add({report_, transfers_++, it.is_memset ? Param() : it.direction,
                        it.is_memset ? Param() : shared_.event_name("CUDA", it.name(), "memcpy"), it.start_ns,
                        it.duration_ns, it.bytes, unless_empty(it.source_memory),
                        unless_empty(it.destination_memory), it.device, it.stream_id, process,
                        it.api_call_id});
  }

  void operator()(const ApiCall& call) {
    const std::string_view name = without_version(call.name);
    if (api_name_ids_.size() >= kMostRememberedApiNames) api_name_ids_.clear();
    std::int64_t& name_id = api_name_ids_[call.name];
    if (name_id == 0) name_id = find_or_insert_row(db_, "_api_names (name)", name);
    const std::optional<std::int64_t> process = process_id(call.process);
    if (timeline_) timeline_->add(call, process, name_id, name);
    call_rows_.add({report_, calls_++, name_id, call.start_ns, call.duration_ns, process, call.thread_id,
                    call.api_call_id});
  }

  void operator()(const VisibleGpu& gpu) {
    const std::optional<std::int64_t> process = process_id(gpu.process);
    if (timeline_) timeline_->add(gpu, process);
    db_.execute("INSERT OR IGNORE INTO _visible_gpus (process_id, device, gpu) VALUES (?, ?, ?)", process,
                gpu.device, gpu.gpu);
  }

  void operator()(const Diagnostic& diagnostic) {
    diagnostics_[{diagnostic.code, diagnostic.message}] += diagnostic.count;
    if (diagnostics_.size() >= kMostBufferedDiagnostics) flush_diagnostics();
  }

  void finish() {
    for (RowBatch* rows : {&action_rows_, &event_rows_, &transfer_rows_, &call_rows_}) rows->flush();
    summary_.finish();
    kinds_.flush();
    if (timeline_) summarize_trace(db_, report_, std::exchange(timeline_, {}).value().finish());
    for (const auto& [key, total] : std::exchange(kernels_, {})) {
      // Several GPUs of one model share a row.
      db_.execute(R"(
          INSERT INTO _report_kernels (report_id, kernel_id, device, family, idx, launches, total_ns)
          SELECT ?1, kernel_id, coalesce(d.name, ''), text_key(stable_name, d.name), ?4, ?5, ?6
          FROM _kernels LEFT JOIN _devices d ON d.device_id = ?3 WHERE kernel_id = ?2
          ON CONFLICT (report_id, kernel_id, device) DO UPDATE SET idx = min(idx, ?4), launches = launches + ?5,
            total_ns = coalesce(total_ns + ?6, total_ns, ?6))",
                  report_, key.first, key.second, total.first_idx, total.launches, total.ns);
    }
    if (usual_cache_) db_.execute_script(fmt::format("PRAGMA cache_size = {}", *usual_cache_));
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
  std::size_t copies = 0;

 private:
  void add_to_total(std::int64_t kernel, std::optional<std::int64_t> device, std::optional<double> ns) {
    KernelTotal& total = kernels_[{kernel, device}];
    if (total.launches++ == 0) total.first_idx = actions;
    if (ns) total.ns = total.ns.value_or(0) + *ns;
  }

  /// The rows that an action has in common with others.
  struct Described {
    MetricWriter::Stored metrics;
    std::int64_t kernel = 0;
    std::optional<std::int64_t> process;
  };

  Described describe(const Action& action, std::optional<double> duration_ns) {
    return {metrics_.write(action, duration_ns), shared_.kernel(action), process_id(action.process)};
  }

  void add_action_row(const Action& action, const TracedLaunch& launch, const Described& described) {
    const auto& [metrics, kernel, process] = described;
    if (metrics.has_bad_duration) {
      (*this)(Diagnostic{"no_duration",
                         "a launch failed or its duration is impossible, so it has none and totals lack it"});
    }
    if (timeline_) {
      timeline_->add(action, launch, {process, kernel, metrics.device_id}, metrics.duration_ns);
      summary_.add(action, launch.start_ns, {actions, kernel, metrics.device_id, process},
                   metrics.duration_ns);
      kinds_.add(actions, kernel,
                 LaunchKind::key_of(metrics.device_id, metrics.value_set_id, metrics.duration_ns),
                 metrics.duration_ns);
    }
    if (const gpu::Collective* it = launch.collective.get()) {
      insert_row(db_, "_collectives (report_id, idx, name, process_group, group_size, bytes)", report_,
                 actions, it->name, unless_empty(it->group), it->group_size, it->bytes);
    }
    add_to_total(kernel, metrics.device_id, metrics.duration_ns);
    action_rows_.add({report_,
                      actions++,
                      action.workload,
                      kernel,
                      metrics.duration_ns,
                      launch.start_ns,
                      extent(action.grid, 0),
                      extent(action.grid, 1),
                      extent(action.grid, 2),
                      extent(action.block, 0),
                      extent(action.block, 1),
                      extent(action.block, 2),
                      metrics.device_id,
                      process,
                      launch.thread_id,
                      action.context_id,
                      action.stream_id,
                      launch.api_call_id,
                      action.unix_time,
                      action.clock_locked,
                      action.code_hash,
                      metrics.value_set_id,
                      metrics.shared_set_id,
                      launch.nvtx   ? shared_.nvtx_state(*launch.nvtx)
                      : action.nvtx ? shared_.nvtx_state(*action.nvtx)
                                    : Param(),
                      action.sections.empty() ? Param() : shared_.section_set(action.sections),
                      action.source_map ? shared_.source_map(*action.source_map) : Param(),
                      action.call_stack.empty() ? Param() : shared_.call_stack(action.call_stack),
                      shared_.blob(action.extra),
                      action.debug_build});
  }

  std::optional<std::int64_t> process_id(const std::optional<Process>& process) {
    if (!process) return std::nullopt;
    std::int64_t& id = process_ids_[*process];
    if (id == 0) {
      id = find_or_insert_row(db_, "_processes (report_id, pid, host, name)", report_, process->pid,
                              process->host, process->name);
    }
    return id;
  }

  Connection& db_;
  ReportId report_;
  SharedRows shared_;
  MetricNames own_names_;
  MetricWriter metrics_;
  RowBatch action_rows_{db_, R"(
      _actions (report_id, idx, workload, kernel_id, duration_ns, start_ns, grid_x, grid_y, grid_z,
        block_x, block_y, block_z, device_id, process_id, thread_id, context_id, stream_id, api_call_id,
        unix_time, clock_locked, code_hash, value_set_id, shared_set_id, nvtx_state_id, section_set_id,
        source_map_id, call_stack_id, extra_blob_id, debug_build))"};
  RowBatch event_rows_{db_, R"(
      _events (report_id, idx, event_name_id, start_ns, duration_ns, value_type, value, process_id,
        thread_id, depth, namespace_id, frame, payload))"};
  RowBatch transfer_rows_{db_, R"(
      _transfers (report_id, idx, direction, event_name_id, start_ns, duration_ns, bytes, source_memory,
        destination_memory, device, stream_id, process_id, api_call_id))"};
  RowBatch call_rows_{db_, R"(
      _api_calls (report_id, idx, api_name_id, start_ns, duration_ns, process_id, thread_id, api_call_id))"};
  // Only traces have these, and a trace is written in one transaction.
  std::int64_t transfers_ = 0;
  std::int64_t calls_ = 0;
  std::optional<std::int64_t> usual_cache_;
  std::optional<timeline::TraceBuilder> timeline_;
  LaunchSummaryWriter summary_{db_, report_};
  LaunchKindWriter kinds_{db_, report_};
  /// The reader decides how long a setup lives, and a later one can get its address.
  std::unordered_map<const Action*, std::pair<std::weak_ptr<const Action>, Described>> setups_;
  std::vector<std::int64_t> module_ids_;
  std::map<std::pair<std::int64_t, std::optional<std::int64_t>>, KernelTotal>
      kernels_;  ///< By kernel and device.
  std::map<Process, std::int64_t> process_ids_;
  TextMap<std::int64_t> api_name_ids_;
  std::map<std::pair<std::string, std::string>, std::int64_t> diagnostics_;
};

ReportWriter::ReportWriter(Connection& db, ReportId report, MetricNames* names)
    : impl_(std::make_unique<Impl>(db, report, names)) {}
ReportWriter::~ReportWriter() = default;

void ReportWriter::add(const Record& record) { std::visit(*impl_, record); }
void ReportWriter::finish() { impl_->finish(); }
std::size_t ReportWriter::action_count() const { return impl_->actions; }
std::size_t ReportWriter::event_count() const { return impl_->events + impl_->copies; }

}  // namespace profdb::db
