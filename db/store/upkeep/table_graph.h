#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "db/store/connection.h"

namespace profdb::db {

/// A table, as its declared keys describe it. schema/migrations/001/10_runs.sql has the rules for those.
struct Table {
  struct Column {
    std::string name;
    const Table* target = nullptr;  ///< The table whose ids it holds.
  };
  struct Referrer {
    const Table* table = nullptr;
    std::string column;
    bool is_part = false;  ///< Its rows belong to ours, and do not just use them.
  };

  std::string name;
  std::vector<Column> columns;
  std::optional<std::size_t> id;  ///< The column that is its INTEGER PRIMARY KEY.
  std::vector<std::size_t> key;   ///< The columns of its UNIQUE key, if it has one.
  std::vector<Referrer> referrers;
  bool has_owner = false;

  const std::string& id_name() const { return columns.at(id.value()).name; }
  std::size_t position_of(std::string_view column) const;
  /// "[run_id], [name]", for SQL.
  std::string column_list() const;
  bool has_part(const Table& table, std::string_view column) const;

  /// Whether its rows exist only for the rows that use them.
  bool is_shared() const { return !has_owner && !referrers.empty() && name != "_runs"; }
};

/// profdb's own tables in one database. It lets `rm`, `check` and `merge` cover tables that they do not name.
class TableGraph {
 public:
  explicit TableGraph(Connection& db);
  TableGraph(const TableGraph&) = delete;
  TableGraph& operator=(const TableGraph&) = delete;

  const Table& operator[](const std::string& name) const { return tables_.at(name); }
  const std::map<std::string, Table>& tables() const { return tables_; }

 private:
  std::map<std::string, Table> tables_;
};

/// SQL for the ids of a shared table's rows that nothing uses.
std::string select_unused(const Table& table);

}  // namespace profdb::db
