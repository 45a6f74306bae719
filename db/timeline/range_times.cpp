#include "db/timeline/range_times.h"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>
#include <utility>

#include "gpu/trace_names.h"

namespace profdb::db::timeline {
namespace {

/// The work that a thread or a process launched. With running totals, a range costs two binary searches.
class Launches {
 public:
  void add(const Work& work) {
    totals_.emplace_back(work.call.start, static_cast<double>(work.ran.length()));
  }

  void finish() {
    if (!std::ranges::is_sorted(totals_)) std::ranges::sort(totals_);
    for (double sum = 0; auto& [time, total] : totals_) total = sum += total;
  }

  std::size_t size() const { return totals_.size(); }
  void reserve(std::size_t count) { totals_.reserve(count); }

  RangeTime during(Interval range) const {
    const auto first = std::ranges::lower_bound(totals_, range.start, {}, &Total::first) - totals_.begin();
    const auto last = std::ranges::lower_bound(totals_, range.end, {}, &Total::first) - totals_.begin();
    const auto before = [&](std::ptrdiff_t index) { return index == 0 ? 0 : totals_[index - 1].second; };
    return {1, static_cast<double>(range.length()), before(last) - before(first), last - first};
  }

 private:
  using Total = std::pair<std::int64_t, double>;
  std::vector<Total> totals_;
};

/// Like Trace::threads. A process has the launches of all its threads.
std::vector<Launches> launches_by_thread(const Trace& trace) {
  const auto for_each_launch = [&](const auto& visit) {
    for (const Work& work : trace.work) {
      if (work.thread == kNone) continue;
      visit(work.thread, work);
      if (work.thread != work.process) visit(work.process, work);
    }
  };
  std::vector<std::size_t> counts(trace.threads.size());
  for_each_launch([&](Index thread, const Work& /*work*/) { ++counts[thread]; });
  std::vector<Launches> launches(trace.threads.size());
  for (std::size_t thread = 0; thread < counts.size(); ++thread) launches[thread].reserve(counts[thread]);
  for_each_launch([&](Index thread, const Work& work) { launches[thread].add(work); });
  for (Launches& of_thread : launches) of_thread.finish();
  return launches;
}

/// Visits a thread's ranges, without the push/pop ranges that lie inside another of their name.
template <class Visit>
void for_outermost(const Trace& trace, Index index, const Visit& visit) {
  const Thread& thread = trace.threads[index];
  std::unordered_map<Index, std::int64_t> ends;
  for (const Range& range : thread.ranges) {
    const auto [end, is_first] = ends.try_emplace(trace.name_of(range), range.time.end);
    if (!is_first && thread.process != index && range.time.start < end->second) continue;
    end->second = range.time.end;
    visit(range);
  }
}

void add(RangeTime& total, const RangeTime& one) {
  total.count += one.count;
  total.wall_ns += one.wall_ns;
  total.gpu_ns += one.gpu_ns;
  total.launches += one.launches;
}

/// The phases of a server, or else the longest range whose name says so. Without one, a repeated range that
/// holds most of the trace.
std::set<Index> choose_steps(const Trace& trace, const std::vector<RangeTime>& times) {
  Interval span = trace.work.empty() ? Interval() : trace.work.front().ran;
  for (const Work& work : trace.work)
    span = {std::min(span.start, work.ran.start), std::max(span.end, work.ran.end)};
  const auto launches =
      std::ranges::count_if(trace.work, [](const Work& work) { return work.thread != kNone; });

  std::set<Index> phases;
  std::int64_t in_phases = 0;
  for (Index name = 0; name < std::ssize(times); ++name) {
    if (!trace.range_names[name].is_serving_step) continue;
    phases.insert(name);
    in_phases += times[name].launches;
  }
  if (!phases.empty() && in_phases * 10 >= launches) return phases;

  Index best = kNone;
  std::pair<bool, double> best_rank;
  for (Index name = 0; name < std::ssize(times); ++name) {
    const RangeTime& time = times[name];
    const std::string& folded = trace.range_names[name].folded;
    const bool is_named = time.launches * 10 >= launches && gpu::names_a_step(folded);
    const bool is_operator = folded.starts_with("aten::") || folded.starts_with("autograd::");
    const bool holds_most = launches > 0 && !is_operator && time.count >= 3 &&
                            time.launches * 2 >= launches &&
                            time.wall_ns * 2 >= static_cast<double>(span.length());
    if (const std::pair rank(is_named, time.wall_ns); (is_named || holds_most) && rank > best_rank) {
      best = name;
      best_rank = rank;
    }
  }
  return best == kNone ? std::set<Index>() : std::set{best};
}

/// `steps` are those of one thread, by start. With `has_whole_process`, other threads launch their work too.
void extend_to_work(const Trace& trace, std::span<Step> steps, bool has_whole_process) {
  const Index thread = steps.front().thread;
  const Index process = trace.threads[thread].process;
  const Work* first = nullptr;
  for (const Work& work : trace.work) {
    if (work.thread == kNone || (has_whole_process ? work.process != process : work.thread != thread))
      continue;
    const auto after =
        std::ranges::upper_bound(steps, work.call.start, {}, [](const Step& it) { return it.host.start; });
    if (after == steps.begin() || work.call.start >= after[-1].host.end) continue;
    after[-1].whole.end = std::max(after[-1].whole.end, work.ran.end);
    if (after - 1 == steps.begin() && (first == nullptr || work.ran.start < first->ran.start)) first = &work;
  }

  // The first step also waits for what was queued before it.
  std::int64_t free_at = trace.threads[process].backlog_end;
  if (first != nullptr && first->was_held_up()) free_at = std::max(free_at, first->ran.start);
  for (const Step* previous = nullptr; Step& step : steps) {
    if (previous != nullptr)
      free_at = previous->host.end <= step.host.start ? previous->whole.end : step.host.start;
    if (free_at < step.whole.end) step.whole.start = std::max(step.whole.start, free_at);
    previous = &step;
  }
}

/// The ranges of one name on one thread, with what that thread launched, and with what its process did.
struct Totals {
  RangeTime of_thread;
  RangeTime of_process;
};

std::unordered_map<Index, Totals> total_by_name(const Trace& trace, Index thread,
                                                const std::vector<Launches>& launches) {
  const Launches& own = launches[thread];
  const Launches& all = launches[trace.threads[thread].process];
  std::unordered_map<Index, Totals> totals;
  for_outermost(trace, thread, [&](const Range& range) {
    Totals& total = totals[trace.name_of(range)];
    const RangeTime time = own.during(range.time);
    add(total.of_thread, time);
    add(total.of_process, own.size() == all.size() ? time : all.during(range.time));
  });
  return totals;
}

}  // namespace

RangeTimes time_ranges(const Trace& trace) {
  const std::vector<Launches> launches = launches_by_thread(trace);
  std::vector<std::unordered_map<Index, Totals>> by_thread;
  std::map<std::pair<Index, Index>, int> threads_with;  // by process and name
  for (Index thread = 0; thread < std::ssize(trace.threads); ++thread) {
    for (const auto& entry : by_thread.emplace_back(total_by_name(trace, thread, launches)))
      ++threads_with[{trace.threads[thread].process, entry.first}];
  }
  // PyTorch launches the backward pass from another thread. So a step has the launches of its whole process,
  // unless other threads have such steps too.
  const auto is_alone = [&](Index thread, Index name) {
    return threads_with[{trace.threads[thread].process, name}] == 1;
  };

  RangeTimes times{.by_name = std::vector<RangeTime>(trace.range_names.size())};
  std::vector<RangeTime> as_steps(trace.range_names.size());
  for (Index thread = 0; thread < std::ssize(trace.threads); ++thread) {
    for (const auto& [name, total] : by_thread[thread]) {
      add(times.by_name[name], total.of_thread);
      add(as_steps[name], is_alone(thread, name) ? total.of_process : total.of_thread);
    }
  }

  const std::set<Index> names = choose_steps(trace, as_steps);
  bool has_launches = false;
  for (const Index name : names) {
    times.by_name[name] = as_steps[name];
    has_launches |= as_steps[name].launches > 0;
  }

  for (Index thread = 0; !names.empty() && thread < std::ssize(trace.threads); ++thread) {
    const Index process = trace.threads[thread].process;
    const bool has_whole_process = std::ranges::all_of(
        names, [&](Index name) { return !by_thread[thread].contains(name) || is_alone(thread, name); });
    std::vector<Step> steps;
    for_outermost(trace, thread, [&](const Range& range) {
      if (!names.contains(trace.name_of(range))) return;
      if (thread != process && !steps.empty() && range.time.start < steps.back().host.end) return;
      const RangeTime time = launches[has_whole_process ? process : thread].during(range.time);
      // PyTorch begins one more step just before its profiler stops.
      if (time.launches > 0 || !has_launches)
        steps.push_back({thread, trace.name_of(range), range.time, range.time, time});
    });
    if (!steps.empty()) extend_to_work(trace, steps, has_whole_process);
    times.steps.insert(times.steps.end(), steps.begin(), steps.end());
  }
  std::ranges::stable_sort(times.steps, {}, [](const Step& step) { return step.host.start; });
  return times;
}

Interval window_of(const Trace& trace, std::span<const Work> work, Interval span,
                   std::span<const Step> steps) {
  std::vector<bool> uses_it(trace.threads.size());
  for (const Work& it : work) uses_it[it.process] = true;
  // Before work that was queued already, the GPU was busy with what the trace lacks.
  const bool began_idle = work.front().thread != kNone && !work.front().was_held_up();
  for (const Step& step : steps) {
    if (!uses_it[trace.threads[step.thread].process] || step.time.launches == 0) continue;
    if (began_idle) span.start = std::min(span.start, step.host.start);
    span.end = std::max(span.end, step.whole.end);
  }
  return span;
}

}  // namespace profdb::db::timeline
