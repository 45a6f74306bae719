#pragma once

// The work that a launch did, and its place on the roofline of device memory.

#include <optional>
#include <string>
#include <vector>

#include "gpu/work.h"

namespace profdb::gpu {

/// Each number is unknown where the report lacks what it needs.
struct Work {
  std::optional<double> seconds;
  std::optional<double> instructions;     ///< Executed, counted once for a warp.
  std::optional<double> requested_bytes;  ///< Of global memory, if every access were coalesced.
  std::optional<double> dram_bytes;       ///< Read and written.
  std::optional<double> peak_dram_bytes_per_second;
  std::string dram_metric;      ///< One that `dram_bytes` was read from.
  std::vector<PipeWork> pipes;  ///< Those that did work, in the order of Pipe.
  /// Whether the report counts any operations. If not, `pipes` has only some that were seen to be busy.
  bool counts_operations = false;

  /// Null for a pipe that is not known to have worked.
  const PipeWork* find(Pipe pipe) const;
  /// The pipe that was busiest or, without peaks, did the most operations. Null where none was counted.
  const PipeWork* leading_pipe() const;

  std::optional<double> per_second(std::optional<double> amount) const;
  /// The share of the duration that the counted work needs at the peak.
  std::optional<double> busy_share(const PipeWork& pipe) const;
  std::optional<double> dram_share() const;

  /// Operations for each byte of device memory.
  std::optional<double> intensity(const PipeWork& pipe) const;
  /// The intensity from which on the pipe, and not device memory, limits the rate.
  std::optional<double> ridge(const PipeWork& pipe) const;
  /// The most operations in a second that the pipe and device memory allow at this intensity.
  std::optional<double> roof(const PipeWork& pipe) const;
};

Work work_done(const IAction& action);

/// The share of the traffic of device memory that `needed_bytes` do not account for; 0 where it is unknown.
double avoidable_dram_share(const IAction& action, double needed_bytes);

}  // namespace profdb::gpu
