#include "ingest/pytorch/broken_json.h"

#include <re2/re2.h>

namespace profdb::ingest::pytorch {
namespace {

bool begins_with(std::string_view text, const RE2& pattern) {
  return pattern.Match({text.data(), text.size()}, 0, text.size(), RE2::ANCHOR_START, nullptr, 0);
}

/// Takes a string, from after its opening quote, off the front of `rest`.
void mend_string(std::string_view& rest, std::string& json) {
  static const RE2 kEscape(R"(\\(["\\/bfnrt]|u[0-9a-fA-F]{4}))", RE2::Latin1);
  static const RE2 kEnd(R"("\s*(:|,\s*["{\[\d-]|[\]}]|$))", RE2::Latin1);
  while (!rest.empty()) {
    const char c = rest.front();
    const bool is_escape = c == '\\' && begins_with(rest, kEscape);
    const bool is_end = c == '"' && begins_with(rest, kEnd);
    if (!is_escape && !is_end && (c == '"' || c == '\\')) json += '\\';
    if (is_escape) json += rest.substr(0, 2);
    if (!is_escape) json += static_cast<unsigned char>(c) < ' ' ? '?' : c;
    rest.remove_prefix(is_escape ? 2 : 1);
    if (is_end) return;
  }
}

}  // namespace

std::optional<std::size_t> length_of_broken_value(std::string_view text) {
  static const RE2 kAfterObject(R"((\})\s*(,\s*\{\s*"\w+"\s*:|\]\s*(,\s*"\w+"\s*:|\})))", RE2::Latin1);
  static const RE2 kAfterString(R"re((")\s*(,\s*"|[\]}]))re", RE2::Latin1);
  if (!text.starts_with('{') && !text.starts_with('"')) return std::nullopt;
  re2::StringPiece last;
  if (!RE2::PartialMatch({text.data() + 1, text.size() - 1},
                         text.starts_with('{') ? kAfterObject : kAfterString, &last))
    return std::nullopt;
  return last.data() + 1 - text.data();
}

std::string mended(std::string_view value) {
  static const RE2 kNoValue(R"(\s*[,}])", RE2::Latin1);
  static const RE2 kNoNumber(R"((?i)-?(infinity|inf|nan))", RE2::Latin1);
  std::string json;
  while (!value.empty()) {
    if (re2::StringPiece rest(value.data(), value.size()); RE2::Consume(&rest, kNoNumber)) {
      json += "null";
      value = {rest.data(), rest.size()};
      continue;
    }
    const char c = json.append(1, value.front()).back();
    value.remove_prefix(1);
    if (c == '"') mend_string(value, json);
    if (c == ':' && begins_with(value, kNoValue)) json += "null";
  }
  return json;
}

}  // namespace profdb::ingest::pytorch
