#include "db/store/upkeep/table_graph.h"

#include <fmt/format.h>

#include <algorithm>

#include "schema/schema.h"

namespace profdb::db {
namespace {

/// Users may keep tables of their own in the file.
bool is_ours(const std::string& table) {
  const std::string creation = fmt::format("CREATE TABLE {} ", table);
  for (const EmbeddedFile& file : migration_files()) {
    if (file.text.find(creation) != std::string_view::npos) return true;
  }
  return false;
}

Table describe(Connection& db, const std::string& name) {
  Table table{.name = name};
  for (std::string& column : db.list<std::string>("SELECT name FROM pragma_table_info(?)", name)) {
    table.columns.push_back({std::move(column)});
  }
  table.id = db.find<std::size_t>(
      "SELECT cid FROM pragma_table_info(?1) WHERE pk "
      "AND NOT EXISTS (SELECT * FROM pragma_index_list(?1) WHERE origin = 'pk')",
      name);
  table.key = db.list<std::size_t>(
      "SELECT cid FROM pragma_index_info((SELECT name FROM pragma_index_list(?) WHERE \"unique\" AND origin "
      "<> 'pk'))",
      name);
  return table;
}

}  // namespace

std::size_t Table::position_of(std::string_view column) const {
  return std::ranges::find_if(columns, [&](const Column& one) { return one.name == column; }) -
         columns.begin();
}

bool Table::has_part(const Table& table, std::string_view column) const {
  return std::ranges::any_of(
      referrers, [&](const Referrer& it) { return it.is_part && it.table == &table && it.column == column; });
}

std::string Table::column_list() const {
  std::string list;
  for (const Column& column : columns) list += fmt::format("{}[{}]", list.empty() ? "" : ", ", column.name);
  return list;
}

TableGraph::TableGraph(Connection& db) {
  for (const std::string& name :
       db.list<std::string>("SELECT name FROM sqlite_schema WHERE type = 'table'")) {
    if (is_ours(name)) tables_[name] = describe(db, name);
  }
  for (auto& [name, table] : tables_) {
    for (Rows key = db.query(
             "SELECT c.cid, k.\"table\", k.on_delete = 'CASCADE' "
             "FROM pragma_foreign_key_list(?1) k JOIN pragma_table_info(?1) c ON c.name = k.\"from\"",
             name);
         key.next();) {
      Table::Column& column = table.columns.at(key.get<std::size_t>(0));
      Table& target = tables_.at(key.get<std::string>(1));
      column.target = &target;
      target.referrers.push_back({&table, column.name, key.get<bool>(2)});
      table.has_owner |= key.get<bool>(2);
    }
  }
}

std::string select_unused(const Table& table) {
  std::string sql = fmt::format("SELECT {} FROM {} WHERE true", table.id_name(), table.name);
  for (const Table::Referrer& user : table.referrers) {
    if (user.is_part) continue;
    sql += fmt::format(" AND {0} NOT IN (SELECT {1} FROM {2} WHERE {1} IS NOT NULL)", table.id_name(),
                       user.column, user.table->name);
  }
  return sql;
}

}  // namespace profdb::db
