#include "sql/source_text.h"

#include <sqlite3.h>

#include <cstdint>
#include <exception>
#include <optional>
#include <string>
#include <string_view>

#include "base/blob.h"
#include "base/utf8.h"

namespace profdb::sql {
namespace {

std::optional<std::string_view> line_of(std::string_view text, std::int64_t number) {
  if (number < 1) return std::nullopt;
  text = without_byte_order_mark(text);
  for (; number > 1; --number) {
    const std::size_t end = text.find('\n');
    if (end == std::string_view::npos) return std::nullopt;
    text.remove_prefix(end + 1);
  }
  if (text.empty()) return std::nullopt;
  text = text.substr(0, text.find('\n'));
  if (text.ends_with('\r')) text.remove_suffix(1);
  return text;
}

void source_text(sqlite3_context* context, int count, sqlite3_value** args) {
  const auto* compressed = static_cast<const char*>(sqlite3_value_blob(args[0]));
  if (compressed == nullptr) return;
  try {
    const std::string file = decompress({compressed, static_cast<std::size_t>(sqlite3_value_bytes(args[0]))});
    const auto text =
        count == 1 ? std::optional<std::string_view>(file) : line_of(file, sqlite3_value_int64(args[1]));
    if (text) sqlite3_result_text64(context, text->data(), text->size(), SQLITE_TRANSIENT, SQLITE_UTF8);
  } catch (const std::exception&) {
    sqlite3_result_error(
        context,
        "source_text() needs the `compressed` column of source_files; if it has that, run `profdb check`",
        -1);
  }
}

}  // namespace

void register_source_text(sqlite3* connection) {
  for (const int count : {1, 2}) {
    sqlite3_create_function(connection, "source_text", count, SQLITE_UTF8 | SQLITE_DETERMINISTIC, nullptr,
                            source_text, nullptr, nullptr);
  }
}

}  // namespace profdb::sql
