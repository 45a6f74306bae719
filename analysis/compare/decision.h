#pragma once

// The one place where a verdict is made.

#include <optional>

#include "analysis/noise/estimate.h"

namespace profdb::analysis {

/// What is known about a change besides its size.
struct Evidence {
  struct Clock {
    double before = 0;  ///< In cycles per nanosecond.
    double after = 0;
    double time = 0;  ///< The change of the duration, as a fraction.

    double change() const { return after / before - 1; }
    double cycles() const { return (1 + time) * after / before - 1; }
  };
  std::optional<Clock> clock;
  bool is_one_launch = false;    ///< Without the slowest launch of each side, the time is level.
  bool is_count = false;         ///< It is a total time, of another number of launches.
  bool is_waiting = false;       ///< A communication kernel, with no sign that the transfer itself is slower.
  bool is_taken_over = false;    ///< More launches, in a run that is faster as a whole.
  bool has_absorbed = false;     ///< A module, and one inside it is gone, as under torch.compile.
  bool is_incomparable = false;  ///< Some of the launches were not recorded or not timed on one side.
  bool lacks_direction = false;  ///< Nothing tells whether higher or lower is better.
};

/// Why a verdict is what it is.
enum class Why {
  Threshold,
  Clock,
  FasterClock,
  Waiting,
  TakenOver,
  Absorbed,
  Usual,
  Disagreement,
  OneLaunch,
  Count,
  Incomparable,
  Direction,
};

struct Decision {
  Verdict verdict = Verdict::Unchanged;
  Why cause = Why::Threshold;
  bool in_doubt = false;  ///< More runs of the candidate could change whether it fails.
  bool is_large = false;  ///< It is not proven, but too large to pass.

  bool fails() const { return verdict == Verdict::Regressed || cause == Why::Direction; }
};

/// An unproven large slowdown is a regression, unless the caller can measure again.
Decision decide(const Movement& estimate, const Evidence& evidence, double assumed_floor,
                bool can_measure_again);

}  // namespace profdb::analysis
