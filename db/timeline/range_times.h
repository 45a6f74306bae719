#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "db/timeline/trace.h"

namespace profdb::db::timeline {

/// The view `timeline_ranges` describes the fields.
struct RangeTime {
  std::int64_t count = 0;
  double wall_ns = 0;
  double gpu_ns = 0;
  std::int64_t launches = 0;
};

struct Step {
  Index thread = kNone;
  Index name = kNone;  ///< In Trace::range_names.
  Interval host;
  Interval whole;  ///< From the end of the step before it, if that was later, until its work had ended too.
  RangeTime time;
};

struct RangeTimes {
  std::vector<RangeTime> by_name;  ///< Like Trace::range_names.

  std::vector<Step> steps;  ///< By start.
};

/// GPU time counts for the ranges that were open when it was launched, wherever it then ran.
RangeTimes time_ranges(const Trace& trace);

/// The span of one GPU's work, widened to the steps of the processes that used it.
Interval window_of(const Trace& trace, std::span<const Work> work, Interval span,
                   std::span<const Step> steps);

}  // namespace profdb::db::timeline
