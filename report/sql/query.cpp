#include "report/sql/query.h"

#include <algorithm>

#include "base/notice.h"
#include "base/text.h"
#include "db/objects/object_store.h"
#include "db/query/action_selection.h"
#include "db/query/benchmark_columns.h"
#include "sql/tokens.h"

namespace profdb {

report::Query::Query(const Database& database, std::string_view sql_or_name, db::QueryParameters parameters,
                     const MatchOptions& options, db::UserQuery::Unused unused) {
  db::Connection& db = db::connection_of(database);
  std::set<std::string> names;
  for (const std::string_view token : sql::tokens(sql_or_name)) names.insert(to_lower(sql::unquoted(token)));
  const bool has_figures = names.contains("launch_figures");
  if (has_figures || std::ranges::any_of(names, ResultTables::has)) tables_.emplace(database, options);
  if (names.contains("previous_actions") || names.contains("previous_setups"))
    pairs_.emplace(db, read_aliases({options.config, options.aliases}));
  if (has_figures) {
    const auto columns = db.list<std::string>(
        "SELECT name FROM pragma_table_info('launch_figures') WHERE name <> 'bottleneck'");
    figures_.emplace(db, "launch_figures", "SELECT " + join(columns, ", ") + R"(,
        iif(has_counters, _bottleneck(action_id), NULL) AS bottleneck FROM main.launch_figures
        CROSS JOIN (SELECT action_id, has_counters FROM actions JOIN reports USING (report_id) JOIN formats USING (format))
        USING (action_id))");
  }
  if (names.contains("benchmarks")) benchmarks_.emplace(db, "benchmarks", db::benchmarks_with_parameters(db));
  const db::ActionSelection selection{.nvtx =
                                          sql::NvtxFilter::parse(options.nvtx_include, options.nvtx_exclude)};
  if (const auto why = db::why_nothing_matches(db, selection)) notify(*why);
  if (!selection.nvtx.empty()) db::narrow_views(db, selection);
  query_.emplace(db, sql_or_name, std::move(parameters), unused);
}

QueryResult Database::query(std::string_view sql, const std::map<std::string, Cell>& parameters) const {
  report::Query statement(*this, sql, parameters);
  QueryResult result{.columns = statement->columns()};
  while (statement->next()) result.rows.push_back(statement->row());
  return result;
}

}  // namespace profdb
