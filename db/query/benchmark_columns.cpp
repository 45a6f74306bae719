#include "db/query/benchmark_columns.h"

#include "base/text.h"

namespace profdb::db {

std::string benchmarks_with_parameters(Connection& db) {
  constexpr int kMostColumns = 1000;  // SQLite allows 2,000
  // A view cannot have bound values, so SQLite quotes the names. Those of columns have no case.
  const auto columns = db.list<std::string>(R"(
      SELECT format(', (SELECT value FROM main.benchmark_parameters p WHERE p.action_id = b.action_id'
                    || ' AND lower(p.name) = %Q) AS "%w"', lower(name),
        iif(lower(name) IN (SELECT name FROM pragma_table_info('benchmarks', 'main')), 'param_', '') || name)
      FROM _kernel_parameters GROUP BY lower(name) ORDER BY min(kernel_id), min(position) LIMIT ?)",
                                            kMostColumns);
  return "SELECT b.*" + join(columns, "") + " FROM main.benchmarks b";
}

}  // namespace profdb::db
