#include "ingest/nsys/launch_table.h"

#include <fmt/format.h>

#include <limits>
#include <map>
#include <memory>
#include <set>
#include <utility>

#include "base/memory.h"
#include "ingest/nsys/events.h"

namespace profdb::ingest::nsys {
namespace {

using Setup = LaunchTable::Setup;

constexpr std::size_t kMostKeptSetups = 4096;
/// The writer collects the launches as fast as the table loses them.
constexpr std::size_t kLaunchesBetweenReleases = 1 << 17;

std::optional<db::Dim3> shape_at(const Setup& setup, int first) {
  if (!setup[first]) return std::nullopt;
  const auto extent = [&](int axis) { return static_cast<std::uint64_t>(setup.values[first + axis]); };
  return db::Dim3{extent(0), extent(1), extent(2)};
}

/// Old exports name the process only in the launching call.
std::optional<std::int64_t> process_of(const LaunchTable::Launch& launch) {
  const std::optional<std::int64_t> process = (*launch.setup)[Setup::kProcess];
  return process || !launch.has_call ? process : launch.thread;
}

/// Makes actions of an export's launches, which it takes in the order of their calls.
class KernelActions {
 public:
  KernelActions(ExportFile& file, const Lookups& lookups) : file_(file), lookups_(lookups) {}

  /// All but its NVTX state.
  db::TracedLaunch record_of(const LaunchTable::Launch& launch) {
    if (described_.size() >= kMostKeptSetups) described_.clear();
    std::shared_ptr<const db::Action>& setup = described_[{launch.setup, process_of(launch)}];
    if (!setup) setup = std::make_shared<const db::Action>(describe(*launch.setup, process_of(launch)));

    db::TracedLaunch record{setup};
    if (launch.has_correlation) record.api_call_id = launch.correlation;
    if (launch.has_start) record.start_ns = launch.start_ns;
    if (launch.has_call) record.thread_id = GlobalId{launch.thread}.thread_id();
    if (launch.has_duration) record.duration_ns = static_cast<double>(launch.duration_ns);
    return record;
  }

  /// Only for the first launch of each process on each device.
  std::optional<db::VisibleGpu> new_gpu(const LaunchTable::Launch& launch) {
    const GlobalId process{process_of(launch).value_or(0)};
    const std::int64_t device = launch.setup->values[Setup::kDevice];
    if (!seen_devices_.insert({process.process(), device}).second) return std::nullopt;
    return lookups_.visible_gpu(process, device);
  }

 private:
  std::string string_at(std::optional<std::int64_t> id) const {
    return file_.db().find<std::string>("SELECT value FROM temp.strings WHERE id = ?", id).value_or("");
  }

  /// A graph's id depends on how many graphs and nodes were made before it, so it changes between builds. The
  /// order of the graphs' first launches seldom does.
  std::string graph_name(GlobalId process, std::int64_t graph) {
    auto& numbers = graph_numbers_[process.process()];
    return fmt::format("graph {}", numbers.try_emplace(graph, numbers.size() + 1).first->second);
  }

  db::Action describe(const Setup& setup, std::optional<std::int64_t> process) {
    const GlobalId id{process.value_or(0)};
    const std::optional<std::int64_t> graph = setup[Setup::kGraph];
    db::Action action{.workload = graph ? db::Workload::Graph : db::Workload::Kernel,
                      .name = graph ? graph_name(id, *graph) : string_at(setup[Setup::kName]),
                      .demangled_name = string_at(setup[Setup::kDemangledName]),
                      .mangled_name = string_at(setup[Setup::kMangledName]),
                      .grid = shape_at(setup, Setup::kGrid),
                      .block = shape_at(setup, Setup::kBlock),
                      .resources = {.registers = setup[Setup::kRegisters],
                                    .static_shared_bytes = setup[Setup::kStaticSharedMemory],
                                    .dynamic_shared_bytes = setup[Setup::kDynamicSharedMemory],
                                    .shared_config_bytes = setup[Setup::kSharedMemoryConfig]},
                      .context_id = setup[Setup::kContext],
                      .stream_id = setup[Setup::kStream]};
    if (action.name.empty()) action.name = "<unnamed>";
    if (process) action.process = lookups_.process(id);
    if (setup.values[Setup::kCluster] != 0) action.resources.cluster = shape_at(setup, Setup::kCluster);
    if (const auto ordinal = setup[Setup::kDevice]) {
      std::shared_ptr<const db::Device>& device = devices_[{id.process(), *ordinal}];
      if (!device) device = std::make_shared<const db::Device>(lookups_.device(id, *ordinal));
      action.device = device;
    }
    return action;
  }

  ExportFile& file_;
  const Lookups& lookups_;
  /// What the launches with one setup in one process have in common.
  std::map<std::pair<const LaunchTable::Setup*, std::optional<std::int64_t>>,
           std::shared_ptr<const db::Action>>
      described_;
  std::map<std::int64_t, std::map<std::int64_t, std::size_t>> graph_numbers_;  ///< By process, then by id.
  std::map<std::pair<std::int64_t, std::int64_t>, std::shared_ptr<const db::Device>> devices_;
  std::set<std::pair<std::int64_t, std::int64_t>> seen_devices_;
};

}  // namespace

/// Two sorted streams, merged: of the ranges, only the open ones are held.
void read_launches_and_ranges(ExportFile& file, const Lookups& lookups, Diagnostics& diagnostics,
                              LaunchTable& table, const RecordHandler& send) {
  const bool has_nvtx = file.has(kNvtxTable, "start");
  KernelActions kernels(file, lookups);
  NvtxTimeline timeline(file, lookups, diagnostics, send);
  for (auto launches = table.take(); !launches.empty(); launches.pop_front()) {
    const LaunchTable::Launch& launch = launches.front();
    timeline.advance_to(launch.called_ns);
    db::TracedLaunch record = kernels.record_of(launch);
    if (!launch.has_duration) diagnostics.add_untimed_work();
    if (launches.size() % kLaunchesBetweenReleases == 0) release_freed_memory();
    if (has_nvtx && launch.has_call) {
      record.nvtx = timeline.state_of(GlobalId{launch.thread});
    } else if (has_nvtx) {
      diagnostics.add("no_launch_call", "a kernel's launching call was not traced, so it has no NVTX state");
    }
    send(std::move(record));
    if (std::optional<db::VisibleGpu> gpu = kernels.new_gpu(launch)) send(std::move(*gpu));
  }
  timeline.advance_to(std::numeric_limits<std::int64_t>::max());
}

}  // namespace profdb::ingest::nsys
