#pragma once

#include <string>

#include "profdb/ids.h"

namespace profdb::db {

class Connection;

/// What the files of an input format can tell. The view `formats` describes the fields. They are stored with
/// the first report of each format, so that no other layer needs a list of formats.
struct Traits {
  std::string profiler;
  bool has_counters = false;
  bool has_timeline = false;
  bool is_suite = false;
  bool is_printed = false;
  double coarsest_tick_ns = 0;  ///< Some versions of the profiler round all durations to this; else 0.
  bool is_benchmark = false;
  bool is_compiled = false;

  auto operator<=>(const Traits&) const = default;
};

void store_traits(Connection& db, const std::string& format, const Traits& traits);
Traits traits_of(Connection& db, ReportId report);

/// Whether any of its reports has a timeline.
bool is_traced(Connection& db, RunId run);

}  // namespace profdb::db
