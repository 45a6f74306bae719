#include "db/query/query_advice.h"

#include <fmt/format.h>
#include <sqlite3.h>

#include <algorithm>
#include <cctype>

#include "base/text.h"
#include "base/utf8.h"
#include "db/query/kernel_names.h"
#include "sql/named_queries.h"
#include "sql/tokens.h"

namespace profdb::db {
namespace {

std::string suggestion(std::string_view word, std::span<const std::string> names) {
  const std::string question = did_you_mean(word, names, "");
  return question.empty() ? "" : "; " + question;
}

/// The name in "no such column: a.nmae", or empty for another message.
std::string_view missing_name(std::string_view message) {
  const std::size_t colon = message.find(": ");
  return message.starts_with("no such ") && colon != std::string_view::npos ? message.substr(colon + 2) : "";
}

std::string suggestion(Connection& db, std::string_view message, std::string_view statement) {
  std::string_view name = missing_name(message);
  name.remove_prefix(name.rfind('.') + 1);
  if (message.starts_with("no such table")) {
    const auto views = db.list<std::string>(
        "SELECT name FROM sqlite_schema WHERE type = 'view' AND name NOT GLOB '_*' ORDER BY name");
    const std::string similar = suggestion(name, views);
    return similar.empty() ? "; the views are " + join(views, ", ") : similar;
  }
  if (!message.starts_with("no such column")) return "";
  std::vector<std::string> columns;
  for (const std::string_view token : sql::tokens(statement)) {
    std::ranges::copy(db.list<std::string>("SELECT name FROM pragma_table_info(?) WHERE name <> ?",
                                           sql::unquoted(token), name),
                      std::back_inserter(columns));
  }
  return suggestion(name, columns);
}

std::string mark_place(std::string_view sql, std::size_t offset) {
  const std::string_view before = sql.substr(0, offset);
  const std::size_t line_start = before.rfind('\n') + 1;
  std::string line(sql.substr(line_start, sql.find_first_of("\r\n", offset) - line_start));
  std::replace(line.begin(), line.end(), '\t', ' ');
  std::size_t column = 0;
  for_each_character(before.substr(line_start), [&](const Character& /*any*/) { ++column; });
  return fmt::format("\nline {}, column {}:\n  {}\n  {}^", 1 + std::count(before.begin(), before.end(), '\n'),
                     column + 1, line, std::string(column, ' '));
}

bool is_one_word(std::string_view text) {
  return std::all_of(text.begin(), text.end(), [](unsigned char c) {
    return std::isalnum(c) || c == '_' || c == '-' || c == '.' || c == ':';
  });
}

}  // namespace

std::string explain_sql_error(Connection& db, std::string_view sql, [[maybe_unused]] std::size_t start) {
  if (is_one_word(trim(sql))) {
    std::vector<std::string> names;
    for (const sql::NamedQuery& query : sql::named_queries()) names.push_back(query.name);
    const std::string similar = suggestion(trim(sql), names);
    return fmt::format("'{}' is neither SQL nor a named query{}", trim(sql),
                       similar.empty() ? "; those are " + join(names, ", ") : similar);
  }
  const std::string message = sqlite3_errmsg(db.handle());
  // SQLite gives no place for a missing table, or for a statement that stops short.
  std::size_t offset =
      missing_name(message).empty() ? std::string_view::npos : sql.find(missing_name(message));
#if SQLITE_VERSION_NUMBER >= 3038000
  if (const int given = sqlite3_error_offset(db.handle()); given >= 0) offset = start + given;
#endif
  if (message == "incomplete input") offset = sql.find_last_not_of(" \t\r\n") + 1;
  return message + suggestion(db, message, sql) + (offset <= sql.size() ? mark_place(sql, offset) : "");
}

std::vector<std::string> metric_hints(Connection& db, std::span<const std::string> texts) {
  std::vector<std::string> hints;
  std::vector<std::string> names;
  for (const std::string& text : texts) {
    const bool plainly_a_metric = text.find("__", 1) != std::string::npos;
    if (text.find('_') == std::string::npos || !is_one_word(text)) continue;
    if (db.find<int>(
            "SELECT 1 FROM _metric_names WHERE name = ?1 UNION ALL SELECT 1 FROM _kernels WHERE name = ?1",
            text))
      continue;
    if (names.empty()) names = db.list<std::string>("SELECT name FROM _metric_names");
    const std::string similar = suggestion(text, names);
    // Without the double underscore, it takes a submetric and a near miss to call it a metric.
    if (plainly_a_metric || (text.find('.') != std::string::npos && !similar.empty())) {
      hints.push_back(fmt::format("no metric is named '{}'{}", text, similar));
    }
  }
  return hints;
}

std::optional<std::string> kernel_hint(Connection& db, std::string_view name) {
  if (!matching_kernels(db, name).empty()) return std::nullopt;
  return fmt::format("no kernel is named '{}'{}", name,
                     suggestion(name, db.list<std::string>("SELECT DISTINCT name FROM _kernels")));
}

}  // namespace profdb::db
