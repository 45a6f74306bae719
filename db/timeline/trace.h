#pragma once

// One trace in memory, reduced to what its timeline needs. Times are in ns. A gigabyte of trace has
// millions of ranges and launches, so their structs are kept small.

#include <algorithm>
#include <cstdint>
#include <deque>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "gpu/operator.h"

namespace profdb::db::timeline {

/// An index into one of the lists of a Trace.
using Index = std::int32_t;
inline constexpr Index kNone = -1;

using Device = std::int16_t;

struct Interval {
  std::int64_t start = 0;
  std::int64_t end = 0;

  std::int64_t length() const { return end - start; }
  std::int64_t overlap(Interval other) const {
    return std::max<std::int64_t>(0, std::min(end, other.end) - std::max(start, other.start));
  }
};

enum class WorkKind : std::uint8_t { Kernel, Graph, Communication, DeviceCopy, HostCopy, PageableCopy };

/// A kernel, graph, copy or memset.
struct Work {
  Interval ran;
  Interval call;  ///< Only with a thread. Without one, its start holds the call's id.
  Index process = kNone;
  Index thread = kNone;  ///< That of its call, if the call was traced.
  Index name = kNone;    ///< In Trace::work_names.
  Device device = 0;
  WorkKind kind = WorkKind::Kernel;
  bool is_of_graph = false;

  /// It began long after its launch, so the GPU had other work until then.
  bool was_held_up() const { return ran.start - call.end > 1'000'000; }
};

struct WorkName {
  std::string text;
  std::optional<std::int64_t> kernel_id;  ///< Empty for a copy or memset.
  bool communicates = false;
  bool uses_tf32 = false;
};

struct Call {
  Interval time;
  Index function = kNone;  ///< In Trace::texts.
};

struct Range {
  Interval time;
  Index spelling = kNone;  ///< In Trace::spellings.
  Index previous = kNone;  ///< In the same list, the latest earlier range that was open when this one began.
  Index op = kNone;        ///< In Trace::operators.
  Index site = kNone;      ///< In Trace::sites.
};

/// A thread, or a process: that has the start/end ranges, and the calls whose thread is not known. Its lists
/// are ordered by start.
struct Thread {
  std::optional<std::int64_t> process_id;  ///< The row of `_processes`.
  std::optional<std::int64_t> thread_id;
  Index process = kNone;  ///< Itself, for a process.
  std::deque<Range> ranges;
  std::vector<Call> waits;       ///< The calls that wait for the GPU.
  std::vector<Call> long_calls;  ///< All calls of at least kLongCallNs.
  /// The start of each launch outside all operators, and its place in Trace::sites.
  std::vector<std::pair<std::int64_t, Index>> launch_sites;

  // Of a process.
  std::vector<std::int64_t>
      lost_launches;  ///< When it launched work that the trace lacks, or has no time for.
  /// The end of the work that it had queued before the trace began.
  std::int64_t backlog_end = std::numeric_limits<std::int64_t>::min();

  /// The last range to begin by then. All that are open then are it or its `previous` ones.
  Index last_range_by(std::int64_t time) const {
    const auto start = [](const Range& range) { return range.time.start; };
    return static_cast<Index>(std::ranges::upper_bound(ranges, time, {}, start) - ranges.begin()) - 1;
  }
};

/// How many of those `previous` ones are looked at.
inline constexpr int kMostRangesTried = 256;

inline constexpr std::int64_t kLongCallNs = 100'000;

struct RangeName {
  std::string name_space;
  std::string folded;
  bool is_serving_step = false;
  auto operator<=>(const RangeName&) const = default;
};

/// A range's name with its numbers.
struct Spelling {
  std::int64_t event_name_id = 0;
  Index name = kNone;  ///< In Trace::range_names.
};

struct Trace {
  std::vector<Work> work;  ///< By device, then by start. Work that has no duration is left out.
  std::deque<Thread> threads;
  std::vector<WorkName> work_names;
  std::vector<std::string> texts;
  std::vector<RangeName> range_names;
  std::deque<Spelling> spellings;
  std::vector<std::shared_ptr<const gpu::Operator>> operators;
  std::vector<std::shared_ptr<const gpu::CallSite>> sites;
  std::map<Device, std::int64_t> device_ids;    ///< The rows of `_devices`.
  std::map<std::string, std::string> warnings;  ///< What cannot be right, by its code in `diagnostics`.

  Index name_of(const Range& range) const { return spellings[range.spelling].name; }

  /// The work of each GPU.
  std::vector<std::span<const Work>> by_device() const {
    std::vector<std::span<const Work>> parts;
    for (std::span<const Work> rest = work; !rest.empty(); rest = rest.subspan(parts.back().size()))
      parts.emplace_back(rest.begin(),
                         std::ranges::upper_bound(rest, rest.front().device, {}, &Work::device));
    return parts;
  }
};

}  // namespace profdb::db::timeline
