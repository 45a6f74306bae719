#include "base/utf8.h"

#include <rapidjson/encodings.h>
#include <rapidjson/memorystream.h>

#include <filesystem>

namespace profdb {
namespace {

/// A path is the standard library's one converter of Unicode that is not deprecated.
template <class Unit>
std::optional<std::string> convert(std::string_view units) {
  std::basic_string<Unit> aligned(units.size() / sizeof(Unit), 0);
  units.copy(reinterpret_cast<char*>(aligned.data()), aligned.size() * sizeof(Unit));
  try {
    return std::filesystem::path(aligned).native();
  } catch (const std::filesystem::filesystem_error&) {
    return std::nullopt;
  }
}

}  // namespace

Character first_character(std::string_view text) {
  rapidjson::MemoryStream bytes(text.data(), text.size());
  unsigned code = 0;
  if (!rapidjson::UTF8<>::Decode(bytes, &code)) return {text.substr(0, 1), std::nullopt};
  return {text.substr(0, bytes.Tell()), code};
}

bool is_utf8(std::string_view text) {
  rapidjson::MemoryStream bytes(text.data(), text.size());
  for (unsigned code = 0; bytes.Tell() < text.size();) {
    if (!rapidjson::UTF8<>::Decode(bytes, &code)) return false;
  }
  return true;
}

std::string valid_utf8(std::string_view text) {
  if (is_utf8(text)) return std::string(text);
  std::string valid;
  for_each_character(text, [&](const Character& it) { valid += it.code ? it.bytes : "\uFFFD"; });
  return valid;
}

std::optional<std::string> to_utf8(std::string_view units, std::size_t unit_size) {
  if (unit_size == 1) return std::string(units);
  return unit_size == 2 ? convert<char16_t>(units) : convert<char32_t>(units);
}

}  // namespace profdb
