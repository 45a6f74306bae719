#pragma once

#include <cstdint>
#include <map>
#include <optional>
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

  // `process` is a row of `_processes`. What has no start or no duration is left out.
  void add(const Action& action, Id process, std::int64_t kernel_id, std::optional<double> duration_ns);
  void add(const Transfer& transfer, Id process);
  /// `name` is the call's as it is stored under `name_id`.
  void add(const ApiCall& call, Id process, std::int64_t name_id, std::string_view name);
  /// Only ranges count.
  void add(const Event& event, Id process, std::int64_t event_name_id);
  void add(const VisibleGpu& gpu, Id process);

  Trace finish() &&;

 private:
  using DeviceKey = std::pair<Index, Device>;  ///< A process, and its CUDA device.

  struct Kernel {
    Index name = kNone;
    WorkKind kind = WorkKind::Kernel;
  };
  struct Function {
    Index name = kNone;
    bool waits = false;
    bool launches = false;
  };
  /// A call that may have started some work.
  struct Launcher {
    Interval time;
    std::int64_t api_call_id = 0;
    Index thread = kNone;
    Index function = kNone;
  };

  Work* add_work(std::optional<Interval> ran, Id process, std::int64_t device, Id api_call_id);
  void link_calls();
  void number_gpus();
  Index spelling_index(const Event& range, std::int64_t event_name_id);
  Index text_index(std::string_view text);
  /// Without a thread id, the process.
  Index thread_index(Id process_id, Id thread_id);

  Trace trace_;
  std::vector<Launcher> launchers_;
  std::unordered_map<std::int64_t, Kernel> kernels_;
  std::unordered_map<std::int64_t, Function> functions_;
  std::unordered_map<std::string, Index> range_names_;
  std::unordered_map<std::int64_t, Index> recent_spellings_;
  std::map<std::string, Index, std::less<>> texts_;
  std::map<std::pair<Id, Id>, Index> threads_;
  std::map<DeviceKey, Device> gpu_numbers_;
  std::map<DeviceKey, std::string> gpu_names_;
};

}  // namespace profdb::db::timeline
