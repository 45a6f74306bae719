#pragma once

// Whether two launches did the same job, and so whether their durations can be compared.

#include "analysis/diff/profile.h"

namespace profdb::analysis {

/// A kernel's launches in one run.
struct AllLaunches {
  std::size_t count = 0;
  double total_ns = 0;
};

struct JobMatch {
  bool is_other_problem = false;  ///< Or one is a debug build.
  bool has_same_work = false;     ///< The same arithmetic or, where that is unknown, as much data.
  bool has_same_arithmetic = false;
  /// The same work is split into more launches, or joined into fewer, so only their totals compare.
  bool is_shared_out = false;
  AllLaunches before;
  AllLaunches after;
};

JobMatch match_jobs(db::Connection& db, const ProfilePair& pair);

}  // namespace profdb::analysis
