#include "base/json.h"

#include <fmt/format.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/reader.h>
#include <rapidjson/writer.h>

#include <algorithm>

#include "base/utf8.h"

namespace profdb {
namespace {

/// RapidJSON's two ends of a std::string.
struct StringOutput {
  using Ch = char;
  std::string& text;

  void Put(char c) { text += c; }
  void Flush() {}
};

struct StringHandler : rapidjson::BaseReaderHandler<rapidjson::UTF8<>, StringHandler> {
  std::string text;

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): this is how RapidJSON calls a handler
  bool String(const char* bytes, rapidjson::SizeType size, bool /*copy*/) {
    text.assign(bytes, size);
    return true;
  }
};

}  // namespace

std::string json_string(std::string_view text) {
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  if (std::ranges::all_of(text, is_plain)) return '"' + std::string(text) + '"';
  std::string json;
  append_exact_json_string(json, valid_utf8(text));
  return with_controls_escaped(std::move(json));
}

std::string with_controls_escaped(std::string json) {
  if (std::ranges::all_of(json, [](unsigned char c) { return c <= '~'; })) return json;
  std::string escaped;
  for_each_character(json, [&](const Character& it) {
    if (it.code >= U'\x7f' && it.code <= U'\x9f') {
      escaped += fmt::format("\\u{:04X}", unsigned{*it.code});
    } else {
      escaped += it.bytes;
    }
  });
  return escaped;
}

void append_exact_json_string(std::string& json, std::string_view bytes) {
  StringOutput output{json};
  rapidjson::Writer<StringOutput>(output).String(bytes.empty() ? "" : bytes.data(), bytes.size());
}

std::optional<std::string> take_json_string(std::string_view& json) {
  rapidjson::MemoryStream input(json.data(), json.size());
  StringHandler handler;
  if (!json.starts_with('"') || !rapidjson::Reader().Parse<rapidjson::kParseStopWhenDoneFlag>(input, handler))
    return std::nullopt;
  json.remove_prefix(input.Tell());
  return std::move(handler.text);
}

}  // namespace profdb
