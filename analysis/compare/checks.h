#pragma once

// Evidence on whether a change of a kernel's time is the build's doing. Each needs a paired kernel with a
// time on both sides, and changes nothing.

#include "analysis/compare/kernel.h"

namespace profdb::analysis {

/// A kernel of a trace that exchanges data, and so mostly waits for the other GPUs. This takes any kernel.
bool is_communication(const Kernel& kernel);

/// Empty unless both sides have cycles.
std::optional<Evidence::Clock> check_clock(db::Connection& db, const Kernel& kernel);

/// Whether the time is level but for the slowest launch, which may be a warm-up or have been interrupted.
bool check_one_launch(const Kernel& kernel, double floor);

/// Whether it is a communication kernel whose shortest launch, which waited least, is not much slower.
bool check_waiting(const Kernel& kernel);

// Of a measurement's timed launches, less the time for which each only waited for the one before it on its
// stream. Empty without any. Of two launches, neither is left out.
std::optional<double> mean_of(const Measurement& measurement);
std::optional<double> mean_without_slowest(const Measurement& measurement);
/// By way of that mean, so that launches without a time do not pass for time saved.
std::optional<double> total_time_of(const Measurement& measurement);

}  // namespace profdb::analysis
