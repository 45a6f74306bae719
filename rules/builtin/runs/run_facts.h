#pragma once

// What the rules about a whole run share.

#include <optional>
#include <string>
#include <vector>

#include "base/ranges.h"
#include "db/store/connection.h"
#include "db/timeline/stored_operators.h"
#include "profdb/timeline.h"

namespace profdb::rules::builtin {

/// Less than this is a few launches, such as those of a test.
inline constexpr double kLeastNs = 250'000;

/// A run's GPUs work side by side, so a time at stake is their mean, and not their sum.
struct RunFacts {
  db::Connection& db;
  std::vector<DeviceTime> devices;  ///< Those of db::working_devices(); not empty.
  RunId run{};
  std::vector<db::OperatorRow> operators = db::read_operators(db, run);

  template <class Time>
  double mean(const Time& time) const {
    return sum_of(devices, time) / static_cast<double>(devices.size());
  }

  double share_of_span(double ns) const;
  bool matters(double ns) const;
  /// "652 ms (36% of the run)"
  std::string amount(double ns) const;
  /// "The GPU", or "On average, each GPU"
  std::string the_gpu() const;
};

// Each rule gives its title, message and time at stake.
std::optional<RunFinding> launch_bound(const RunFacts& run);
std::optional<RunFinding> idle_after_sync(const RunFacts& run);
std::optional<RunFinding> late_host(const RunFacts& run);
std::optional<RunFinding> other_idle(const RunFacts& run);
std::optional<RunFinding> exposed_copies(const RunFacts& run);
std::optional<RunFinding> exposed_communication(const RunFacts& run);
std::optional<RunFinding> straggling_rank(const RunFacts& run);
std::optional<RunFinding> slow_matmul(const RunFacts& run);
std::optional<RunFinding> unaligned_matmul(const RunFacts& run);
std::optional<RunFinding> fp32_matmul(const RunFacts& run);
std::optional<RunFinding> unfused_elementwise(const RunFacts& run);
std::optional<RunFinding> copies_and_casts(const RunFacts& run);

}  // namespace profdb::rules::builtin
