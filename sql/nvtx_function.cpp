#include "sql/nvtx_function.h"

#include <sqlite3.h>

#include <memory>
#include <string>

#include "base/fail.h"
#include "sql/nvtx_filter.h"

namespace profdb::sql {
namespace {

using Statement = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;

/// A statement that tests the action bound to its first parameter.
Statement prepare_test(sqlite3* db, const std::string& filter) {
  const Condition condition = NvtxFilter::parse({filter}, {}).on_action("?");
  sqlite3_stmt* prepared = nullptr;
  if (sqlite3_prepare_v2(db, ("SELECT " + condition.sql).c_str(), -1, &prepared, nullptr) != SQLITE_OK) {
    fail(ErrorKind::Storage, "nvtx_match: {}", sqlite3_errmsg(db));
  }
  Statement statement(prepared, sqlite3_finalize);
  int position = 1;
  for (const std::string& value : condition.values) {
    sqlite3_bind_text64(prepared, ++position, value.data(), value.size(), SQLITE_TRANSIENT, SQLITE_UTF8);
  }
  return statement;
}

void run_test(sqlite3_context* context, sqlite3_stmt* test, sqlite3_value* action_id) {
  sqlite3_bind_value(test, 1, action_id);
  if (sqlite3_step(test) == SQLITE_ROW) {
    sqlite3_result_int(context, sqlite3_column_int(test, 0));
  } else {
    sqlite3_result_error(context, sqlite3_errmsg(sqlite3_db_handle(test)), -1);
  }
  sqlite3_reset(test);
}

void nvtx_match(sqlite3_context* context, int /*count*/, sqlite3_value** arguments) try {
  const auto* filter = reinterpret_cast<const char*>(sqlite3_value_text(arguments[1]));
  if (filter == nullptr || sqlite3_value_type(arguments[0]) == SQLITE_NULL) return;

  // While the filter stays the same, SQLite keeps its statement from one row to the next.
  if (auto* kept = static_cast<sqlite3_stmt*>(sqlite3_get_auxdata(context, 1))) {
    run_test(context, kept, arguments[0]);
    return;
  }
  Statement test = prepare_test(sqlite3_context_db_handle(context), filter);
  run_test(context, test.get(), arguments[0]);
  sqlite3_set_auxdata(context, 1, test.release(),
                      [](void* statement) { sqlite3_finalize(static_cast<sqlite3_stmt*>(statement)); });
} catch (const std::exception& error) {
  sqlite3_result_error(context, error.what(), -1);
}

}  // namespace

void add_nvtx_function(sqlite3* db) {
  sqlite3_create_function_v2(db, "nvtx_match", 2, SQLITE_UTF8, nullptr, nvtx_match, nullptr, nullptr,
                             nullptr);
}

}  // namespace profdb::sql
