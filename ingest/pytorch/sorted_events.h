#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

#include "base/text_map.h"
#include "ingest/pytorch/sorter.h"
#include "ingest/pytorch/trace_parser.h"

namespace profdb::ingest::pytorch {

/// The first four happen on a thread of the host, and the others on a GPU.
enum class EventKind : std::uint8_t { Python, Annotation, Operator, Call, Kernel, Copy, Memset };

/// Empty for the categories that profdb does not keep.
std::optional<EventKind> kind_of(const TraceEvent& event);

[[noreturn]] void fail_on_merged_ranks();

/// A trace lists its events in no useful order, and can be larger than memory.
class SortedEvents {
 public:
  /// The event must have a start. Those of Python keep no name, and are not counted.
  void add(EventKind kind, const TraceEvent& event);

  struct Counts {
    std::int64_t on_host = 0;
    std::int64_t on_gpu = 0;
  };
  /// After the last add(). A start of 0 stands for a lost time, unless the other events begin near 0 too.
  Counts remove_false_zeros();

  /// After the last add(). ROCm's tracer now and then gives a kernel an end that lies long after the kernels
  /// that followed it on its stream. Such a duration is taken away. Returns how many were.
  std::int64_t remove_overlong_durations();

  /// After those two. Throws for the traces of several processes in one file.
  void link_calls();

  std::int64_t count() const { return count_; }
  std::int64_t first_start_ns() const { return first_start_ns_; }

  /// Gives the events in the order in which the host began them: outer ranges before inner ones, and work on
  /// a GPU right after the call that launched it. Such work gets the `pid` and `tid` of that call, or none if
  /// the call was not traced. The name of such work stays valid, and equal ones have one address.
  void for_each(const std::function<void(EventKind, const TraceEvent&, std::int64_t host_time_ns)>& visit);

 private:
  struct GpuRow {
    std::int64_t stream = 0;  ///< With its device.
    std::int64_t start = 0;
    std::int64_t end = 0;
    std::int32_t correlation = 0;
    std::uint32_t number = 0;
  };

  void add_by_time(EventKind kind, const TraceEvent& event, std::int64_t name, std::int64_t host_time_ns,
                   std::int64_t number);

  Sorter by_time_;
  std::optional<Sorter> by_call_{std::in_place};  ///< Each call, and then the work that it launched.
  std::string packed_;
  /// Kernels' names run to kilobytes, and few differ, so they stay out of the sort.
  TextMap<std::int64_t> name_ids_;
  std::vector<const std::string*> names_;
  std::deque<GpuRow> gpu_rows_;
  std::unordered_set<std::uint32_t> overlong_;
  Counts at_zero_;
  bool has_false_zeros_ = false;
  std::int64_t added_ = 0;
  std::int64_t count_ = 0;
  std::int64_t first_start_ns_ = std::numeric_limits<std::int64_t>::max();
  std::int64_t first_after_zero_ns_ = std::numeric_limits<std::int64_t>::max();
  std::size_t name_bytes_ = 0;
};

}  // namespace profdb::ingest::pytorch
