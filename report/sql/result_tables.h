#pragma once

#include "db/store/connection.h"
#include "profdb/database.h"
#include "profdb/match_options.h"

namespace profdb::report {

/// While it lives, SQL on this database has the results of commands as table-valued functions, such as
/// `compare(a, b)`, and the function `_bottleneck(action_id)`. It must outlive the statements that use them.
class ResultTables {
 public:
  ResultTables(const Database& database, MatchOptions options);
  ResultTables(const ResultTables&) = delete;
  ResultTables& operator=(const ResultTables&) = delete;
  ~ResultTables();

  static bool has(std::string_view name);

  const Database database;
  const MatchOptions options;

 private:
  db::Connection::Hold hold_;
};

}  // namespace profdb::report
