#include "db/store/traits.h"

#include "db/store/connection.h"

namespace profdb::db {

void store_traits(Connection& db, const std::string& format, const Traits& it) {
  db.execute(R"(
      INSERT OR IGNORE INTO _formats (format, profiler, has_counters, has_timeline, is_suite, is_printed, coarsest_tick_ns,
        is_benchmark, is_compiled)
      VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?))",
             format, it.profiler, it.has_counters, it.has_timeline, it.is_suite, it.is_printed,
             it.coarsest_tick_ns, it.is_benchmark, it.is_compiled);
}

Traits traits_of(Connection& db, ReportId report) {
  return db
      .row<Traits, 8>(R"(
      SELECT profiler, has_counters, has_timeline, is_suite, is_printed, coarsest_tick_ns, is_benchmark, is_compiled
      FROM _reports JOIN _formats USING (format) WHERE report_id = ?)",
                      report)
      .value_or(Traits());
}

bool is_traced(Connection& db, RunId run) {
  return db
      .query("SELECT 1 FROM _reports JOIN _formats USING (format) WHERE run_id = ? AND has_timeline", run)
      .next();
}

}  // namespace profdb::db
