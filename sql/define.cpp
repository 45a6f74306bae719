#include "sql/define.h"

#include <utility>

#include "profdb/error.h"

namespace profdb::sql {

void answer(sqlite3_context* context, const std::function<Cell()>& compute) try {
  const Cell result = compute();
  if (const auto* integer = std::get_if<std::int64_t>(&result)) sqlite3_result_int64(context, *integer);
  if (const auto* real = std::get_if<double>(&result)) sqlite3_result_double(context, *real);
  if (const auto* text = std::get_if<std::string>(&result))
    sqlite3_result_text64(context, text->data(), text->size(), SQLITE_TRANSIENT, SQLITE_UTF8);
  if (const auto* blob = std::get_if<Bytes>(&result))
    sqlite3_result_blob64(context, blob->data.data(), blob->data.size(), SQLITE_TRANSIENT);
} catch (const std::exception& error) {
  // Where a statement of the function's own failed, its code tells a damaged file from a wrong argument.
  const auto* ours = dynamic_cast<const Error*>(&error);
  const int code = sqlite3_errcode(sqlite3_context_db_handle(context));
  if (ours != nullptr && ours->kind() == ErrorKind::Storage && code > SQLITE_ERROR && code < SQLITE_ROW)
    return sqlite3_result_error_code(context, code);
  sqlite3_result_error(context, error.what(), -1);
}

void define(sqlite3* connection, const char* name, int count, Uses uses, Function function) {
  const auto call = [](sqlite3_context* context, int given, sqlite3_value** values) {
    const Arguments args{context, given, values};
    answer(context, [&] { return (*static_cast<Function*>(sqlite3_user_data(args.context)))(args); });
  };
  const bool is_wanted = function != nullptr;
  sqlite3_create_function_v2(connection, name, count, SQLITE_UTF8 | static_cast<int>(uses),
                             new Function(std::move(function)), is_wanted ? +call : nullptr, nullptr, nullptr,
                             [](void* kept) { delete static_cast<Function*>(kept); });
}

}  // namespace profdb::sql
