#include "sql/ncu_functions.h"

#include <sqlite3.h>

#include <cstddef>
#include <exception>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "base/blob.h"
#include "base/json.h"
#include "gpu/ncu_format/result_fields.h"
#include "gpu/ncu_options.h"
#include "sql/arguments.h"

namespace profdb::sql {
namespace {

void give(sqlite3_context* context, const nlohmann::json& json) {
  const std::string text = json_text(json);
  sqlite3_result_text64(context, text.data(), text.size(), SQLITE_TRANSIENT, SQLITE_UTF8);
}

void settings(sqlite3_context* context, int /*count*/, sqlite3_value** args) {
  const gpu::NcuOptions options = gpu::ncu_options_in_effect(bytes_of(args[0]), bytes_of(args[1]));
  give(context, {{"clock_control", options.clock_control},
                 {"cache_control", options.cache_control},
                 {"replay_mode", options.replay_mode}});
}

void properties(sqlite3_context* context, int /*count*/, sqlite3_value** args) {
  try {
    give(context, ncu_format::properties_of_kept_fields(
                      decompress(bytes_of(args[0])), ncu_format::result_layout(sqlite3_value_int(args[1]))));
  } catch (const std::exception&) {
    sqlite3_result_null(context);  // one damaged row must not keep a database from opening
  }
}

}  // namespace

void register_ncu_functions(sqlite3* connection) {
  constexpr int kFlags = SQLITE_UTF8 | SQLITE_DETERMINISTIC;
  sqlite3_create_function(connection, "_ncu_settings", 2, kFlags, nullptr, settings, nullptr, nullptr);
  sqlite3_create_function(connection, "_ncu_properties", 2, kFlags, nullptr, properties, nullptr, nullptr);
}

}  // namespace profdb::sql
