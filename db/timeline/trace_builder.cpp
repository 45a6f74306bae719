#include "db/timeline/trace_builder.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <tuple>

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "base/varints.h"
#include "db/timeline/launching_operators.h"
#include "gpu/trace_names.h"

namespace profdb::db::timeline {
namespace {

constexpr std::int64_t kLongestDuration = std::int64_t{1} << 56;
constexpr std::size_t kManyLaunchers = 100'000;

/// Times too large to subtract from each other are left out.
std::optional<Interval> interval_of(TraceBuilder::Id start, TraceBuilder::Id duration) {
  constexpr std::int64_t kLatest = std::int64_t{1} << 62;

  if (!start || !duration || start < -kLongestDuration || start > kLatest || duration < 0 ||
      duration > kLongestDuration)
    return std::nullopt;
  return Interval{*start, *start + *duration};
}

WorkKind kind_of_transfer(const Transfer& it) {
  const bool crosses =
      !it.is_memset && it.direction != "HtoH" && it.direction.find('H') != std::string_view::npos;
  if (!crosses) return WorkKind::DeviceCopy;
  const bool is_pageable = it.source_memory == "pageable" || it.destination_memory == "pageable";
  return is_pageable ? WorkKind::PageableCopy : WorkKind::HostCopy;
}

/// Most lists are in order already.
template <class List, class Key>
void sort_by(List& list, const Key& key) {
  if (!std::ranges::is_sorted(list, {}, key)) std::ranges::sort(list, {}, key);
}

template <class T>
Index place_in(std::vector<std::shared_ptr<const T>>& list, const std::shared_ptr<const T>& item,
               std::unordered_map<const void*, Index>& places) {
  if (!item) return kNone;
  const auto [place, is_new] = places.try_emplace(item.get(), static_cast<Index>(list.size()));
  if (is_new) list.push_back(item);
  return place->second;
}

/// No kernel can start before its launch. Where some do, the GPU's clock is behind the host's, and its work
/// is moved by that much. One or two may only be linked to the wrong call.
void correct_clocks(Trace& trace) {
  constexpr std::int64_t kWorthAWarningNs = 100'000;
  std::map<Device, std::array<std::int64_t, 3>> leads;  // the largest first
  for (const Work& work : trace.work) {
    if (work.thread == kNone || work.ran.start >= work.call.start) continue;
    std::array<std::int64_t, 3>& most = leads[work.device];
    most.back() = std::max(most.back(), work.call.start - work.ran.start);
    std::ranges::sort(most, std::greater());
  }
  if (leads.empty()) return;
  std::int64_t largest = 0;
  for (Work& work : trace.work) {
    const std::int64_t lead = std::min(leads[work.device].back(), kLongestDuration);
    work.ran = {work.ran.start + lead, work.ran.end + lead};
    largest = std::max(largest, lead);
  }
  if (largest < kWorthAWarningNs) return;
  trace.warnings["clock_skew"] = fmt::format(
      "kernels start up to {} before their launch, so the GPU's clock is off; `timeline` moves them by that",
      readable(static_cast<double>(largest), "ns"));
}

void put_in_order(Thread& thread) {
  const auto start = [](const Call& call) { return call.time.start; };
  sort_by(thread.waits, start);
  std::ranges::sort(thread.lost_launches);
  std::ranges::sort(thread.launch_sites);
  sort_by(thread.long_calls, start);
  sort_by(thread.ranges,
          [](const Range& range) { return std::tuple(range.time.start, -range.time.end, range.spelling); });
  Index last = kNone;
  for (Index index = 0; Range& range : thread.ranges) {
    while (last != kNone && thread.ranges[last].time.end <= range.time.start)
      last = thread.ranges[last].previous;
    range.previous = std::exchange(last, index++);
  }
}

}  // namespace

void TraceBuilder::add(const Action& action, const TracedLaunch& launch, const ActionIds& ids,
                       std::optional<double> duration_ns) {
  if (!duration_ns && launch.api_call_id)
    untimed_.emplace_back(thread_index(ids.process, std::nullopt), *launch.api_call_id);
  if (!duration_ns) return;
  Work* work = add_work(interval_of(launch.start_ns, std::llround(*duration_ns)), ids.process,
                        action.device ? action.device->ordinal.value_or(0) : 0, launch.api_call_id);
  if (work == nullptr) return;

  const auto [name, is_new] =
      kernel_names_.try_emplace(ids.kernel, static_cast<Index>(trace_.work_names.size()));
  if (is_new) {
    trace_.work_names.push_back({action.name, ids.kernel,
                                 gpu::names_communication(action.name, action.demangled_name),
                                 gpu::names_tf32(action.demangled_name)});
  }
  if (launch.collective) communicating_.insert(ids.kernel);
  work->name = name->second;
  work->kind = action.workload == Workload::Kernel ? WorkKind::Kernel : WorkKind::Graph;
  if (ids.device) device_ids_.try_emplace({work->process, work->device}, *ids.device);
}

void TraceBuilder::add(const Transfer& transfer, Id process) {
  Work* work = add_work(interval_of(transfer.start_ns, transfer.duration_ns), process,
                        transfer.device.value_or(0), transfer.api_call_id);
  if (work == nullptr) return;
  work->kind = kind_of_transfer(transfer);
  const auto [name, is_new] =
      transfer_names_.try_emplace(transfer.name(), static_cast<Index>(trace_.work_names.size()));
  if (is_new) trace_.work_names.push_back({name->first});
  work->name = name->second;
}

/// A program can poll the GPU millions of times, so only the calls that can explain something are kept.
void TraceBuilder::add(const ApiCall& call, Id process, std::int64_t name_id, std::string_view name) {
  const std::optional<Interval> time = interval_of(call.start_ns, call.duration_ns);
  if (!time) return;
  const auto [entry, is_new] = functions_.try_emplace(name_id);
  Function& function = entry->second;
  if (is_new)
    function = {text_index(name), gpu::waits_for_gpu(name), gpu::may_start_work(name),
                contains(name, "GraphLaunch")};
  const bool is_long = time->length() >= kLongCallNs;
  if (!function.waits && !function.launches && !is_long) return;

  const Index thread = thread_index(process, call.thread_id);
  if (function.waits) trace_.threads[thread].waits.push_back({*time, function.name});
  if (is_long) trace_.threads[thread].long_calls.push_back({*time, function.name});
  if (function.launches && call.site)
    trace_.threads[thread].launch_sites.emplace_back(time->start, place_in(trace_.sites, call.site, shared_));
  if (function.launches && call.api_call_id)
    keep({*time, *call.api_call_id, thread, function.name, function.launches_graph});
}

void TraceBuilder::add(const Event& event, Id process, std::int64_t event_name_id) {
  const bool nests = event.kind == "push_pop";
  const std::optional<Interval> time = interval_of(event.start_ns, event.duration_ns);
  if (!time || (!nests && event.kind != "start_end")) return;
  const Index thread = thread_index(process, nests ? event.thread_id : std::nullopt);
  const auto op = event.op || !nests ? event.op : nvtx_operators_.find_in_nvtx(event.name);
  trace_.threads[thread].ranges.push_back({.time = *time,
                                           .spelling = spelling_index(event, event_name_id),
                                           .op = place_in(trace_.operators, op, shared_),
                                           .site = place_in(trace_.sites, event.site, shared_)});
}

void TraceBuilder::add(const VisibleGpu& gpu, Id process) {
  gpu_numbers_.try_emplace({thread_index(process, std::nullopt), static_cast<Device>(gpu.device)},
                           static_cast<Device>(gpu.gpu));
}

Trace TraceBuilder::finish() && {
  unpack_launchers();
  link_calls();
  number_gpus();
  correct_clocks(trace_);
  sort_by(trace_.work, [](const Work& work) {
    return std::tuple(work.device, work.ran.start, work.call.start, work.ran.end);
  });
  for (Thread& thread : trace_.threads) put_in_order(thread);
  tell_communication();
  return std::move(trace_);
}

Work* TraceBuilder::add_work(std::optional<Interval> ran, Id process, std::int64_t device, Id api_call_id) {
  if (!ran) return nullptr;
  // Where the calls come first, this spares the copies of a growing list, and their memory.
  if (trace_.work.empty()) trace_.work.reserve(launcher_count_ + launcher_count_ / 8);
  return &trace_.work.emplace_back(Work{.ran = *ran,
                                        .call = {api_call_id.value_or(kNone)},
                                        .process = thread_index(process, std::nullopt),
                                        .device = static_cast<Device>(device)});
}

void TraceBuilder::keep(const Launcher& call) {
  const Launcher last = std::exchange(last_launcher_, call);
  // An id can be any number, so the difference of two could overflow.
  for (const std::int64_t number :
       {call.time.start - last.time.start, call.time.length(), call.api_call_id ^ last.api_call_id,
        std::int64_t{call.thread}, std::int64_t{call.function} * 2 + (call.is_graph ? 1 : 0)})
    put_varint(packed_launchers_, number);
  ++launcher_count_;
}

void TraceBuilder::unpack_launchers() {
  const std::string packed = std::move(packed_launchers_);
  if (launcher_count_ > kManyLaunchers) release_freed_memory();
  launchers_.reserve(launcher_count_);
  Launcher call;
  for (std::string_view rest = packed; !rest.empty(); launchers_.push_back(call)) {
    call.time.start += take_varint(rest);
    call.time.end = call.time.start + take_varint(rest);
    call.api_call_id ^= take_varint(rest);
    call.thread = static_cast<Index>(take_varint(rest));
    const std::int64_t function = take_varint(rest);
    call.function = static_cast<Index>(function / 2);
    call.is_graph = function % 2 != 0;
  }
}

void TraceBuilder::link_calls() {
  // A runtime call and the driver call inside it can have one id. The outer one comes first, and counts.
  sort_by(launchers_, [&](const Launcher& call) { return std::pair(key_of(call), call.time.start); });
  const auto key_of_call = [&](const Launcher& call) { return key_of(call); };

  std::vector<bool> has_work(launchers_.size());
  auto call = launchers_.begin();
  for (Work& work : trace_.work) {
    const CallKey key(work.process, work.call.start);
    // The next work is usually that of the next call.
    const bool is_next = launchers_.end() - call > 1 && key_of(*call) < key && key_of(call[1]) == key;
    call = is_next ? call + 1 : std::ranges::lower_bound(launchers_, key, {}, key_of_call);
    if (call == launchers_.end() || key_of(*call).first != work.process) continue;
    if (key_of(*call) == key) {
      work.call = call->time;
      work.thread = call->thread;
      work.is_of_graph = call->is_graph;
      has_work[call - launchers_.begin()] = true;
      correct_wait(work, *call);
    } else if (key.second != kNone &&
               (call == launchers_.begin() || key_of(call[-1]).first != work.process)) {
      std::int64_t& end = trace_.threads[work.process].backlog_end;
      end = std::max(end, work.ran.end);
    }
  }
  for (Index thread = 0; !false_waits_.empty() && thread < std::ssize(trace_.threads); ++thread) {
    std::erase_if(trace_.threads[thread].waits,
                  [&](const Call& it) { return false_waits_.contains({thread, it.time.start}); });
  }
  find_lost_work(has_work);
  launchers_ = std::vector<Launcher>();
}

/// Whether a copy makes the host wait depends on its memory too.
void TraceBuilder::correct_wait(const Work& work, const Launcher& call) {
  if (work.kind != WorkKind::PageableCopy && work.kind != WorkKind::DeviceCopy) return;
  const std::string& function = trace_.texts[call.function];
  Thread& thread = trace_.threads[call.thread];
  if (work.kind == WorkKind::PageableCopy && work.ran.end <= call.time.end && !gpu::waits_for_gpu(function))
    thread.waits.push_back({call.time, call.function});
  if (work.kind == WorkKind::DeviceCopy && gpu::waits_for_gpu(function) && !function.ends_with("WithStream"))
    false_waits_.emplace(call.thread, call.time.start);
}

/// A profiler can lose the kernels of a graph, and keep its launch.
void TraceBuilder::find_lost_work(const std::vector<bool>& has_work) {
  std::ranges::sort(untimed_);
  std::size_t graphs = 0;
  std::size_t empty_graphs = 0;
  Index process_with_later_work = kNone;  // The trace may have ended before the last launches ran.
  for (std::size_t i = launchers_.size(); i-- > 0;) {
    const Launcher& call = launchers_[i];
    const CallKey key = key_of(call);
    if (i > 0 && key_of(launchers_[i - 1]) == key) continue;
    if (has_work[i]) process_with_later_work = key.first;
    const bool is_graph = call.is_graph;
    const bool is_untimed = std::ranges::binary_search(untimed_, key);
    if (is_untimed || (is_graph && !has_work[i]))
      trace_.threads[key.first].lost_launches.push_back(call.time.start);
    graphs += is_graph ? 1 : 0;
    empty_graphs += is_graph && !has_work[i] && !is_untimed && process_with_later_work == key.first ? 1 : 0;
  }
  if (empty_graphs == 0) return;
  trace_.warnings["lost_events"] = fmt::format("{} of {} no kernels in the trace", empty_graphs,
                                               count_of(graphs, "graph launch has", "graph launches have"));
}

/// The evidence comes first: a collective's own fields, then the operator that launched most of a kernel's
/// time. It holds for all launches of the kernel, also those of a graph.
void TraceBuilder::tell_communication() {
  std::vector<double> votes(trace_.work_names.size());
  if (!trace_.operators.empty()) {
    const LaunchingOperators launchers(trace_);
    for (const Work& work : trace_.work) {
      if (const std::optional<bool> says = launchers.says_communication(work))
        votes[work.name] += (*says ? 1 : -1) * static_cast<double>(work.ran.length() + 1);
    }
  }
  for (std::size_t i = 0; WorkName& name : trace_.work_names) {
    const double vote = votes[i++];
    name.communicates = name.kernel_id && (communicating_.contains(*name.kernel_id) ||
                                           (vote == 0 ? name.communicates : vote > 0));
  }
  for (Work& work : trace_.work) {
    if (work.kind == WorkKind::Kernel && trace_.work_names[work.name].communicates)
      work.kind = WorkKind::Communication;
  }
}

/// CUDA's device numbers are kept, unless the processes disagree on them.
void TraceBuilder::number_gpus() {
  std::set<std::pair<Device, Device>> pairs;
  std::set<Device> devices;
  std::set<Device> gpus;
  for (const auto& [key, gpu] : gpu_numbers_) {
    pairs.emplace(key.second, gpu);
    devices.insert(key.second);
    gpus.insert(gpu);
  }
  if (pairs.size() == devices.size() && pairs.size() == gpus.size()) gpu_numbers_.clear();

  const auto number = [&](DeviceKey key) {
    const auto gpu = gpu_numbers_.find(key);
    return gpu != gpu_numbers_.end() ? gpu->second : key.second;
  };
  for (Work& work : trace_.work) work.device = number({work.process, work.device});
  for (const auto& [key, id] : device_ids_) trace_.device_ids.try_emplace(number(key), id);
}

Index TraceBuilder::spelling_index(const Event& range, std::int64_t event_name_id) {
  constexpr std::size_t kMostRemembered = 10'000;
  if (recent_spellings_.size() >= kMostRemembered) recent_spellings_.clear();
  const auto [spelling, is_new] =
      recent_spellings_.try_emplace(event_name_id, static_cast<Index>(trace_.spellings.size()));
  if (!is_new) return spelling->second;

  const std::string_view step = gpu::serving_step(range.name);
  const std::string folded = step.empty() ? gpu::fold_numbers(range.name) : std::string(step);
  const auto [name, is_new_name] = range_names_.try_emplace(folded + '\0' + range.name_space,
                                                            static_cast<Index>(trace_.range_names.size()));
  if (is_new_name) trace_.range_names.push_back({range.name_space, folded, !step.empty()});
  trace_.spellings.push_back({event_name_id, name->second});
  return spelling->second;
}

Index TraceBuilder::text_index(std::string_view text) {
  if (const auto known = texts_.find(text); known != texts_.end()) return known->second;
  const auto index = static_cast<Index>(trace_.texts.size());
  return texts_[trace_.texts.emplace_back(text)] = index;
}

Index TraceBuilder::thread_index(Id process_id, Id thread_id) {
  if (const auto known = threads_.find({process_id, thread_id}); known != threads_.end())
    return known->second;
  const Index process = thread_id ? thread_index(process_id, std::nullopt) : kNone;
  const auto index = static_cast<Index>(trace_.threads.size());
  trace_.threads.push_back(
      {.process_id = process_id, .thread_id = thread_id, .process = thread_id ? process : index});
  return threads_[{process_id, thread_id}] = index;
}

}  // namespace profdb::db::timeline
