#include "ingest/pytorch/record_builder.h"

#include <algorithm>
#include <array>

#include "ingest/printed/function_name.h"
#include "ingest/pytorch/limits.h"

namespace profdb::ingest::pytorch {
namespace {

/// The NVTX category that tells operators from the program's own annotations.
constexpr std::uint32_t kOperatorCategory = 1;

constexpr auto kDirections = std::to_array<std::string_view>(
    {"HtoD", "DtoH", "DtoD", "PtoP", "HtoH", "HtoA", "AtoH", "AtoA", "AtoD", "DtoA"});

std::string_view memory_in(std::string_view text) {
  if (text.find("Pageable") != std::string_view::npos) return "pageable";
  if (text.find("Pinned") != std::string_view::npos) return "pinned";
  if (text.find("Managed") != std::string_view::npos) return "managed";
  if (text.find("Array") != std::string_view::npos) return "array";
  return text.find("Device") != std::string_view::npos ? "device" : "";
}

std::optional<db::Dim3> shape_of(const std::vector<std::int64_t>& sizes) {
  if (sizes.empty()) return std::nullopt;
  db::Dim3 shape{};
  std::ranges::copy(sizes, shape.begin());
  return shape;
}

OpenRanges::Thread thread_of(const TraceEvent& event) {
  return {event.pid.value_or(0), event.tid.value_or(0)};
}

}  // namespace

db::Record RecordBuilder::build(EventKind kind, const TraceEvent& event, std::int64_t host_time_ns) {
  if (kind >= EventKind::Call && event.pid) process_ = db::Process{*event.pid};
  if (kind == EventKind::Kernel) return kernel(event, host_time_ns - origin_ns_);
  if (kind == EventKind::Call) {
    return db::ApiCall{event.name, start_of(event), event.duration_ns,
                       process_,   event.tid,       event.correlation};
  }
  if (kind < EventKind::Call) return range(event, kind == EventKind::Operator);
  return transfer(event, kind == EventKind::Memset);
}

db::Event RecordBuilder::range(const TraceEvent& event, bool is_operator) {
  db::Event record{.name_space = std::string(db::kDefaultDomain),
                   .name = event.name,
                   .kind = "push_pop",
                   .start_ns = start_of(event),
                   .duration_ns = event.duration_ns,
                   .thread_id = event.tid};
  if (event.pid) record.process = db::Process{*event.pid};
  OpenRanges::Range opened{.domain_name = record.name_space, .attributes = {.name = event.name}};
  if (event.duration_ns) opened.end = *record.start_ns + *event.duration_ns;
  if (is_operator) {
    record.namespace_id = opened.attributes.category = kOperatorCategory;
    opened.attributes.has_attributes = true;
  }
  record.depth = open_.open(thread_of(event), *record.start_ns, std::move(opened));
  if (!record.depth)
    diagnostics_.add("too_many_ranges", "a range was nested too deeply to count for its launches");
  return record;
}

db::Action RecordBuilder::kernel(const TraceEvent& event, std::int64_t launch_time_ns) {
  db::Action action{.name = event.name.empty() ? "<unnamed>" : std::string(function_name(event.name)),
                    .demangled_name = event.name,
                    .mangled_name = event.name.starts_with("_Z") ? event.name : "",
                    .grid = shape_of(event.grid),
                    .block = shape_of(event.block),
                    .process = process_,
                    .thread_id = event.tid,
                    .context_id = event.context,
                    .stream_id = event.stream,
                    .api_call_id = event.correlation,
                    .start_ns = start_of(event)};
  if (event.pid) {
    action.nvtx = open_.state_of(thread_of(event), launch_time_ns);
  } else {
    diagnostics_.add("no_launch_call", "a kernel's launching call was not traced, so it has no ranges");
  }
  if (event.duration_ns) action.duration_ns = static_cast<double>(*event.duration_ns);
  if (event.registers >= 0) action.resources.registers = event.registers;
  if (event.shared_bytes >= 0) action.resources.shared_bytes = event.shared_bytes;
  if (event.device >= 0) action.device = device(*event.device);
  return action;
}

std::shared_ptr<const db::Device> RecordBuilder::device(std::int64_t ordinal) {
  if (const auto known = devices_.find(ordinal); known != devices_.end()) return known->second;
  if (devices_.size() >= kMostGpus) devices_.clear();
  db::Device gpu;
  if (const auto listed = facts_.gpus.find(ordinal); listed != facts_.gpus.end()) {
    gpu = listed->second;
  } else if (!facts_.gpus.empty()) {
    // On ROCm, kernels can number their GPU otherwise than deviceProperties does.
    gpu.warp_size = facts_.gpus.begin()->second.warp_size;
  }
  gpu.vendor = facts_.vendor;
  gpu.ordinal = ordinal;
  return devices_[ordinal] = std::make_shared<const db::Device>(std::move(gpu));
}

/// From "Memcpy HtoD (Pageable -> Device)" or "Memset (Device)".
db::Transfer RecordBuilder::transfer(const TraceEvent& event, bool is_memset) const {
  const std::string_view name = event.name;
  const std::size_t arrow = name.find("->");
  db::Transfer record{
      .is_memset = is_memset,
      .start_ns = start_of(event),
      .duration_ns = event.duration_ns,
      .bytes = event.bytes,
      .source_memory = arrow == std::string_view::npos ? "" : memory_in(name.substr(0, arrow)),
      .destination_memory = memory_in(name.substr(arrow == std::string_view::npos ? 0 : arrow)),
      .process = process_,
      .device = event.device,
      .stream_id = event.stream,
      .api_call_id = event.correlation};
  for (const std::string_view direction : kDirections) {
    if (name.find(direction) != std::string_view::npos) record.direction = direction;
  }
  return record;
}

}  // namespace profdb::ingest::pytorch
