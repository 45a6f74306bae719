#include "db/store/upkeep/row_copier.h"

#include "base/fail.h"
#include "base/text.h"
#include "db/store/stored_value.h"
#include "db/store/upkeep/private_details.h"
#include "gpu/secrets.h"

namespace profdb::db {

void RowCopier::equate(const Table& table, std::int64_t source_id, std::int64_t target_id) {
  ids_[&table][source_id] = target_id;
}

RowCopier::Row RowCopier::read(const Table& table, std::int64_t source_id) {
  Rows found = source_.query(fmt::format("SELECT * FROM {} WHERE rowid = ?", table.name), source_id);
  if (!found.next()) {
    fail(ErrorKind::BadInput, "{}: a row of {} is missing; run `profdb check` on it", source_.path().string(),
         table.name);
  }
  return cells_of(found);
}

std::int64_t RowCopier::copy(const Table& table, std::int64_t source_id) {
  if (const auto known = ids_[&table].find(source_id); known != ids_[&table].end()) return known->second;

  Row row = read(table, source_id);
  const std::optional<std::int64_t> existing = find_by_key(table, row);
  const std::int64_t id = existing ? *existing : insert(table, std::move(row));
  equate(table, source_id, id);
  if (existing) return id;

  const Param owner[] = {source_id};
  for (const Table::Referrer& part : table.referrers) {
    if (part.is_part) copy_where(*part.table, part.column + " = ?", owner);
  }
  return id;
}

void RowCopier::copy_where(const Table& table, std::string_view condition, std::span<const Param> params) {
  // In the order of their ids, which is the order of a rule's findings and of a report's actions.
  const std::string sql =
      table.id ? fmt::format("SELECT rowid FROM {} WHERE {} ORDER BY +rowid", table.name, condition)
               : fmt::format("SELECT * FROM {} WHERE {}", table.name, condition);
  for (Rows row = source_.query_with(sql, params); row.next();) {
    if (table.id) {
      copy(table, row.integer(0));
    } else {
      insert(table, cells_of(row));
    }
  }
}

Cell RowCopier::translated(const Table::Column& column, const Cell& cell) {
  const auto* id = std::get_if<std::int64_t>(&cell);
  return column.target != nullptr && id != nullptr ? copy(*column.target, *id) : cell;
}

std::optional<std::int64_t> RowCopier::find_by_key(const Table& table, const Row& row) {
  if (table.key.empty()) return std::nullopt;
  std::vector<std::string> terms;
  Row key;
  for (const std::size_t column : table.key) {
    terms.push_back(fmt::format("\"{}\" = ?", table.columns[column].name));
    key.push_back(translated(table.columns[column], row[column]));
  }
  Rows found =
      target_.query_with(fmt::format("SELECT rowid FROM {} WHERE {}", table.name, join(terms, " AND ")),
                         std::vector<Param>(key.begin(), key.end()));
  return found.next() ? std::optional(found.integer(0)) : std::nullopt;
}

std::int64_t RowCopier::insert(const Table& table, Row row) {
  for (std::size_t column = 0; column < row.size(); ++column) {
    if (table.columns[column].target != nullptr) row[column] = translated(table.columns[column], row[column]);
    auto* text = std::get_if<std::string>(&row[column]);
    if (text != nullptr && holds_command_lines(table.name, table.columns[column].name))
      *text = gpu::mask_secrets(*text);
  }
  if (table.id) row[*table.id] = {};

  std::string& sql = inserts_[&table];
  if (sql.empty()) {
    sql = fmt::format("INSERT INTO {} ({}) VALUES ({}) {}", table.name, table.column_list(),
                      join(std::vector<std::string>(row.size(), "?"), ", "),
                      table.id ? "RETURNING rowid" : "ON CONFLICT DO NOTHING");
  }
  Rows inserted = target_.query_with(sql, std::vector<Param>(row.begin(), row.end()));
  return inserted.next() ? inserted.integer(0) : 0;
}

}  // namespace profdb::db
