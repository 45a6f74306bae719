#pragma once

#include <cstdint>
#include <string>
#include <variant>

namespace profdb {

/// The content of a BLOB, as opposed to text.
struct Bytes {
  std::string data;
  bool operator==(const Bytes&) const = default;
};

/// One SQL value: NULL, INTEGER, REAL, TEXT or BLOB.
using Cell = std::variant<std::monostate, std::int64_t, double, std::string, Bytes>;

}  // namespace profdb
