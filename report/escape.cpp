#include "report/escape.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "base/text.h"
#include "base/utf8.h"

namespace profdb::report {
namespace {

/// False for a byte that is not UTF-8, the C0 and C1 controls, and the codes that reverse the direction of
/// text.
bool is_printable(const Character& character) {
  const char32_t code = character.code.value_or(0);
  const auto within = [&](char32_t first, char32_t last) { return code >= first && code <= last; };
  return code >= ' ' && !within(0x7f, 0x9f) && !within(0x202a, 0x202e) && !within(0x2066, 0x2069);
}

std::string spelt_out(std::string_view bytes) {
  if (bytes == "\n") return "\\n";
  if (bytes == "\r") return "\\r";
  if (bytes == "\t") return "\\t";
  std::string codes;
  for (const char byte : bytes) codes += fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
  return codes;
}

bool is_alphanumeric(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; }

/// Underscores between two letters are no emphasis, and metric names are full of them.
bool is_inside_word(std::string_view text, std::size_t underscore) {
  const std::size_t before = text.find_last_not_of('_', underscore);
  const std::size_t after = text.find_first_not_of('_', underscore);
  return before != std::string_view::npos && after != std::string_view::npos &&
         is_alphanumeric(text[before]) && is_alphanumeric(text[after]);
}

}  // namespace

std::string for_terminal(std::string_view text) {
  std::string safe;
  for_each_character(text, [&](const Character& it) {
    if (is_printable(it)) {
      safe += it.bytes;
    } else {
      safe += spelt_out(it.bytes);
    }
  });
  return safe;
}

std::string for_markdown(std::string_view text) {
  const std::string plain = for_terminal(text);
  std::string safe;
  for (std::size_t i = 0; i < plain.size(); ++i) {
    const char c = plain[i];
    if (c == '<' || c == '>' || c == '&') {
      safe += c == '<' ? "&lt;" : c == '>' ? "&gt;" : "&amp;";
      continue;
    }
    const bool markup = std::string_view("\\`*[]|~#$@").find(c) != std::string_view::npos;
    const bool starts_link = plain.compare(i, 3, "://") == 0;
    if (markup || starts_link || (c == '_' && !is_inside_word(plain, i))) safe += '\\';
    safe += c;
  }
  return safe;
}

std::string for_csv(std::string_view text) {
  const std::size_t first = text.find_first_not_of(' ');
  const bool formula = first != std::string_view::npos &&
                       std::string_view("=+-@\t\r").find(text[first]) != std::string_view::npos;
  // Other spreadsheets split at semicolons or tabs, and would find a formula behind one.
  const bool quoted = text.find_first_of(",;\t\"\r\n") != std::string_view::npos;
  std::string cell = quoted ? "\"" : "";
  if (formula) cell += '\'';
  for_each_character(text, [&](const Character& it) {
    const bool layout = it.bytes == "\n" || it.bytes == "\r" || it.bytes == "\t";
    if (it.bytes == "\"") cell += '"';
    cell += layout || is_printable(it) ? std::string(it.bytes) : spelt_out(it.bytes);
  });
  return quoted ? cell + '"' : cell;
}

std::size_t display_width(std::string_view text) {
  if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; })) return text.size();
  // fmt knows the wide characters, and shows it in how much it pads.
  const std::size_t room = 2 * text.size();
  return room - (fmt::formatted_size("{:{}}", text, room) - text.size());
}

std::vector<std::string> wrap(std::string_view text, std::size_t width) {
  std::vector<std::string> lines(1);
  for (const std::string_view word : split(text, ' ')) {
    if (!lines.back().empty() && display_width(lines.back()) + 1 + display_width(word) > width)
      lines.emplace_back();
    lines.back().append(lines.back().empty() ? "" : " ").append(word);
  }
  return lines;
}

std::string shorten(std::string_view text, std::size_t most) {
  if (text.size() <= most) return std::string(text);
  std::vector<std::size_t> starts;
  for_each_character(text, [&](const Character& it) { starts.push_back(it.bytes.data() - text.data()); });
  if (starts.size() <= most) return std::string(text);
  starts.push_back(text.size());
  const std::size_t tail = most / 3;
  const std::size_t head = most > tail ? most - tail - 1 : 0;
  return fmt::format("{}…{}", text.substr(0, starts[head]), text.substr(starts[starts.size() - 1 - tail]));
}

}  // namespace profdb::report
