#include "record/payload/json.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/json.h"
#include "base/text.h"
#include "base/utf8.h"
#include "record/payload/schema.h"

namespace profdb::payload {
namespace {

static_assert(std::endian::native == std::endian::little, "values are read from their low bytes up");

__extension__ using Int128 = __int128;
__extension__ using Uint128 = unsigned __int128;

/// Payloads may be packed, so nothing is read in place.
template <class T>
T load(std::string_view bytes) {
  T value{};
  bytes.copy(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

/// An IEEE 754 format that C++20 has no type for, as the nearest double.
double read_ieee(Uint128 bits, int exponent_bits, int fraction_bits) {
  const Uint128 hidden_bit = Uint128{1} << fraction_bits;
  const Uint128 fraction = bits & (hidden_bit - 1);
  const int all_ones = (1 << exponent_bits) - 1;
  const int exponent = static_cast<int>(bits >> fraction_bits) & all_ones;
  const double sign = (bits >> (exponent_bits + fraction_bits)) != 0 ? -1 : 1;
  if (exponent == all_ones) return fraction == 0 ? sign * INFINITY : NAN;
  const auto significand = static_cast<double>(exponent == 0 ? fraction : fraction | hidden_bit);
  return sign * std::ldexp(significand, std::max(exponent, 1) - all_ones / 2 - fraction_bits);
}

/// JSON has no NaN or infinity, so those are strings. A whole number keeps its ".0", and so stays a REAL in
/// SQL.
template <class Real>
void append_real(std::string& json, Real number) {
  if (std::isnan(number)) {
    json += "\"nan\"";
  } else if (std::isinf(number)) {
    json += number > 0 ? "\"inf\"" : "\"-inf\"";
  } else {
    const std::string text = fmt::to_string(number);
    json += text;
    if (text.find_first_of(".e") == std::string::npos) json += ".0";
  }
}

void append_float(std::string& json, std::string_view bytes) {
  switch (bytes.size()) {
    case 2:
      return append_real(json, read_ieee(load<Uint128>(bytes), 5, 10));
    case 4:
      return append_real(json, load<float>(bytes));
    case 8:
      return append_real(json, load<double>(bytes));
    default:
      return append_real(json, read_ieee(load<Uint128>(bytes), 15, 112));
  }
}

void append_integer(std::string& json, const Type& type, std::string_view bytes) {
  const bool is_signed = type.form == Form::Signed;
  if (bytes.size() == sizeof(Int128)) {
    json += is_signed ? fmt::format("{}", load<Int128>(bytes)) : fmt::format("{}", load<Uint128>(bytes));
    return;
  }
  const std::uint64_t bits = read_integer(type, bytes);
  json += (is_signed ? fmt::format_int(static_cast<std::int64_t>(bits)).str() : fmt::format_int(bits).str());
}

/// The name of the value; else those of the flags that make it up; else its number.
void append_enum(std::string& json, const Enum& enumeration, std::uint64_t bits) {
  // A negative value is registered with 64 bits, but stored in fewer.
  const std::uint64_t mask = UINT64_MAX >> (64 - 8 * enumeration.size);
  std::vector<std::string> flags;
  std::uint64_t covered = 0;
  for (const EnumValue& candidate : enumeration.values) {
    const std::uint64_t value = candidate.value & mask;
    if (value == bits) {
      json += json_string(candidate.name);
      return;
    }
    if (candidate.is_flag && (value & ~bits) == 0 && (value & ~covered) != 0) {
      flags.push_back(candidate.name);
      covered |= value;
    }
  }
  json += covered == bits && bits != 0 ? json_string(join(flags, ", ")) : fmt::to_string(bits);
}

/// The code point of that number, so that a `char` above 127 is not lost.
void append_character(std::string& json, std::uint64_t code) {
  const auto unit = static_cast<char32_t>(code);
  json += json_string(to_utf8({reinterpret_cast<const char*>(&unit), sizeof unit}, 4).value_or("\uFFFD"));
}

}  // namespace

std::uint64_t read_integer(const Type& type, std::string_view bytes) {
  const auto bits = load<std::uint64_t>(bytes);
  if (type.form != Form::Signed || bytes.size() >= sizeof bits) return bits;
  const std::size_t unused = 64 - 8 * bytes.size();
  return static_cast<std::uint64_t>(static_cast<std::int64_t>(bits << unused) >> unused);
}

void append_scalar(std::string& json, const Type& type, std::string_view bytes) {
  switch (type.form) {
    case Form::Float:
      return append_float(json, bytes);
    case Form::BrainFloat:
      return append_real(json, read_ieee(load<Uint128>(bytes), 8, 7));
    case Form::LongDouble:
      return append_real(json, static_cast<double>(load<long double>(bytes)));
    case Form::Character:
      return append_character(json, read_integer(type, bytes));
    case Form::Enum:
      return append_enum(json, *type.enumeration, read_integer(type, bytes));
    case Form::Byte:
      json += json_string(to_hex(bytes));
      return;
    case Form::Address:
      json += fmt::format("\"{:#x}\"", read_integer(type, bytes));
      return;
    default:
      return append_integer(json, type, bytes);
  }
}

}  // namespace profdb::payload
