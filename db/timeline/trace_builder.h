#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "db/store/writer/records.h"
#include "db/timeline/trace.h"

namespace profdb::db::timeline {

/// Collects a trace from its records, in any order, while they are written. Reading them back from the
/// database would cost about as much again as writing them.
class TraceBuilder {
 public:
  using Id = std::optional<std::int64_t>;
  struct ActionIds {
    Id process;
    std::int64_t kernel = 0;
    Id device;
  };

  /// These kernels communicate, whatever the trace says.
  explicit TraceBuilder(std::set<std::int64_t> communicating = {})
      : communicating_(std::move(communicating)) {}

  // `process` is a row of `_processes`. What has no start or no duration is left out.
  void add(const Action& action, const TracedLaunch& launch, const ActionIds& ids,
           std::optional<double> duration_ns);
  void add(const Transfer& transfer, Id process);
  /// `name` is the call's as it is stored under `name_id`.
  void add(const ApiCall& call, Id process, std::int64_t name_id, std::string_view name);
  /// Only ranges count.
  void add(const Event& event, Id process, std::int64_t event_name_id);
  void add(const VisibleGpu& gpu, Id process);

  Trace finish() &&;

 private:
  using DeviceKey = std::pair<Index, Device>;  ///< A process, and its CUDA device.

  struct Function {
    Index name = kNone;
    bool waits = false;
    bool launches = false;
    bool launches_graph = false;
  };
  /// A call that may have started some work.
  struct Launcher {
    Interval time;
    std::int64_t api_call_id = 0;
    Index thread = kNone;
    Index function : 31 = kNone;
    bool is_graph : 1 = false;
  };
  using CallKey = std::pair<Index, std::int64_t>;  ///< A process, and its id for a call.

  Work* add_work(std::optional<Interval> ran, Id process, std::int64_t device, Id api_call_id);
  CallKey key_of(const Launcher& call) const {
    return {trace_.threads[call.thread].process, call.api_call_id};
  }
  void keep(const Launcher& call);
  void unpack_launchers();
  void link_calls();
  void correct_wait(const Work& work, const Launcher& call);
  void find_lost_work(const std::vector<bool>& has_work);
  void tell_communication();
  void number_gpus();
  Index spelling_index(const Event& range, std::int64_t event_name_id);
  Index text_index(std::string_view text);
  /// Without a thread id, the process.
  Index thread_index(Id process_id, Id thread_id);

  Trace trace_;
  /// Until finish(), each launcher is kept as its differences from the one before, in far fewer bytes.
  std::string packed_launchers_;
  std::size_t launcher_count_ = 0;
  Launcher last_launcher_;
  std::vector<Launcher> launchers_;
  std::vector<CallKey> untimed_;
  std::set<std::pair<Index, std::int64_t>> false_waits_;  ///< By thread and start.
  std::set<std::int64_t> communicating_;
  std::unordered_map<std::int64_t, Index> kernel_names_;
  std::map<std::string, Index> transfer_names_;
  gpu::OperatorTable nvtx_operators_;
  std::unordered_map<const void*, Index> shared_;  ///< The places of the operators and sites in their lists.
  std::unordered_map<std::int64_t, Function> functions_;
  std::unordered_map<std::string, Index> range_names_;
  std::unordered_map<std::int64_t, Index> recent_spellings_;
  std::map<std::string, Index, std::less<>> texts_;
  std::map<std::pair<Id, Id>, Index> threads_;
  std::map<DeviceKey, Device> gpu_numbers_;
  std::map<DeviceKey, std::int64_t> device_ids_;
};

}  // namespace profdb::db::timeline
