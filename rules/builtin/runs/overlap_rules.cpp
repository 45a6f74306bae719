// The rules about a GPU that moves data, or waits for other GPUs, in place of computing.

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/statistics.h"
#include "base/units.h"
#include "rules/builtin/runs/run_facts.h"

namespace profdb::rules::builtin {
namespace {

std::string time_text(double ns) { return readable(ns, "ns"); }

/// " They move 25.5 GB at 27.7 GB/s." Only a run with this finding reads its copies.
std::string copy_volume(const RunFacts& run) {
  double bytes = 0;
  double ns = 0;
  for (const DeviceTime* previous = nullptr; const DeviceTime& device : run.devices) {
    if (const DeviceTime* other = std::exchange(previous, &device);
        other != nullptr && other->report == device.report)
      continue;
    db::Rows row = run.db.query(R"(
        SELECT total(bytes), total(duration_ns) FROM transfers
        WHERE report_id = ? AND direction GLOB '*H*' AND direction != 'HtoH' AND duration_ns NOT NULL)",
                                device.report);
    row.next();
    bytes += row.real(0);
    ns += row.real(1);
  }
  if (bytes <= 0 || ns <= 0) return "";
  return fmt::format(" The copies move {} at {}.",
                     readable(bytes / static_cast<double>(run.devices.size()), "byte"),
                     readable(bytes / ns * 1e9, "byte/s"));
}

std::vector<DeviceTime> communicating(const RunFacts& run) {
  std::vector<DeviceTime> devices;
  std::ranges::copy_if(run.devices, std::back_inserter(devices),
                       [](const DeviceTime& device) { return device.communication_ns > 0; });
  return devices;
}

/// How much more of something one GPU has than the median of the others.
template <class Time>
double lead_over_others(const std::vector<DeviceTime>& devices, const DeviceTime& one, const Time& time) {
  std::vector<double> others;
  for (const DeviceTime& device : devices) {
    if (&device != &one) others.push_back(static_cast<double>(std::invoke(time, device)));
  }
  return static_cast<double>(std::invoke(time, one)) - median(std::move(others));
}

RunFinding straggler(const RunFacts& run, const std::vector<DeviceTime>& devices, const DeviceTime& slowest,
                     double wait_ns) {
  const double compute = lead_over_others(devices, slowest, &DeviceTime::compute_ns);
  const double idle = lead_over_others(devices, slowest, &DeviceTime::idle_ns);
  const double copies = lead_over_others(devices, slowest, &DeviceTime::exposed_copy_ns);
  const double most = std::max({compute, idle, copies});
  const auto [does, advice] =
      most == compute ? std::pair("computes", "Check how the work is divided, and that GPU's clocks.")
      : most == idle  ? std::pair("is idle", "Look at what its host does in its gaps.")
                      : std::pair("copies", "Check what it copies, and its link to the host.");
  return {.title = "A straggling rank",
          .message = fmt::format("The others wait {} for {}, which {} for {} longer than they do. {}",
                                 run.amount(wait_ns), slowest.label, does, time_text(most), advice),
          .at_stake_ns = wait_ns};
}

/// With no communication kernel to show the waiting, the GPUs of one job that launch about as many kernels
/// are taken to share one task.
bool share_one_task(const std::vector<DeviceTime>& devices) {
  const auto [fewest, most] = std::ranges::minmax_element(devices, {}, &DeviceTime::kernels);
  return fewest->kernels * 5 >= most->kernels * 4 &&
         std::ranges::all_of(devices, [&](const DeviceTime& device) {
           return device.rank || device.report == devices.front().report;
         });
}

}  // namespace

std::optional<RunFinding> exposed_copies(const RunFacts& run) {
  const double exposed = run.mean(&DeviceTime::exposed_host_copy_ns);
  if (!run.matters(exposed)) return std::nullopt;
  const double pageable = run.mean(&DeviceTime::exposed_pageable_copy_ns);
  const double compute = run.mean(&DeviceTime::compute_ns);
  const bool is_pageable = pageable * 2 >= exposed;

  std::string advice;
  if (is_pageable) {
    advice = fmt::format(
        " For {} of that time the host memory is pageable, which is slower and makes the host wait: pin it.",
        time_text(pageable));
  }
  advice +=
      compute * 2 >= exposed
          ? " Copy asynchronously on a stream of their own, so that kernels run meanwhile."
          : fmt::format(
                " Kernels take only {}, so overlap can hide little: keep the data on the GPU, or copy less.",
                time_text(compute));
  return RunFinding{
      .title = is_pageable ? "Pageable copies" : "Serial copies",
      .message = fmt::format("{} spends {} in copies from or to the host, with no kernel running.{}{}",
                             run.the_gpu(), run.amount(exposed), copy_volume(run), advice),
      .at_stake_ns = exposed};
}

/// A communication kernel also waits for the other ranks. So the cost of communicating is what the GPU that
/// waits least spends in it; the rest belongs to straggling_rank().
std::optional<RunFinding> exposed_communication(const RunFacts& run) {
  const std::vector<DeviceTime> devices = communicating(run);
  if (devices.empty()) return std::nullopt;
  const DeviceTime& least = *std::ranges::min_element(devices, {}, &DeviceTime::exposed_communication_ns);
  const auto exposed = static_cast<double>(least.exposed_communication_ns);
  if (!run.matters(exposed)) return std::nullopt;
  return RunFinding{
      .title = "Communication is not overlapped",
      .message = fmt::format(
          "{} {} in communication with no compute beside it, which is {:.0f}% of its communication. Start "
          "collectives earlier, on a stream of their own, or send less. This includes any wait for ranks "
          "that "
          "were not traced.",
          devices.size() == 1 ? "The GPU spends" : "Each GPU spends at least", run.amount(exposed),
          100 * exposed / static_cast<double>(least.communication_ns)),
      .at_stake_ns = exposed};
}

/// The straggler comes last to each collective, so it is the one that waits least in them.
std::optional<RunFinding> straggling_rank(const RunFacts& run) {
  if (const std::vector<DeviceTime> devices = communicating(run); devices.size() >= 2) {
    const DeviceTime& slowest = *std::ranges::min_element(devices, {}, &DeviceTime::exposed_communication_ns);
    const auto own_time = [](const DeviceTime& device) {
      return device.span_ns - device.exposed_communication_ns;
    };
    const double wait_ns =
        std::min(-lead_over_others(devices, slowest, &DeviceTime::exposed_communication_ns),
                 lead_over_others(devices, slowest, own_time));
    if (!run.matters(wait_ns)) return std::nullopt;
    return straggler(run, devices, slowest, wait_ns);
  }
  if (run.devices.size() < 2 || !share_one_task(run.devices)) return std::nullopt;
  const DeviceTime& slowest = *std::ranges::max_element(run.devices, {}, &DeviceTime::busy_ns);
  const double wait_ns = lead_over_others(run.devices, slowest, &DeviceTime::busy_ns);
  if (!run.matters(wait_ns)) return std::nullopt;
  return straggler(run, run.devices, slowest, wait_ns);
}

}  // namespace profdb::rules::builtin
