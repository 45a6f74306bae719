#include "db/timeline/gpu_time.h"

#include <algorithm>
#include <array>

namespace profdb::db::timeline {
namespace {

/// The latest end of each kind of work that has begun.
using Ends = std::array<std::int64_t, static_cast<std::size_t>(WorkKind::PageableCopy) + 1>;

/// Nothing new begins during `stretch`, so each kind runs from its start for some time, and then stops.
void count_stretch(Interval stretch, const Ends& ends, GpuTime& time) {
  const auto running = [&](WorkKind kind) {
    return stretch.overlap({stretch.start, ends.at(static_cast<std::size_t>(kind))});
  };
  const std::int64_t compute = std::max(running(WorkKind::Kernel), running(WorkKind::Graph));
  const std::int64_t communication = running(WorkKind::Communication);
  const std::int64_t pageable = running(WorkKind::PageableCopy);
  const std::int64_t host = std::max(pageable, running(WorkKind::HostCopy));
  const std::int64_t copy = std::max(host, running(WorkKind::DeviceCopy));
  const std::int64_t kernels = std::max(compute, communication);

  time.busy_ns += std::max(kernels, copy);
  time.compute_ns += compute;
  time.communication_ns += communication;
  time.copy_ns += copy;
  time.overlap_ns += std::max(std::min(compute, communication), std::min(kernels, copy));
  time.exposed_communication_ns += kernels - compute;
  time.exposed_host_copy_ns += std::max(host, kernels) - kernels;
  time.exposed_pageable_copy_ns += std::max(pageable, kernels) - kernels;
}

}  // namespace

GpuTime split_gpu_time(std::span<const Work> work) {
  GpuTime time{.span = work.front().ran};
  Ends ends{};
  ends.fill(time.span.start);
  std::int64_t now = time.span.start;
  for (const Work& next : work) {
    count_stretch({now, next.ran.start}, ends, time);
    now = next.ran.start;
    std::int64_t& end = ends.at(static_cast<std::size_t>(next.kind));
    end = std::max(end, next.ran.end);
    time.span.end = std::max(time.span.end, next.ran.end);
    if (next.kind == WorkKind::Kernel || next.kind == WorkKind::Communication) {
      ++time.kernels;
      time.kernel_ns += static_cast<double>(next.ran.length());
    }
  }
  count_stretch({now, time.span.end}, ends, time);
  return time;
}

}  // namespace profdb::db::timeline
