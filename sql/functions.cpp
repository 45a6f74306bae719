#include "sql/functions.h"

#include <re2/re2.h>
#include <nlohmann/json.hpp>

#include <memory>
#include <string>

#include "base/blob.h"
#include "base/fail.h"
#include "base/json.h"
#include "base/utf8.h"
#include "gpu/cubin/cubin.h"
#include "gpu/ncu_format/result_fields.h"
#include "gpu/ncu_options.h"
#include "gpu/secrets.h"
#include "gpu/trace_names.h"
#include "sql/define.h"

namespace profdb::sql {
namespace {

/// regexp(pattern, text), which SQLite calls for `text REGEXP pattern`. Searches, unanchored, in linear time.
Cell regexp(const Arguments& args) {
  if (args.is_null(0) || args.is_null(1)) return {};
  const auto pattern = args.kept(0, [&] { return std::make_shared<RE2>(args.text(0), RE2::Quiet); });
  if (!pattern->ok()) fail(ErrorKind::InvalidArgument, "bad regular expression: {}", pattern->error());
  return RE2::PartialMatch(args.text(1), *pattern);
}

template <std::string (*Change)(std::string_view)>
Cell changed_text(const Arguments& args) {
  return args.is_null(0) ? Cell() : Change(args.bytes(0));
}

/// Without its ending. Lines count from 1; one that the text does not have is NULL.
Cell line_of(std::string_view text, std::int64_t number) {
  if (number < 1) return {};
  text = without_byte_order_mark(text);
  for (; number > 1; --number) {
    const std::size_t end = text.find('\n');
    if (end == std::string_view::npos) return {};
    text.remove_prefix(end + 1);
  }
  if (text.empty()) return {};
  text = text.substr(0, text.find('\n'));
  if (text.ends_with('\r')) text.remove_suffix(1);
  return std::string(text);
}

/// source_text(compressed) is the text of a row of `source_files`, and source_text(compressed, line) a line.
Cell source_text(const Arguments& args) try {
  if (args.bytes(0).empty()) return {};
  std::string file = decompress(args.bytes(0));
  return args.count == 1 ? Cell(std::move(file)) : line_of(file, args.integer(1));
} catch (const std::exception&) {
  fail(ErrorKind::InvalidArgument,
       "source_text() needs the `compressed` column of source_files; if it has that, run `profdb check`");
}

// The rest are for migrations, which read again what an older profdb stored. A damaged row gives NULL, as it
// must not keep a database from opening.

/// is_debug_cubin(compressed)
Cell is_debug_cubin(const Arguments& args) try {
  return cubin::Cubin(decompress(args.bytes(0))).is_debug_build();
} catch (const std::exception&) {
  return {};
}

/// _ncu_settings(command_line, tool_version), as JSON.
Cell ncu_settings(const Arguments& args) {
  const gpu::NcuOptions options = gpu::ncu_options_in_effect(args.bytes(0), args.bytes(1));
  return json_text(nlohmann::json{{"clock_control", options.clock_control},
                                  {"cache_control", options.cache_control},
                                  {"replay_mode", options.replay_mode}});
}

/// _ncu_properties(compressed, workload): the properties in an action's kept fields, as JSON.
Cell ncu_properties(const Arguments& args) try {
  return json_text(nlohmann::json(ncu_format::properties_of_kept_fields(
      decompress(args.bytes(0)), ncu_format::result_layout(static_cast<int>(args.integer(1))))));
} catch (const std::exception&) {
  return {};
}

}  // namespace

void register_functions(sqlite3* connection) {
  define(connection, "regexp", 2, Uses::Arguments, regexp);
  define(connection, "fold_numbers", 1, Uses::Arguments, changed_text<gpu::fold_numbers>);
  define(connection, "_mask_secrets", 1, Uses::Arguments, changed_text<gpu::mask_secrets>);
  for (const int count : {1, 2}) define(connection, "source_text", count, Uses::Arguments, source_text);
  define(connection, "is_debug_cubin", 1, Uses::Arguments, is_debug_cubin);
  define(connection, "_ncu_settings", 2, Uses::Arguments, ncu_settings);
  define(connection, "_ncu_properties", 2, Uses::Arguments, ncu_properties);
  register_aggregates(connection);
}

}  // namespace profdb::sql
