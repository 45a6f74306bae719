#pragma once

#include <cstdint>
#include <string>
#include <variant>

namespace profdb {

/// The numbers are those of NvRules, and are stored in databases.
enum class ValueKind : std::uint8_t { UNKNOWN, ANY, STRING, FLOAT, DOUBLE, UINT32, UINT64 };

/// A metric value, instance value or correlation ID, exactly as measured. `monostate` is "no value".
using Value = std::variant<std::monostate, std::string, float, double, std::uint32_t, std::uint64_t>;

inline ValueKind kind_of(const Value& value) {
  return value.index() == 0 ? ValueKind::UNKNOWN : static_cast<ValueKind>(value.index() + 1);
}

}  // namespace profdb
