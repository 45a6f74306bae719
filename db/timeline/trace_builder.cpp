#include "db/timeline/trace_builder.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include "gpu/trace_names.h"

namespace profdb::db::timeline {
namespace {

/// Times too large to subtract from each other are left out.
std::optional<Interval> interval_of(TraceBuilder::Id start, TraceBuilder::Id duration) {
  constexpr std::int64_t kLatest = std::int64_t{1} << 62;
  constexpr std::int64_t kLongest = std::int64_t{1} << 56;
  if (!start || !duration || start < -kLongest || start > kLatest || duration < 0 || duration > kLongest)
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

void put_in_order(Thread& thread) {
  const auto start = [](const Call& call) { return call.time.start; };
  sort_by(thread.waits, start);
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

void TraceBuilder::add(const Action& action, Id process, std::int64_t kernel_id,
                       std::optional<double> duration_ns) {
  if (!duration_ns) return;
  Work* work = add_work(interval_of(action.start_ns, std::llround(*duration_ns)), process,
                        action.device ? action.device->ordinal.value_or(0) : 0, action.api_call_id);
  if (work == nullptr) return;
  const auto [kernel, is_new] = kernels_.try_emplace(kernel_id);
  if (is_new) {
    const bool communicates = gpu::is_communication(action.name, action.demangled_name);
    kernel->second = {text_index(action.name), communicates ? WorkKind::Communication : WorkKind::Kernel};
  }
  work->name = kernel->second.name;
  work->kind = action.workload != Workload::Kernel ? WorkKind::Graph : kernel->second.kind;
  if (action.device && !action.device->name.empty())
    gpu_names_.try_emplace({work->process, work->device}, action.device->name);
}

void TraceBuilder::add(const Transfer& transfer, Id process) {
  Work* work = add_work(interval_of(transfer.start_ns, transfer.duration_ns), process,
                        transfer.device.value_or(0), transfer.api_call_id);
  if (work == nullptr) return;
  work->kind = kind_of_transfer(transfer);
  work->name = text_index(transfer.name());
}

/// A program can poll the GPU millions of times, so only the calls that can explain something are kept.
void TraceBuilder::add(const ApiCall& call, Id process, std::int64_t name_id, std::string_view name) {
  const std::optional<Interval> time = interval_of(call.start_ns, call.duration_ns);
  if (!time) return;
  const auto [entry, is_new] = functions_.try_emplace(name_id);
  Function& function = entry->second;
  if (is_new) function = {text_index(name), gpu::waits_for_gpu(name), gpu::may_start_work(name)};
  const bool is_long = time->length() >= kLongCallNs;
  if (!function.waits && !function.launches && !is_long) return;

  const Index thread = thread_index(process, call.thread_id);
  if (function.waits) trace_.threads[thread].waits.push_back({*time, function.name});
  if (is_long) trace_.threads[thread].long_calls.push_back({*time, function.name});
  if (function.launches && call.api_call_id)
    launchers_.push_back({*time, *call.api_call_id, thread, function.name});
}

void TraceBuilder::add(const Event& event, Id process, std::int64_t event_name_id) {
  const bool nests = event.kind == "push_pop";
  const std::optional<Interval> time = interval_of(event.start_ns, event.duration_ns);
  if (!time || (!nests && event.kind != "start_end")) return;
  const Index thread = thread_index(process, nests ? event.thread_id : std::nullopt);
  trace_.threads[thread].ranges.push_back({*time, spelling_index(event, event_name_id)});
}

void TraceBuilder::add(const VisibleGpu& gpu, Id process) {
  gpu_numbers_.try_emplace({thread_index(process, std::nullopt), static_cast<Device>(gpu.device)},
                           static_cast<Device>(gpu.gpu));
}

Trace TraceBuilder::finish() && {
  link_calls();
  number_gpus();
  sort_by(trace_.work, [](const Work& work) {
    return std::tuple(work.device, work.ran.start, work.call.start, work.ran.end);
  });
  for (Thread& thread : trace_.threads) put_in_order(thread);
  return std::move(trace_);
}

Work* TraceBuilder::add_work(std::optional<Interval> ran, Id process, std::int64_t device, Id api_call_id) {
  if (!ran) return nullptr;
  return &trace_.work.emplace_back(Work{.ran = *ran,
                                        .call = {api_call_id.value_or(kNone)},
                                        .process = thread_index(process, std::nullopt),
                                        .device = static_cast<Device>(device)});
}

void TraceBuilder::link_calls() {
  // A runtime call and the driver call inside it can have one id. The outer one comes first, and counts.
  const auto process_of = [&](const Launcher& call) { return trace_.threads[call.thread].process; };
  sort_by(launchers_, [&](const Launcher& call) {
    return std::tuple(process_of(call), call.api_call_id, call.time.start);
  });
  const auto key_of = [&](const Launcher& call) { return std::pair(process_of(call), call.api_call_id); };
  auto call = launchers_.begin();
  for (Work& work : trace_.work) {
    const std::pair key(work.process, work.call.start);
    // The next work is usually that of the next call.
    const bool is_next = launchers_.end() - call > 1 && key_of(*call) < key && key_of(call[1]) == key;
    call = is_next ? call + 1 : std::ranges::lower_bound(launchers_, key, {}, key_of);
    if (call == launchers_.end() || key_of(*call) != key) continue;
    work.call = call->time;
    work.thread = call->thread;
    // Even cudaMemcpyAsync waits for a copy to pageable memory.
    if (work.kind == WorkKind::PageableCopy && work.ran.end <= call->time.end &&
        !gpu::waits_for_gpu(trace_.texts[call->function])) {
      trace_.threads[call->thread].waits.push_back({call->time, call->function});
    }
  }
  launchers_ = std::vector<Launcher>();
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
  for (const auto& [key, name] : gpu_names_) trace_.gpu_names.try_emplace(number(key), name);
}

Index TraceBuilder::spelling_index(const Event& range, std::int64_t event_name_id) {
  constexpr std::size_t kMostRemembered = 10'000;
  if (recent_spellings_.size() >= kMostRemembered) recent_spellings_.clear();
  const auto [spelling, is_new] =
      recent_spellings_.try_emplace(event_name_id, static_cast<Index>(trace_.spellings.size()));
  if (!is_new) return spelling->second;

  const std::string folded = gpu::fold_numbers(range.name);
  const auto [name, is_new_name] = range_names_.try_emplace(folded + '\0' + range.name_space,
                                                            static_cast<Index>(trace_.range_names.size()));
  if (is_new_name) trace_.range_names.push_back({range.name_space, folded});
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
  trace_.threads.push_back({.process_id = process_id, .process = thread_id ? process : index});
  return threads_[{process_id, thread_id}] = index;
}

}  // namespace profdb::db::timeline
