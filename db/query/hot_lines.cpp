#include "db/query/hot_lines.h"

#include "sql/named_queries.h"

namespace profdb::db {

std::vector<CodeLine> hot_lines(Connection& db, ActionId action, std::int64_t most) {
  std::vector<CodeLine> lines;
  // Parameters are numbered as they first appear in the query: :action, :kernel, :run, :top.
  for (Rows row = db.query(sql::find_named_query("hot-lines")->sql, action, std::nullopt, std::nullopt, most);
       row.next();) {
    lines.push_back({
        .file = row.get<std::string>(2),
        .line = row.integer(3),
        .source = row.get<std::optional<std::string>>(4),
        .samples = row.get<std::optional<std::int64_t>>(5),
        .executed = row.get<std::optional<std::int64_t>>(6),
        .percent = row.real(7),
        .stall = row.get<std::string>(8),
    });
  }
  return lines;
}

}  // namespace profdb::db
