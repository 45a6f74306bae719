#pragma once

#include <optional>

#include "db/kernels/pair_scope.h"
#include "db/query/user_query.h"
#include "db/store/temporary_objects.h"
#include "report/sql/result_tables.h"

namespace profdb::report {

/// A user's query, with what only profdb's own connections have. That is set up where the text names it, so
/// other queries read no settings file.
class Query {
 public:
  Query(const Database& database, std::string_view sql_or_name, db::QueryParameters parameters,
        const MatchOptions& options = {}, db::UserQuery::Unused unused = db::UserQuery::Unused::Refuse);

  db::UserQuery& operator*() { return *query_; }
  db::UserQuery* operator->() { return &*query_; }

 private:
  std::optional<ResultTables> tables_;
  std::optional<kernels::PairScope> pairs_;
  std::optional<db::TemporaryView> figures_;
  std::optional<db::TemporaryView> benchmarks_;
  std::optional<db::UserQuery> query_;
};

}  // namespace profdb::report
