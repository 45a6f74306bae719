#include "db/store/writer/row_batch.h"
#include "base/text.h"

#include <fmt/format.h>
#include <sqlite3.h>

#include <cassert>
#include <new>
#include <span>

namespace profdb::db {
namespace {

constexpr std::size_t kRowsInABatch = 512;
constexpr std::size_t kWidestRow = 32;

std::string placeholders(std::size_t width) {
  std::string row = "(?";
  for (std::size_t column = 1; column < width; ++column) row += ",?";
  return row + ')';
}

/// Reads the rows that this thread is inserting. That spares binding each value, and preparing a long
/// statement.
struct BatchCursor : sqlite3_vtab_cursor {
  static inline thread_local std::span<const Param> inserted;
  static inline thread_local std::size_t inserted_width = 0;

  static BatchCursor& of(sqlite3_vtab_cursor* cursor) { return *static_cast<BatchCursor*>(cursor); }

  std::span<const Param> rest = inserted;
  std::size_t width = inserted_width;
};

void give_value(sqlite3_context* context, const Param& param) {
  // A null pointer would give NULL.
  const auto start_of = [](std::string_view bytes) { return bytes.empty() ? "" : bytes.data(); };
  if (const auto* integer = std::get_if<std::int64_t>(&param.value)) {
    sqlite3_result_int64(context, *integer);
  } else if (const auto* real = std::get_if<double>(&param.value)) {
    sqlite3_result_double(context, *real);
  } else if (const auto* text = std::get_if<std::string_view>(&param.value)) {
    sqlite3_result_text64(context, start_of(*text), text->size(), SQLITE_STATIC, SQLITE_UTF8);
  } else if (const auto* blob = std::get_if<BlobView>(&param.value)) {
    sqlite3_result_blob64(context, start_of(blob->bytes), blob->bytes.size(), SQLITE_STATIC);
  }
}

int connect_batch(sqlite3* connection, void* /*data*/, int /*count*/, const char* const* /*arguments*/,
                  sqlite3_vtab** table, char** /*error*/) {
  std::string sql = "CREATE TABLE x (c0";
  for (std::size_t column = 1; column < kWidestRow; ++column) sql += fmt::format(", c{}", column);
  if (const int code = sqlite3_declare_vtab(connection, (sql + ')').c_str()); code != SQLITE_OK) return code;
  *table = new (std::nothrow) sqlite3_vtab();
  return *table != nullptr ? SQLITE_OK : SQLITE_NOMEM;
}

constexpr sqlite3_module kBatchModule = {
    .xConnect = connect_batch,
    .xBestIndex = [](sqlite3_vtab*, sqlite3_index_info*) { return SQLITE_OK; },
    .xDisconnect =
        [](sqlite3_vtab* table) {
          delete table;
          return SQLITE_OK;
        },
    .xOpen =
        [](sqlite3_vtab*, sqlite3_vtab_cursor** cursor) {
          *cursor = new (std::nothrow) BatchCursor();
          return *cursor != nullptr ? SQLITE_OK : SQLITE_NOMEM;
        },
    .xClose =
        [](sqlite3_vtab_cursor* cursor) {
          delete &BatchCursor::of(cursor);
          return SQLITE_OK;
        },
    .xFilter = [](sqlite3_vtab_cursor*, int, const char*, int, sqlite3_value**) { return SQLITE_OK; },
    .xNext =
        [](sqlite3_vtab_cursor* cursor) {
          BatchCursor& it = BatchCursor::of(cursor);
          it.rest = it.rest.subspan(it.width);
          return SQLITE_OK;
        },
    .xEof =
        [](sqlite3_vtab_cursor* cursor) { return static_cast<int>(BatchCursor::of(cursor).rest.empty()); },
    .xColumn =
        [](sqlite3_vtab_cursor* cursor, sqlite3_context* context, int column) {
          give_value(context, BatchCursor::of(cursor).rest[column]);
          return SQLITE_OK;
        },
    .xRowid = [](sqlite3_vtab_cursor*, sqlite3_int64*) { return SQLITE_ERROR; },
};

bool is_all_null(std::span<const Param> rows, std::size_t width, std::size_t column) {
  for (std::size_t at = column; at < rows.size(); at += width) {
    if (rows[at].value.index() != 0) return false;
  }
  return true;
}

}  // namespace

// OR FAIL spares SQLite a journal for undoing half a statement: the whole transaction is undone anyway.
std::string insert_sql(std::string_view table, std::size_t width) {
  return fmt::format("INSERT OR FAIL INTO {} VALUES {}", table, placeholders(width));
}

std::string select_id_sql(std::string_view table, std::size_t width) {
  const std::size_t columns = table.find('(');
  return fmt::format("SELECT rowid FROM {} WHERE {} = {}", table.substr(0, columns), table.substr(columns),
                     placeholders(width));
}

void register_row_batches(sqlite3* connection) {
  sqlite3_create_module(connection, "_row_batch", &kBatchModule, nullptr);
}

void RowBatch::add(std::initializer_list<Param> row) {
  assert(row.size() <= kWidestRow);
  width_ = row.size();
  params_.insert(params_.end(), row);
  if (params_.size() == width_ * kRowsInABatch) flush();
}

void RowBatch::flush() {
  if (params_.empty()) return;
  // Only a full batch is worth a statement without its empty columns.
  const bool is_full = params_.size() == width_ * kRowsInABatch;
  const std::size_t open = table_.find('(');
  const auto names = split(table_.substr(open + 1, table_.rfind(')') - open - 1), ',');
  std::string targets;
  std::string sources;
  for (std::size_t column = 0; column < width_; ++column) {
    if (is_full && is_all_null(params_, width_, column)) continue;
    (targets += targets.empty() ? '(' : ',') += names[column];
    (sources += sources.empty() ? "c" : ",c") += std::to_string(column);
  }
  struct Lent {
    ~Lent() { BatchCursor::inserted = {}; }
  } const lent;
  BatchCursor::inserted = params_;
  BatchCursor::inserted_width = width_;
  db_.execute(fmt::format("INSERT OR FAIL INTO {}{}) SELECT {} FROM _row_batch", table_.substr(0, open),
                          targets, sources));
  params_.clear();
}

}  // namespace profdb::db
