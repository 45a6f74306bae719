#pragma once

// Where the time of a traced run went. All text here is plain, and unescaped; empty text means "none" or
// "unknown". The views `timeline_*` have the same data, and docs/timeline.md describes each field.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "profdb/database.h"
#include "profdb/format.h"
#include "profdb/ids.h"
#include "profdb/match_options.h"

namespace profdb {

struct TimelineOptions {
  std::string run;  ///< A name, an id or "latest". By default, the newest run that has a trace.
  /// The most rows in each list of idle times, gaps, ranges and kernels; 0 for all.
  std::int64_t limit = 5;
  AliasOptions aliases;  ///< For kernels that were profiled under another name.
};

/// One GPU in one trace of the run.
struct DeviceTime {
  std::int64_t device = 0;
  std::string name;
  ReportId report{};
  std::optional<std::int64_t> rank;
  std::string label;  ///< Tells it from the others of the run: "GPU 0", "rank 3".
  std::int64_t kernels = 0;
  std::int64_t kernel_ns = 0;
  std::int64_t span_ns = 0;
  std::int64_t busy_ns = 0;
  std::int64_t compute_ns = 0;
  std::int64_t communication_ns = 0;
  std::int64_t copy_ns = 0;
  std::int64_t overlap_ns = 0;
  std::int64_t exposed_communication_ns = 0;
  std::int64_t exposed_host_copy_ns = 0;
  std::int64_t exposed_pageable_copy_ns = 0;
  std::int64_t window_ns = 0;
  std::string vendor;

  std::int64_t idle_ns() const { return window_ns - busy_ns; }
  /// How long its part of the run took, also while its work was lost.
  std::int64_t length_ns() const { return std::max(span_ns, window_ns); }
  std::int64_t exposed_copy_ns() const { return busy_ns - compute_ns - exposed_communication_ns; }
};

/// Over all GPUs.
struct IdleCause {
  std::string cause;
  std::string api_call;
  std::string range;
  std::int64_t gaps = 0;
  double idle_ns = 0;
};

struct Gap {
  std::size_t device = 0;  ///< An index into Timeline::devices.
  std::int64_t start_ns = 0;
  std::int64_t duration_ns = 0;
  std::string cause;
  std::string api_call;
  std::string range;
  std::string next_work;
};

/// Over all threads and traces.
struct RangeTime {
  std::string domain;
  std::string name;
  std::int64_t count = 0;
  double wall_ns = 0;
  double gpu_ns = 0;
  std::int64_t launches = 0;
};

/// The passes of the main loop in one process; of a server, those of one phase.
struct StepTime {
  std::string name;
  ReportId report{};
  std::optional<std::int64_t> rank;
  std::optional<std::int64_t> pid;
  std::int64_t count = 0;
  double median_wall_ns = 0;
  double min_wall_ns = 0;
  double max_wall_ns = 0;
  double median_gpu_ns = 0;
};

/// The exchanges of one kind and size, over all ranks.
struct CollectiveTime {
  std::string name;
  std::string process_group;
  std::optional<std::int64_t> group_size;
  std::optional<std::int64_t> bytes;  ///< Of one of them.
  std::int64_t traced_ranks = 0;
  std::int64_t count = 0;  ///< On all those ranks together, like the times.
  double total_ns = 0;
  /// The part of that spent waiting for the last of the traced ranks. Empty where they cannot be lined up.
  std::optional<double> wait_ns;
  std::optional<double> bytes_per_second;      ///< Without that wait.
  std::optional<double> bus_bytes_per_second;  ///< What each link carries, as nccl-tests count it.
};

/// What a rule says about a whole run.
struct RunFinding {
  std::string rule;
  std::string title;
  std::string message;
  double at_stake_ns = 0;  ///< The most by which a fix could shorten the run.
  double share = 0;        ///< That as a fraction of the run. Both are 0 where the rule gave no estimate.
  std::string type = "optimization";
  RuleAuthor author = RuleAuthor::Profdb;
};

/// What a rule said about the Nsight Compute launches of a traced kernel.
struct KernelFinding {
  std::string rule;
  std::string title;
  std::optional<double> at_stake_ns;  ///< The rule's estimate, applied to the kernel's time in the trace.
};

struct TracedKernel {
  std::string label;
  std::string stable_name;
  std::int64_t launches = 0;
  double total_ns = 0;
  double share = 0;  ///< Of the GPUs' windows.
  std::string
      profiled_in;  ///< The newest run in which Nsight Compute measured it, if possible on this GPU model.
  std::string profiled_device;  ///< The GPU on which it did.
  std::string bottleneck;       ///< As in KernelSummary.
  std::vector<KernelFinding> findings;
  std::string ncu_command;  ///< For one that was never profiled, and can be.
  std::string name;         ///< The function name.
  ActionId action{};        ///< Its longest launch.
};

/// Each list has its largest time first, except for devices and steps.
struct Timeline {
  std::string run;
  std::vector<DeviceTime> devices;
  std::vector<RunFinding> findings;
  std::vector<IdleCause> idle;
  std::vector<Gap> gaps;
  std::vector<StepTime> steps;
  std::vector<RangeTime> ranges;
  std::vector<TracedKernel> kernels;
  std::vector<std::string> notes;  ///< What the trace lacks, or has wrong.
  std::vector<CollectiveTime> collectives;
};

/// Throws NotFound if the run has no trace of Nsight Systems or PyTorch.
Timeline timeline(const Database& database, const TimelineOptions& options = {});

/// CSV has only the devices.
std::string to_string(const Timeline& result, Format format = Format::Table);

/// Writes any run, by default the latest, as Trace Event JSON, which Perfetto's viewer opens. Returns the
/// number of events.
std::size_t export_trace(const Database& database, const std::filesystem::path& path,
                         const std::string& run = {});

}  // namespace profdb
