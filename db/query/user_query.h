#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "db/store/connection.h"
#include "profdb/cell.h"

namespace profdb::db {

/// Values by parameter name, without its ':', '@' or '$'; those of `?` are named "1", "2" and so on.
using QueryParameters = std::map<std::string, Cell>;

/// One statement of SQL that a user wrote, or the name of a named query. It can only read, whatever the
/// connection may do. Errors point at the place in the SQL. It must not outlive its connection.
class UserQuery {
 public:
  enum class Unused { Refuse, Ignore };

  /// A parameter without a value is an error; by default, so is a value without a parameter.
  UserQuery(Connection& db, std::string_view sql_or_name, QueryParameters parameters,
            Unused unused = Unused::Refuse);

  const std::vector<std::string>& columns() const { return columns_; }

  /// Steps to the next row; false at the end.
  bool next();
  const std::vector<Cell>& row() const { return row_; }

  /// For each text in the query or its parameters that looks like a metric name but is none in this
  /// database, a sentence with the names that may have been meant.
  std::vector<std::string> hints() const;

 private:
  struct Finalize {
    void operator()(sqlite3_stmt* statement) const;
  };

  void prepare();
  void bind(Unused unused);

  Connection::Hold hold_;
  Connection* db_;
  std::string sql_;
  QueryParameters parameters_;
  std::unique_ptr<sqlite3_stmt, Finalize> statement_;
  std::vector<std::string> columns_;
  std::vector<Cell> row_;
};

}  // namespace profdb::db
