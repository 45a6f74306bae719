#include "db/timeline/gaps.h"

#include <algorithm>
#include <iterator>
#include <limits>
#include <utility>

namespace profdb::db::timeline {
namespace {

constexpr std::size_t kLongestGapsKept = 100;
/// A framework such as PyTorch needs tens of microseconds for each launch. In a longer gap, the host was
/// doing something else.
constexpr std::int64_t kLongGapNs = 200'000;
/// A small copy can be over before the call that waits for it begins.
constexpr std::int64_t kWaitSlackNs = 50'000;

template <class List>
auto first_after(const List& list, std::int64_t time) {
  return std::ranges::upper_bound(list, time, {}, [](const auto& item) { return item.time.start; });
}

bool covers_half(Interval part, Interval gap) { return part.overlap(gap) >= gap.length() - gap.length() / 2; }

/// Whatever covers half of a gap also covers its middle.
std::int64_t middle_of(Interval gap) { return gap.start + gap.length() / 2; }

const Range* innermost_range(const Thread& thread, Interval gap) {
  Index index = thread.last_range_by(middle_of(gap));
  for (int tried = 0; index != kNone && tried < kMostRangesTried; ++tried) {
    const Range& range = thread.ranges[index];
    if (covers_half(range.time, gap)) return &range;
    index = range.previous;
  }
  return nullptr;
}

const Call* slow_call(const Thread& thread, Interval gap) {
  // The last to begin may be a driver call inside the one that is wanted.
  auto call = first_after(thread.long_calls, middle_of(gap));
  for (int tried = 0; call != thread.long_calls.begin() && tried < 4; ++tried) {
    if (covers_half((--call)->time, gap)) return &*call;
  }
  return nullptr;
}

/// The call in which a thread was waiting when the GPU ran out of work.
const Call* wait_before(const Thread& thread, Interval gap, const Work& next) {
  const auto after = first_after(thread.waits, gap.start);
  if (after != thread.waits.begin() && std::prev(after)->time.end >= gap.start) return &*std::prev(after);
  const bool follows_at_once = after != thread.waits.end() && after->time.start < next.call.start &&
                               after->time.start <= gap.start + kWaitSlackNs;
  return follows_at_once ? &*after : nullptr;
}

class GapReader {
 public:
  explicit GapReader(const Trace& trace) : trace_(trace) {}

  void add(const Work& previous, const Work& next) {
    Gap gap{.time = {previous.ran.end, next.ran.start}, .next_work = next.name};
    if (has_lost_launch(previous, next)) {
      idle_.lost_ns += gap.time.length();
      return;
    }
    gap.range = range_during(gap.time, previous, next);
    const Index range_name = gap.range != nullptr ? trace_.name_of(*gap.range) : kNone;
    std::int64_t rest = gap.time.length();

    if (next.thread == kNone) {
      gap.cause = {"unknown", kNone, range_name};
    } else if (was_queued(gap.time, previous, next)) {
      gap.cause = {"queued", kNone, range_name};
    } else {
      gap.cause = host_cause(gap.time, next, range_name);
      if (const Call* wait = wait_of(gap.time, previous, next)) {
        lost_lead_ns_ +=
            std::max<std::int64_t>(0, gap.time.start - std::max(wait->time.start, counted_until_));
        counted_until_ = gap.time.end;
        rest = blame_synchronisation(gap, {"synchronisation", wait->function, range_name});
      }
      lost_lead_ns_ = std::max<std::int64_t>(0, lost_lead_ns_ - gap.time.length());
    }
    IdleTime::Total& total = idle_.by_cause[gap.cause];
    ++total.gaps;
    total.idle_ns += rest;
    keep_if_long(gap);
  }

  IdleTime finish() && { return std::move(idle_); }

 private:
  bool has_lost_launch(const Work& previous, const Work& next) const {
    if (previous.thread == kNone || next.thread == kNone) return false;
    const std::vector<std::int64_t>& lost = trace_.threads[next.process].lost_launches;
    const auto first = std::ranges::lower_bound(lost, previous.call.start);
    return first != lost.end() && *first <= next.call.start;
  }

  /// A copy from or to the host is queued when its call begins, even if the call then waits for it. All
  /// nodes of a graph have one call.
  static bool was_queued(Interval gap, const Work& previous, const Work& next) {
    const bool is_host_copy = next.kind == WorkKind::HostCopy || next.kind == WorkKind::PageableCopy;
    return (is_host_copy ? next.call.start : next.call.end) <= gap.start ||
           (previous.thread == next.thread && previous.call.start == next.call.start);
  }

  Cause host_cause(Interval gap, const Work& next, Index range_name) const {
    if (gap.length() < kLongGapNs) return {"launch_rate", kNone, range_name};
    // Launched in time, and then held up by another stream or GPU.
    if (next.call.end <= middle_of(gap)) return {"queued", kNone, range_name};
    if (const Call* call = slow_call(trace_.threads[next.thread], gap))
      return {"cuda_call", call->function, range_name};
    return {"late_host", kNone, range_name};
  }

  /// Without its synchronisations, the host would have been ahead of the GPU by the time that it waited in
  /// them. So only that much of a long gap is their fault. Returns the part that goes to the gap's main
  /// cause, and counts the other.
  std::int64_t blame_synchronisation(Gap& gap, const Cause& synchronisation) {
    const std::int64_t length = gap.time.length();
    if (lost_lead_ns_ == 0 || gap.cause.kind == "queued") return length;
    const std::int64_t blamed = length < kLongGapNs ? length : std::min(length, lost_lead_ns_);
    if (blamed < length - blamed) {
      idle_.by_cause[synchronisation].idle_ns += blamed;
      return length - blamed;
    }
    if (blamed < length) idle_.by_cause[gap.cause].idle_ns += length - blamed;
    gap.cause = synchronisation;
    return blamed;
  }

  /// One thread can launch a forward pass and another the backward pass, so both sides of the gap count.
  const Call* wait_of(Interval gap, const Work& previous, const Work& next) const {
    for (const Index thread : {next.thread, previous.thread, next.process}) {
      if (thread == kNone) continue;
      if (const Call* wait = wait_before(trace_.threads[thread], gap, next)) return wait;
    }
    return nullptr;
  }

  const Range* range_during(Interval gap, const Work& previous, const Work& next) const {
    for (const Index thread : {next.thread, previous.thread, next.process}) {
      if (thread == kNone) continue;
      if (const Range* range = innermost_range(trace_.threads[thread], gap)) return range;
    }
    return nullptr;
  }

  void keep_if_long(const Gap& gap) {
    const auto is_longer = [](const Gap& a, const Gap& b) {
      return std::pair(a.time.length(), b.time.start) > std::pair(b.time.length(), a.time.start);
    };
    std::vector<Gap>& heap = idle_.longest;
    if (heap.size() == kLongestGapsKept && !is_longer(gap, heap.front())) return;
    heap.push_back(gap);
    std::ranges::push_heap(heap, is_longer);
    if (heap.size() <= kLongestGapsKept) return;
    std::ranges::pop_heap(heap, is_longer);
    heap.pop_back();
  }

  const Trace& trace_;
  IdleTime idle_;
  std::int64_t lost_lead_ns_ = 0;  ///< How far the host would be ahead, had it not waited.
  std::int64_t counted_until_ = std::numeric_limits<std::int64_t>::min();  ///< A wait can span several gaps.
};

}  // namespace

IdleTime explain_gaps(const Trace& trace, std::span<const Work> work, Interval window) {
  // Each edge of the window is like work that takes no time.
  const auto edge = [](std::int64_t time, const Work& beside) {
    return Work{
        .ran = {time, time}, .call = {time, time}, .process = beside.process, .thread = beside.thread};
  };
  GapReader reader(trace);
  const Work start = edge(window.start, work.front());
  const Work* last_to_end = &start;
  for (const Work& next : work) {
    if (next.ran.start > last_to_end->ran.end) reader.add(*last_to_end, next);
    if (next.ran.end >= last_to_end->ran.end) last_to_end = &next;
  }
  if (window.end > last_to_end->ran.end) reader.add(*last_to_end, edge(window.end, *last_to_end));
  return std::move(reader).finish();
}

}  // namespace profdb::db::timeline
