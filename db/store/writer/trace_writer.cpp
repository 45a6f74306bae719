#include "db/store/writer/trace_writer.h"

#include <fmt/format.h>

#include <cmath>
#include <string_view>
#include <utility>

#include "db/store/traits.h"
#include "db/timeline/summary.h"
#include "db/timeline/trace_builder.h"

namespace profdb::db {
namespace {

using timeline::TraceBuilder;

constexpr std::size_t kMostRememberedNames = 10'000;

/// Nsight Systems adds the CUDA release that introduced a function: "cudaMemcpy_v3020".
std::string_view without_version(std::string_view name) {
  const std::size_t at = name.rfind("_v");
  const bool is_version = at != std::string_view::npos && name.size() >= at + 6 &&
                          name.find_first_not_of("0123456789", at + 2) == std::string_view::npos;
  return is_version ? name.substr(0, at) : name;
}

}  // namespace

TraceWriter::TraceWriter(Connection& db, ReportId report)
    : db_(db), report_(report), transfers_(db, "_transfers"), calls_(db, "_api_calls") {
  if (traits_of(db, report).has_timeline) timeline_ = std::make_unique<TraceBuilder>();
}

TraceWriter::~TraceWriter() = default;

void TraceWriter::add(const Transfer& transfer, ProcessId process) {
  transfers_.add({report_, transfer_count_++, transfer.is_memset ? Param() : Param(transfer.direction),
                  transfer.start_ns, transfer.duration_ns, transfer.bytes,
                  unless_empty(transfer.source_memory), unless_empty(transfer.destination_memory),
                  transfer.device, transfer.stream_id, process, transfer.api_call_id});
  if (!timeline_) return;
  const bool is_pageable = transfer.source_memory == "pageable" || transfer.destination_memory == "pageable";
  timeline_->add({transfer.start_ns, transfer.duration_ns, process},
                 TraceBuilder::Copy{transfer.is_memset ? "" : transfer.direction, is_pageable,
                                    transfer.device.value_or(0), transfer.api_call_id});
}

void TraceWriter::add(const ApiCall& call, ProcessId process) {
  const std::int64_t id = name_id(call.name);
  calls_.add({report_, call_count_++, id, call.start_ns, call.duration_ns, process, call.thread_id,
              call.api_call_id});
  if (!timeline_) return;
  timeline_->add({call.start_ns, call.duration_ns, process},
                 TraceBuilder::CudaCall{id, without_version(call.name), call.thread_id, call.api_call_id});
}

void TraceWriter::add(const VisibleGpu& gpu, ProcessId process) {
  if (timeline_) timeline_->add_gpu(process, gpu.device, gpu.gpu);
}

void TraceWriter::note(const Action& action, std::int64_t kernel_id, const Value& duration_ns,
                       std::optional<std::int64_t> device_id, ProcessId process) {
  const double* duration = std::get_if<double>(&duration_ns);
  if (!timeline_ || duration == nullptr) return;
  const Device& gpu = device(device_id);
  timeline_->add(
      {action.start_ns, std::llround(*duration), process},
      TraceBuilder::Launch{kernel_id, action.name, action.demangled_name, action.workload != Workload::Kernel,
                           gpu.ordinal, gpu.name, action.api_call_id});
}

void TraceWriter::note(const Event& event, std::int64_t event_name_id, ProcessId process) {
  const bool nests = event.kind == "push_pop";
  if (!timeline_ || (!nests && event.kind != "start_end")) return;
  timeline_->add({event.start_ns, event.duration_ns, process},
                 TraceBuilder::NamedRange{event_name_id, event.name_space, event.name,
                                          nests ? event.thread_id : std::nullopt});
}

void TraceWriter::finish() {
  transfers_.flush();
  calls_.flush();
  if (timeline_) summarize_trace(db_, report_, std::move(*std::exchange(timeline_, nullptr)).finish());
}

const TraceWriter::Device& TraceWriter::device(std::optional<std::int64_t> device_id) {
  const auto [entry, is_new] = devices_.try_emplace(device_id);
  if (is_new) {
    Rows row = db_.query("SELECT ordinal, name FROM _devices WHERE device_id = ?", device_id);
    if (row.next()) entry->second = {row.integer(0), row.get<std::string>(1)};
  }
  return entry->second;
}

std::int64_t TraceWriter::name_id(const std::string& name) {
  if (const auto known = name_ids_.find(name); known != name_ids_.end()) return known->second;
  if (name_ids_.size() >= kMostRememberedNames) name_ids_.clear();
  const std::string_view stored = without_version(name);
  const auto id = db_.find<std::int64_t>("SELECT api_name_id FROM _api_names WHERE name = ?", stored);
  return name_ids_[name] = id ? *id : db_.insert("INSERT INTO _api_names (name) VALUES (?)", stored);
}

Event as_event(const Transfer& copy) {
  const std::int64_t bytes = copy.bytes.value_or(0);
  return {.name_space = "CUDA",
          .name = fmt::format("memcpy {}", copy.direction),
          .kind = "memcpy",
          .start_ns = copy.start_ns,
          .duration_ns = copy.duration_ns,
          .value = bytes,
          .process = copy.process,
          .payload = fmt::format(R"({{"bytes":{},"device":{},"stream":{}}})", bytes, copy.device.value_or(0),
                                 copy.stream_id.value_or(0))};
}

}  // namespace profdb::db
