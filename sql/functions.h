#pragma once

struct sqlite3;

namespace profdb::sql {

/// Adds those of profdb's SQL functions that read no private table to a connection. The views use none of
/// them.
void register_functions(sqlite3* connection);

/// median(x), percentile(x, p), stddev(x) and geomean(x), as aggregates and as window functions. They pass
/// over NULL, and refuse text. The others let named queries call gpu/, so that they need no second definition
/// of what it knows:
/// - `rank_stalls(name, value)` gives a JSON array of `{"reason", "share"}`, largest first.
/// - `rank_lines(file, line, name, value)` gives one of `{"file", "line", "share", "samples", "instructions",
///   "stall"}`, hottest first. Instructions whose file is NULL count only towards the total.
/// - `is_stall_metric(name)` and `is_line_metric(name)` tell the metrics that those two read.
void register_aggregates(sqlite3* connection);

}  // namespace profdb::sql
