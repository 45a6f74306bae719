#include "db/timeline/device_times.h"

#include <fmt/format.h>

#include <filesystem>
#include <functional>
#include <set>
#include <string>
#include <utility>

#include "base/ranges.h"
#include "db/query/kernel_names.h"
#include "db/timeline/gpu_time.h"
#include "db/timeline/stored_trace.h"

namespace profdb::db {
namespace {

/// Uses the first way of naming the GPUs that tells them apart.
void add_labels(std::vector<DeviceTime>& devices, const std::vector<std::string>& paths) {
  const auto gpu = [&](std::size_t i) { return fmt::format("GPU {}", devices[i].device); };
  const auto rank = [&](std::size_t i) {
    return devices[i].rank && devices.size() > 1 ? fmt::format("rank {}", *devices[i].rank) : gpu(i);
  };
  const std::function<std::string(std::size_t)> ways[] = {
      rank,
      [&](std::size_t i) { return devices[i].rank ? rank(i) + " " + gpu(i) : gpu(i); },
      [&](std::size_t i) { return std::filesystem::path(paths[i]).filename().string() + " " + gpu(i); },
      [&](std::size_t i) { return fmt::format("report {} {}", raw(devices[i].report), gpu(i)); },
  };
  for (const auto& label : ways) {
    std::set<std::string> distinct;
    for (std::size_t i = 0; i < devices.size(); ++i) distinct.insert(devices[i].label = label(i));
    if (distinct.size() == devices.size()) return;
  }
}

/// `devices` are those of one trace.
void apply_patterns(Connection& db, RunId run, std::span<DeviceTime> devices,
                    std::span<const std::string> communication) {
  const ReportId report = devices.front().report;
  std::set<std::int64_t> kernels;
  bool has_new_one = false;
  for (const auto id :
       db.list<KernelId>("SELECT DISTINCT kernel_id FROM _report_kernels WHERE report_id = ?", report)) {
    gpu::KernelName name = read_kernel_name(db, id);

    add_trace_facts(db, run, id, {}, name);
    const bool fits =
        std::ranges::any_of(communication, [&](const std::string& it) { return name.fits(it); });
    if (fits || name.communicates) kernels.insert(raw(id));
    has_new_one |= fits && !name.communicates;
  }
  if (!has_new_one) return;

  const timeline::Trace trace = read_trace(db, report, std::move(kernels));
  const auto parts = trace.by_device();
  for (std::size_t i = 0; parts.size() == devices.size() && i < parts.size(); ++i) {
    const timeline::GpuTime time = timeline::split_gpu_time(parts[i]);
    devices[i].compute_ns = time.compute_ns;
    devices[i].communication_ns = time.communication_ns;
    devices[i].overlap_ns = time.overlap_ns;
    devices[i].exposed_communication_ns = time.exposed_communication_ns;
  }
}

}  // namespace

std::vector<DeviceTime> device_times(Connection& db, RunId run, std::span<const std::string> communication) {
  std::vector<DeviceTime> devices;
  std::vector<std::string> paths;
  Rows row = db.query(R"(
      SELECT r.path, d.device, gpu_name, report_id, r.rank, kernels, kernel_ns, span_ns, busy_ns, compute_ns,
             communication_ns, copy_ns, overlap_ns, exposed_communication_ns, exposed_host_copy_ns,
             exposed_pageable_copy_ns, window_ns, vendor
      FROM timeline_devices d JOIN reports r USING (report_id)
      WHERE d.run_id = ? ORDER BY r.rank, report_id, d.device)",
                      run);
  while (row.next()) {
    paths.emplace_back(row.text(0));
    devices.push_back({.device = row.integer(1),
                       .name = row.get<std::string>(2),
                       .report = row.get<ReportId>(3),
                       .rank = row.get<std::optional<std::int64_t>>(4),
                       .kernels = row.integer(5),
                       .kernel_ns = row.integer(6),
                       .span_ns = row.integer(7),
                       .busy_ns = row.integer(8),
                       .compute_ns = row.integer(9),
                       .communication_ns = row.integer(10),
                       .copy_ns = row.integer(11),
                       .overlap_ns = row.integer(12),
                       .exposed_communication_ns = row.integer(13),
                       .exposed_host_copy_ns = row.integer(14),
                       .exposed_pageable_copy_ns = row.integer(15),
                       .window_ns = row.integer(16),
                       .vendor = row.get<std::string>(17)});
  }
  add_labels(devices, paths);
  for (auto first = devices.begin(); !communication.empty() && first != devices.end();) {
    const auto end =
        std::find_if(first, devices.end(), [&](const DeviceTime& it) { return it.report != first->report; });
    apply_patterns(db, run, {std::exchange(first, end), end}, communication);
  }
  return devices;
}

std::vector<DeviceTime> working_devices(std::vector<DeviceTime> devices) {
  std::int64_t most_busy_ns = 0;
  for (const DeviceTime& device : devices) most_busy_ns = std::max(most_busy_ns, device.busy_ns);
  std::erase_if(devices, [&](const DeviceTime& it) {
    return it.busy_ns < most_busy_ns / 10 && it.communication_ns == 0;
  });
  return devices;
}

double time_of_run(Connection& db, RunId run) {
  const std::vector<DeviceTime> devices = working_devices(device_times(db, run));
  if (devices.empty())
    return db.find<double>("SELECT total(total_ns) FROM _run_kernels WHERE run_id = ?", run).value_or(0);
  return std::max(1.0, sum_of(devices, &DeviceTime::length_ns) / static_cast<double>(devices.size()));
}

}  // namespace profdb::db
