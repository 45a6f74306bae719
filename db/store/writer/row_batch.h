#pragma once

#include <cstddef>
#include <initializer_list>
#include <string_view>
#include <vector>

#include "db/store/connection.h"

namespace profdb::db {

// Here a `table` is followed by the columns that each row has: "_paths (path_id, path)".

std::string insert_sql(std::string_view table, std::size_t width);
std::string select_id_sql(std::string_view table, std::size_t width);

/// Returns the new row's id.
template <class... Values>
std::int64_t insert_row(Connection& db, std::string_view table, const Values&... values) {
  return db.insert(insert_sql(table, sizeof...(values)), values...);
}

/// Likewise, unless a row has these values already.
template <class... Values>
std::int64_t find_or_insert_row(Connection& db, std::string_view table, const Values&... values) {
  const auto id = db.find<std::int64_t>(select_id_sql(table, sizeof...(values)), values...);
  return id ? *id : insert_row(db, table, values...);
}

/// Inserts many rows a statement, which is several times as quick as one statement a row.
/// Text is only viewed, as is `table`: it must live until flush(). A column that can be NULL must have no
/// default.
class RowBatch {
 public:
  RowBatch(Connection& db, std::string_view table) : db_(db), table_(table) {}

  void add(std::initializer_list<Param> row);
  void flush();

 private:
  Connection& db_;
  std::string_view table_;
  std::size_t width_ = 1;
  std::vector<Param> params_;
};

/// Adds the virtual table through which a RowBatch hands its rows to SQLite.
void register_row_batches(sqlite3* connection);

}  // namespace profdb::db
