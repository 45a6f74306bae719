#include "db/store/packed_values.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <utility>

#include "base/fail.h"
#include "base/json.h"

namespace profdb::db {
namespace {

constexpr std::string_view kNull = "null";
// JSON has no infinity, but SQLite reads a number that overflows as one.
constexpr std::string_view kInfinity = "9e999";

// What the key and the brackets of a piece cost.
constexpr std::size_t kBytesPerPiece = 12;
// Keeps a damaged key from claiming gigabytes.
using Repeats = std::uint16_t;

template <class... Format>
void append_number(std::string& json, Format... format) {
  std::array<char, 32> digits;
  json.append(digits.data(), std::to_chars(digits.begin(), digits.end(), format...).ptr);
}

struct Appender {
  std::string& json;

  void operator()(std::monostate /*none*/) const { json += kNull; }
  void operator()(std::uint32_t number) const { append_number(json, number); }
  void operator()(std::uint64_t number) const { append_number(json, number); }
  void operator()(float number) const { (*this)(double{number}); }

  void operator()(double number) const {
    if (std::isnan(number)) return (*this)(std::monostate());
    if (std::signbit(number)) json += '-';
    const double size = std::abs(number);
    if (std::isinf(size)) {
      json += kInfinity;
    } else if (size < 1e15 && size == std::floor(size)) {
      append_number(json, static_cast<std::uint64_t>(size));
      json += ".0";
    } else {
      // SQLite's conversion is not correctly rounded, so it can misread the shortest form. 18 digits keep it
      // well away from the midpoints between doubles.
      // The general form drops needless zeros, but would make a large number look like an integer.
      size < 1e15 ? append_number(json, size, std::chars_format::general, 18)
                  : append_number(json, size, std::chars_format::scientific, 17);
    }
  }

  void operator()(const std::string& text) const { append_exact_json_string(json, text); }
};

[[noreturn]] void fail_damaged() {
  fail(ErrorKind::Storage, "stored instances are damaged; run `profdb check`");
}

/// Reads exactly what Appender writes.
class Unpacker {
 public:
  Unpacker(std::string_view kinds, std::string_view json) : kinds_(kinds), rest_(json) {}

  std::vector<Value> all() && {
    if (kinds_.empty()) fail_damaged();
    if (!take("{")) {
      read_array(0);
      return std::move(values_);
    }
    do {
      if (!take("\"") || number<std::size_t>() != values_.size() || !take("+")) fail_damaged();
      const auto repeats = number<Repeats>();
      if (!take("\":")) fail_damaged();
      read_array(repeats);
    } while (take(","));
    if (!take("}")) fail_damaged();
    return std::move(values_);
  }

 private:
  void read_array(std::size_t repeats_of_first) {
    if (!take("[")) fail_damaged();
    values_.insert(values_.end(), repeats_of_first + 1, value());
    while (take(",")) values_.push_back(value());
    if (!take("]")) fail_damaged();
  }

  bool take(std::string_view word) {
    if (!rest_.starts_with(word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  Value value() {
    switch (static_cast<ValueKind>(kinds_[std::min(values_.size(), kinds_.size() - 1)] - '0')) {
      case ValueKind::STRING:
        return text();
      case ValueKind::FLOAT:
        return static_cast<float>(real());
      case ValueKind::DOUBLE:
        return real();
      case ValueKind::UINT32:
        return number<std::uint32_t>();
      case ValueKind::UINT64:
        return number<std::uint64_t>();
      default:
        if (!take(kNull)) fail_damaged();
        return {};
    }
  }

  template <class Number>
  Number number() {
    Number parsed{};
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), parsed);
    if (error != std::errc()) fail_damaged();
    rest_.remove_prefix(end - rest_.data());
    return parsed;
  }

  double real() {
    if (take(kNull)) return std::numeric_limits<double>::quiet_NaN();
    const double sign = take("-") ? -1 : 1;
    return sign * (take(kInfinity) ? std::numeric_limits<double>::infinity() : number<double>());
  }

  std::string text() {
    std::optional<std::string> content = take_json_string(rest_);
    if (!content) fail_damaged();
    return std::move(*content);
  }

  std::string_view kinds_;
  std::string_view rest_;
  std::vector<Value> values_;
};

}  // namespace

void ValuePacker::add(const Value& value) {
  const char kind = static_cast<char>('0' + static_cast<int>(kind_of(value)));
  next_.clear();
  std::visit(Appender{next_}, value);
  if (kind == last_kind_ && next_ == last_) return repeat();
  write_last();
  last_.swap(next_);
  last_kind_ = kind;
}

void ValuePacker::write_last() {
  if (last_.empty()) return;
  if (!packed_.kinds.ends_with(last_kind_)) {
    if (packed_.count > 0) packed_.kinds.resize(packed_.count, packed_.kinds.back());
    packed_.kinds += last_kind_;
  }
  // The view finds the end of a piece's first element by the first comma, so that must not be a text.
  const bool may_start_piece = last_.front() != '"';
  for (std::uint32_t left = std::exchange(repeats_, 0) + 1; left > 0;) {
    std::uint32_t count = 1;
    if (may_start_piece && (left - 1) * (last_.size() + 1) > kBytesPerPiece) {
      count += std::min<std::uint32_t>(left - 1, std::numeric_limits<Repeats>::max());
      start_piece(count - 1);
    } else {
      packed_.json += packed_.count == 0 ? '[' : ',';
    }
    packed_.json += last_;
    packed_.count += count;
    left -= count;
  }
}

void ValuePacker::start_piece(std::uint32_t repeats) {
  std::string& json = packed_.json;
  if (json.starts_with('[')) json.insert(0, R"({"0+0":)");
  json += json.empty() ? "{\"" : "],\"";
  append_number(json, packed_.count);
  json += '+';
  append_number(json, repeats);
  json += "\":[";
}

PackedValues ValuePacker::finish() {
  write_last();
  last_.clear();
  last_kind_ = 0;
  packed_.json += packed_.count == 0 ? "[]" : packed_.json.starts_with('{') ? "]}" : "]";
  return std::exchange(packed_, {});
}

std::vector<Value> unpack_values(std::string_view kinds, std::string_view json) {
  return json == "[]" ? std::vector<Value>() : Unpacker(kinds, json).all();
}

}  // namespace profdb::db
