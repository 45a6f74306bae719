#include "db/kernels/catalog.h"

#include "base/text.h"
#include "db/query/kernel_names.h"

namespace profdb::kernels {

const KernelName* Catalog::kernel(KernelId id) {
  const auto [entry, is_new] = kernels_.try_emplace(id);
  if (is_new) entry->second = db::read_kernel_name(db_, id, selection_.aliases);
  return &entry->second;
}

const KernelName* Catalog::traced_kernel(RunId run, KernelId id) {
  const KernelName*& known = traced_[{run, id}];
  if (known != nullptr) return known;
  KernelName name = *kernel(id);
  db::add_trace_facts(db_, run, id, selection_.communication, name);
  if (name.operator_name == kernel(id)->operator_name && !name.communicates) return known = kernel(id);
  return known = &traced_names_.try_emplace({id, name.operator_name, name.communicates}, name).first->second;
}

const KernelName* Catalog::part(const std::string& name, std::string_view kind, bool communicates) {
  const auto [entry, is_new] = parts_.try_emplace({name, kind, communicates});
  if (is_new) entry->second = gpu::name_part(name, kind, selection_.aliases);
  entry->second.communicates = communicates;
  return &entry->second;
}

const KernelName* Catalog::event(std::int64_t event_name_id) {
  const auto [entry, is_new] = events_.try_emplace(event_name_id);
  if (is_new) {
    auto row =
        db_.query("SELECT namespace, name, kind FROM _event_names WHERE event_name_id = ?", event_name_id);
    if (row.next())
      entry->second = gpu::name_event(row.text(0), row.text(1), row.text(2), selection_.aliases);
  }
  return &entry->second;
}

const KernelName* Catalog::event(std::string_view name, std::string_view kind) {
  const auto [entry, is_new] = timeline_names_.try_emplace({std::string(name), std::string(kind)});
  if (is_new) entry->second = gpu::name_event("", name, kind, selection_.aliases);
  return &entry->second;
}

const Gpu* Catalog::gpu(std::optional<std::int64_t> device_id, std::int64_t sm_count) {
  const Gpu*& known = gpu_of_device_[{device_id, sm_count}];
  if (known == nullptr) {
    auto row = db_.query(
        "SELECT name, compute_capability, sm_count, vendor FROM _devices WHERE device_id = ?", device_id);
    Gpu model = row.next() ? Gpu{row.get<std::string>(0), row.get<std::string>(1), row.integer(2), false,
                                 row.get<std::string>(3)}
                           : Gpu();
    if (model.sm_count == 0) model.sm_count = sm_count;
    known = &*gpus_.insert(model).first;
  }
  return known;
}

const Gpu* Catalog::traced_gpu(std::optional<std::int64_t> device_id) {
  const Gpu* known = gpu(device_id);
  if (!known->name.empty()) return known;
  Gpu unnamed = *known;
  unnamed.is_unnamed = true;
  return &*gpus_.insert(std::move(unnamed)).first;
}

Identity Catalog::identity_in(ReportId report, const KernelName* name) {
  Identity& known = of_report_[report];
  if (known.traits == nullptr) {
    const db::Traits* traits = &*traits_.insert(db::traits_of(db_, report)).first;
    known = {nullptr, traits->is_benchmark ? &*gpus_.insert({.is_unnamed = true}).first : gpu(std::nullopt),
             nvtx_path(std::nullopt), &*texts_.insert(traits->profiler).first, traits};
  }
  known.name = name;
  return known;
}

std::vector<KernelId> Catalog::all_kernels() { return db_.list<KernelId>("SELECT kernel_id FROM _kernels"); }

std::vector<std::int64_t> Catalog::all_events() {
  return db_.list<std::int64_t>("SELECT event_name_id FROM _event_names");
}

const std::string* Catalog::nvtx_path(std::optional<std::int64_t> state_id) {
  const std::string*& known = path_of_state_[state_id];
  if (known == nullptr) known = &*texts_.insert(state_id ? read_nvtx_path(*state_id) : "").first;
  return known;
}

/// Written as a filter would select it: "step/forward", "NCCL@reduce", "epoch,warm".
std::string Catalog::read_nvtx_path(std::int64_t state_id) {
  std::vector<std::string> parts;
  std::pair<std::string, bool> previous;
  for (auto row = db_.query(R"(
           SELECT iif(d.name = '<default domain>', '', d.name || '@'), r.is_push_pop, r.name
           FROM _nvtx_ranges r JOIN _nvtx_domains d USING (nvtx_state_id, domain_idx)
           WHERE r.nvtx_state_id = ?
           ORDER BY 1, 2 DESC, iif(r.is_push_pop, r.depth, r.name))",
                            state_id);
       row.next();) {
    const std::pair current(row.get<std::string>(0), row.get<bool>(1));
    if (parts.empty() || current != previous) {
      parts.push_back(current.first);
    } else {
      parts.back() += current.second ? '/' : ',';
    }
    parts.back() += row.text(2);
    previous = current;
  }
  return join(parts, " ");
}

}  // namespace profdb::kernels
