#pragma once

// Names come from other people's programs, and need not be UTF-8. This is the one place that decodes them.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace profdb {

struct Character {
  std::string_view bytes;
  std::optional<char32_t> code;  ///< Empty for a byte that is part of no character.
};

/// `text` must not be empty.
Character first_character(std::string_view text);

template <class Visit>
void for_each_character(std::string_view text, Visit visit) {
  while (!text.empty()) {
    const Character character = first_character(text);
    visit(character);
    text.remove_prefix(character.bytes.size());
  }
}

bool is_utf8(std::string_view text);

/// Some editors begin a file with one.
inline std::string_view without_byte_order_mark(std::string_view text) {
  return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

/// With U+FFFD for each byte that is part of no character.
std::string valid_utf8(std::string_view text);

/// Code units of 1, 2 or 4 bytes as UTF-8. Empty for wide units that are not Unicode.
std::optional<std::string> to_utf8(std::string_view units, std::size_t unit_size);

}  // namespace profdb
