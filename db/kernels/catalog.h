#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>

#include "db/kernels/identity.h"
#include "db/store/connection.h"

namespace profdb::kernels {

/// Reads each name, GPU and NVTX path once, and owns what identities point to.
class Catalog {
 public:
  Catalog(db::Connection& db, const Selection& selection) : db_(db), selection_(selection) {}

  const KernelName* kernel(KernelId id);
  /// With what the run's traces say of it.
  const KernelName* traced_kernel(RunId run, KernelId id);
  /// An operator or a module.
  const KernelName* part(const std::string& name, std::string_view kind, bool communicates);
  const KernelName* event(std::int64_t event_name_id);
  /// For what the timeline measures, which has no row among the events.
  const KernelName* event(std::string_view name, std::string_view kind);
  /// `sm_count` stands in where the device has none, as in printed output.
  const Gpu* gpu(std::optional<std::int64_t> device_id, std::int64_t sm_count = 0);
  const Gpu* traced_gpu(std::optional<std::int64_t> device_id);
  const std::string& keep(std::string text) { return *texts_.insert(std::move(text)).first; }
  /// With its profiler and traits, and as yet no GPU and no NVTX path.
  Identity identity_in(ReportId report, const KernelName* name = nullptr);

  /// The ids of all kernels and event names.
  std::vector<KernelId> all_kernels();
  std::vector<std::int64_t> all_events();
  const std::string* nvtx_path(std::optional<std::int64_t> state_id);

 private:
  std::string read_nvtx_path(std::int64_t state_id);

  db::Connection& db_;
  const Selection& selection_;
  std::unordered_map<KernelId, KernelName> kernels_;
  std::map<std::pair<RunId, KernelId>, const KernelName*> traced_;
  std::map<std::tuple<KernelId, std::string, bool>, KernelName> traced_names_;
  std::map<std::tuple<std::string, std::string_view, bool>, KernelName> parts_;
  std::unordered_map<std::int64_t, KernelName> events_;
  std::map<std::pair<std::string, std::string>, KernelName> timeline_names_;
  std::set<Gpu> gpus_;
  std::map<std::pair<std::optional<std::int64_t>, std::int64_t>, const Gpu*> gpu_of_device_;
  std::set<std::string> texts_;
  std::set<db::Traits> traits_;
  std::map<ReportId, Identity> of_report_;
  std::map<std::optional<std::int64_t>, const std::string*> path_of_state_;
};

}  // namespace profdb::kernels
