#pragma once

// For the few files that build JSON documents. It is slow to compile, so no header includes it.

#include <nlohmann/json.hpp>

#include <optional>
#include <string>
#include <vector>

#include "base/json.h"

namespace profdb::report {

using Json = nlohmann::ordered_json;

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

template <class T, class Convert>
Json or_null(const std::optional<T>& value, const Convert& convert) {
  return value ? convert(*value) : Json();
}

inline Json unless_empty(const std::string& text) { return text.empty() ? Json() : Json(text); }

template <class T, class Convert>
Json array_of(const std::vector<T>& items, const Convert& convert) {
  Json array = Json::array();
  for (const T& item : items) array.push_back(convert(item));
  return array;
}

}  // namespace profdb::report
