#pragma once

struct sqlite3;

namespace profdb::sql {

/// median(x), percentile(x, p), stddev(x) and geomean(x), as aggregates and as window functions.
/// They pass over NULL, and refuse text.
void register_aggregates(sqlite3* connection);

}  // namespace profdb::sql
