#include "db/store/writer/row_batch.h"

#include <fmt/format.h>

namespace profdb::db {
namespace {

// Few sizes, so that few statements are prepared.
constexpr std::size_t kRowsPerStatement[] = {64, 8, 1};

std::string placeholders(std::size_t width) {
  std::string row = "(?";
  for (std::size_t column = 1; column < width; ++column) row += ",?";
  return row + ')';
}

}  // namespace

std::string insert_sql(std::string_view table, std::size_t width, std::size_t rows) {
  const std::string row = placeholders(width);
  // OR FAIL spares SQLite a journal for undoing half a statement: the whole transaction is undone anyway.
  std::string sql = fmt::format("INSERT OR FAIL INTO {} VALUES {}", table, row);
  for (std::size_t i = 1; i < rows; ++i) sql.append(",").append(row);
  return sql;
}

std::string select_id_sql(std::string_view table, std::size_t width) {
  const std::size_t columns = table.find('(');
  return fmt::format("SELECT rowid FROM {} WHERE {} = {}", table.substr(0, columns), table.substr(columns),
                     placeholders(width));
}

void RowBatch::add(std::initializer_list<Param> row) {
  width_ = row.size();
  params_.insert(params_.end(), row);
  if (params_.size() == width_ * kRowsPerStatement[0] * 16) flush();
}

void RowBatch::flush() {
  std::span<const Param> rest = params_;
  for (const std::size_t rows : kRowsPerStatement) {
    const std::size_t size = rows * width_;
    if (rest.size() < size) continue;
    const std::string sql = insert_sql(table_, width_, rows);
    for (; rest.size() >= size; rest = rest.subspan(size)) db_.query_with(sql, rest.first(size)).next();
  }
  params_.clear();
}

}  // namespace profdb::db
