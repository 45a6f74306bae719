#include "ingest/pytorch/event_details.h"

#include <algorithm>

#include "base/text.h"
#include "gpu/operator_arguments.h"

namespace profdb::ingest::pytorch {
namespace {

std::optional<std::int64_t> bytes_in(double elements, gpu::ElementType type) {
  const double bytes = elements * type.bytes;
  return bytes > 0 && bytes < 1e18 ? std::optional(static_cast<std::int64_t>(bytes)) : std::nullopt;
}

std::optional<gpu::Collective> collective_in(const TraceEvent& event, bool is_library_range) {
  if (!event.collective.empty()) {
    const auto elements = static_cast<double>(std::max(event.elements_in, event.elements_out).value_or(0));
    return gpu::Collective{std::string(event.collective),
                           std::string(event.group.empty() ? event.group_ranks : event.group),
                           event.group_size, bytes_in(elements, gpu::element_type(event.element_type))};
  }
  // Older versions have only a range such as "nccl:all_reduce", with the tensor that is sent.
  if (!is_library_range) return std::nullopt;
  const gpu::OperatorArguments inputs(event.inputs);
  const bool has_size = !inputs[0].sizes.empty() && !contains(event.name, "gather");  // That receives more.
  return gpu::Collective{.name = std::string(event.name.substr(event.name.find(':') + 1)),
                         .bytes = !has_size ? std::nullopt : bytes_in(inputs[0].elements(), inputs[0].type)};
}

}  // namespace

TraceEvent::Number EventDetails::add(EventKind kind, const TraceEvent& event) {
  constexpr std::size_t kMostCollectives = 100'000;
  const bool is_library_range =
      kind <= EventKind::Operator && (event.name.starts_with("nccl:") || event.name.starts_with("xccl:"));
  Details details;
  if (kind == EventKind::Operator || is_library_range)
    details.first = operators_.find(event.name, event.inputs);
  if (const std::optional<gpu::Collective> collective = collective_in(event, is_library_range);
      collective && (collectives_.size() < kMostCollectives || collectives_.contains(*collective))) {
    std::shared_ptr<const gpu::Collective>& known = collectives_[*collective];
    if (!known) known = std::make_shared<const gpu::Collective>(*collective);
    details.second = known;
  }
  if (!details.first && !details.second) return std::nullopt;
  const auto [entry, is_new] = numbers_.try_emplace(std::move(details), std::ssize(details_));
  if (is_new) details_.push_back(&entry->first);
  return entry->second;
}

std::vector<EventDetails::OpenOperator>& EventDetails::open_at(const TraceEvent& event, std::int64_t time) {
  std::vector<OpenOperator>& open = open_[{event.pid.value_or(0), event.tid.value_or(0)}];
  while (!open.empty() && open.back().end <= time) open.pop_back();
  return open;
}

std::shared_ptr<const gpu::Operator> EventDetails::enter_range(const TraceEvent& event) {
  if (!event.details) return nullptr;
  auto [op, collective] = *details_.at(*event.details);
  std::vector<OpenOperator>& open = open_at(event, *event.start_ns);
  // The outer one of two says more.
  if (collective && !open.empty() && open.back().collective) collective = open.back().collective;
  if ((collective || !open.empty()) && open.size() < OpenRanges::kMaxOpen)
    open.push_back({*event.start_ns + event.duration_ns.value_or(0), collective});
  return op;
}

std::shared_ptr<const gpu::Collective> EventDetails::collective_of(const TraceEvent& kernel,
                                                                   std::int64_t launch_time_ns) {
  if (kernel.details) return details_.at(*kernel.details)->second;
  if (!kernel.pid) return nullptr;
  const std::vector<OpenOperator>& open = open_at(kernel, launch_time_ns);
  return open.empty() ? nullptr : open.back().collective;
}

}  // namespace profdb::ingest::pytorch
