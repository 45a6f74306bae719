// What a comparison and a history cost, in SQLite's own steps, which no other load on the machine changes.

#include <gtest/gtest.h>
#include <sqlite3.h>

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "analysis/compare/comparison.h"
#include "analysis/history/history.h"

namespace profdb::analysis {
namespace {

/// Runs r1, r2 and so on, of one launch of each of the kernels k1, k2 and so on. The last run is slower.
void fill(db::Connection& db, int runs, int kernels) {
  const std::string numbers = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?) ";
  db.execute(numbers + R"(INSERT INTO _runs (name, uid, time)
                          SELECT 'r' || i, x'00', strftime('%Y-%m-%dT%H:%M:%SZ', i, 'unixepoch') FROM n)",
             runs);
  db.execute(numbers + R"(INSERT INTO _kernels (digest, name, demangled_name, mangled_name)
                          SELECT i, 'k' || i, 'k' || i, '' FROM n)",
             kernels);
  db.execute_script(R"(
      INSERT INTO _value_sets (value_set_id) VALUES (1);
      INSERT INTO _formats (format, profiler, has_counters, has_timeline, is_suite, is_printed, coarsest_tick_ns)
      VALUES ('ncu-rep', 'Nsight Compute', 1, 0, 1, 0, 0);
      INSERT INTO _reports (run_id, digest, path, format, bytes, partial, rounded)
      SELECT run_id, run_id, name, 'ncu-rep', 0, 0, 0 FROM _runs;
      INSERT INTO _actions (report_id, idx, workload, kernel_id, duration_ns, value_set_id)
      SELECT report_id, kernel_id, 0, kernel_id, iif(run_id = (SELECT max(run_id) FROM _runs), 2e6, 1e6), 1
      FROM _reports, _kernels)");
}

double steps_of(db::Connection& db, const std::function<void()>& work) {
  double steps = 0;
  const auto count = [](void* counter) {
    ++*static_cast<double*>(counter);
    return 0;
  };
  sqlite3_progress_handler(db.handle(), 1, count, &steps);
  work();
  sqlite3_progress_handler(db.handle(), 0, nullptr, nullptr);
  return steps;
}

void compare_last_two(db::Connection& db, int runs) {
  const Comparison result = compare_sides(db, "r" + std::to_string(runs - 1), "r" + std::to_string(runs), {});
  EXPECT_EQ(result.verdict, Verdict::Regressed);
  EXPECT_EQ(result.kernels.front().metrics.front().basis, Basis::History);
}

double steps_of_comparison(int runs) {
  db::Connection db("", db::OpenMode::Create);
  fill(db, runs, 5);
  return steps_of(db, [&] { compare_last_two(db, runs); });
}

double steps_of_history(int runs, int kernels) {
  db::Connection db("", db::OpenMode::Create);
  fill(db, runs, kernels);
  return steps_of(
      db, [&] { EXPECT_EQ(read_history(db, {.kernel = "k1"}, {}).series.at(0).points.size(), runs); });
}

TEST(CompareCost, AComparisonCostsTheSameInALongerHistory) {
  EXPECT_LT(steps_of_comparison(1000), 1.05 * steps_of_comparison(100));
}

TEST(CompareCost, OneKernelsHistoryGrowsOnlyWithItsPoints) {
  const double base = steps_of_history(100, 2);
  EXPECT_LT(steps_of_history(100, 20), 1.1 * base);
  EXPECT_LT(steps_of_history(1000, 2), 10.5 * base);
}

TEST(CompareCost, NoStatementScansALargeTable) {
  db::Connection db("", db::OpenMode::Create);
  fill(db, 10, 2);
  using Statements = std::map<std::string, std::size_t>;  // each with its number of parameters
  Statements statements;
  const auto note = [](unsigned /*event*/, void* seen, void* started, void* /*text*/) {
    auto* statement = static_cast<sqlite3_stmt*>(started);
    static_cast<Statements*>(seen)->emplace(sqlite3_sql(statement), sqlite3_bind_parameter_count(statement));
    return 0;
  };
  sqlite3_trace_v2(db.handle(), SQLITE_TRACE_STMT, note, &statements);
  compare_last_two(db, 10);
  read_history(db, {.kernel = "k1"}, {});
  sqlite3_trace_v2(db.handle(), 0, nullptr, nullptr);

  ASSERT_FALSE(statements.empty());
  for (const auto& [sql, parameters] : statements) {
    if (sql.find(":top") != std::string::npos) continue;  // the query hot-lines scans only its own subqueries

    for (auto row = db.query_with("EXPLAIN QUERY PLAN " + sql, std::vector<db::Param>(parameters));
         row.next();) {
      const std::string_view step = row.text(3);
      const bool is_small = step.starts_with("SCAN _runs") || step.starts_with("SCAN _kernels") ||
                            step.starts_with("SCAN _event_names") || step.starts_with("SCAN _rules ") ||
                            step.starts_with("SCAN profdb_stale_runs") ||
                            step.starts_with("SCAN (subquery") ||
                            step.find("VIRTUAL TABLE") != std::string_view::npos;
      EXPECT_TRUE(!step.starts_with("SCAN") || is_small) << step << " in " << sql;
    }
  }
}

}  // namespace
}  // namespace profdb::analysis
