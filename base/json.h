#pragma once

// The one place that puts text into JSON.

#include <optional>
#include <string>
#include <string_view>

namespace profdb {

/// With its quotes. Every control code is escaped, and bytes that are not UTF-8 become U+FFFD.
std::string json_string(std::string_view text);

/// JSON allows DEL and the C1 codes as they are, but a terminal would act on them.
std::string with_controls_escaped(std::string json);

/// A document of nlohmann::json, with its text treated as by json_string(). By default on one line.
template <class Json>
std::string json_text(const Json& document, int indent = -1) {
  return with_controls_escaped(document.dump(indent, ' ', false, Json::error_handler_t::replace));
}

/// For storage: bytes that are not UTF-8 stay as they are, which SQLite accepts.
void append_exact_json_string(std::string& json, std::string_view bytes);

/// Its inverse: takes a string off the front of `json`. Empty if none is there.
std::optional<std::string> take_json_string(std::string_view& json);

}  // namespace profdb
