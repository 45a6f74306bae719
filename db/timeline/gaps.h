#pragma once

// Why a GPU did nothing. docs/timeline.md describes the causes.

#include <cstdint>
#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "db/timeline/trace.h"

namespace profdb::db::timeline {

struct Cause {
  std::string_view kind;
  Index function = kNone;    ///< In Trace::texts.
  Index range_name = kNone;  ///< In Trace::range_names.
  auto operator<=>(const Cause&) const = default;
};

struct Gap {
  Interval time;
  Cause cause;
  const Range* range = nullptr;
  Index next_work = kNone;  ///< In Trace::work_names.
};

struct IdleTime {
  struct Total {
    std::int64_t gaps = 0;
    std::int64_t idle_ns = 0;
  };
  std::map<Cause, Total> by_cause;  ///< Adds up to all the idle time.
  std::vector<Gap> longest;         ///< In no order.
  std::int64_t lost_ns = 0;         ///< In gaps that were not idle, but whose work the trace lacks.
};

/// `work` is that of one GPU, by start, and is not empty. `window` covers it.
IdleTime explain_gaps(const Trace& trace, std::span<const Work> work, Interval window);

}  // namespace profdb::db::timeline
