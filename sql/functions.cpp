#include "sql/functions.h"

#include <re2/re2.h>
#include <sqlite3.h>

#include <memory>
#include <string>

#include "gpu/secrets.h"
#include "gpu/trace_names.h"
#include "sql/aggregates.h"
#include "sql/arguments.h"
#include "sql/gpu_functions.h"
#include "sql/ncu_functions.h"
#include "sql/source_text.h"

namespace profdb::sql {
namespace {

/// regexp(pattern, text), which SQLite calls for `text REGEXP pattern`. Searches, unanchored, in linear time.
void regexp(sqlite3_context* context, int /*count*/, sqlite3_value** args) {
  if (sqlite3_value_type(args[0]) == SQLITE_NULL || sqlite3_value_type(args[1]) == SQLITE_NULL) return;
  if (const auto* kept = static_cast<const RE2*>(sqlite3_get_auxdata(context, 0))) {
    return sqlite3_result_int(context, RE2::PartialMatch(text_of(args[1]), *kept));
  }
  auto pattern = std::make_unique<RE2>(text_of(args[0]), RE2::Quiet);
  if (!pattern->ok()) {
    return sqlite3_result_error(context, ("bad regular expression: " + pattern->error()).c_str(), -1);
  }
  sqlite3_result_int(context, RE2::PartialMatch(text_of(args[1]), *pattern));
  sqlite3_set_auxdata(context, 0, pattern.release(), [](void* kept) { delete static_cast<RE2*>(kept); });
}

template <std::string (*Change)(std::string_view)>
void changed_text(sqlite3_context* context, int /*count*/, sqlite3_value** args) {
  if (sqlite3_value_type(args[0]) == SQLITE_NULL) return;
  const std::string changed = Change(bytes_of(args[0]));
  sqlite3_result_text64(context, changed.data(), changed.size(), SQLITE_TRANSIENT, SQLITE_UTF8);
}

}  // namespace

void register_functions(sqlite3* connection) {
  sqlite3_create_function(connection, "regexp", 2, SQLITE_UTF8 | SQLITE_DETERMINISTIC, nullptr, regexp,
                          nullptr, nullptr);
  sqlite3_create_function(connection, "fold_numbers", 1, SQLITE_UTF8 | SQLITE_DETERMINISTIC, nullptr,
                          changed_text<gpu::fold_numbers>, nullptr, nullptr);
  sqlite3_create_function(connection, "_mask_secrets", 1, SQLITE_UTF8 | SQLITE_DETERMINISTIC, nullptr,
                          changed_text<gpu::mask_secrets>, nullptr, nullptr);
  register_aggregates(connection);
  register_source_text(connection);
  register_gpu_functions(connection);
  register_ncu_functions(connection);
}

}  // namespace profdb::sql
