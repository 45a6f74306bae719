#include "base/units.h"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <span>

namespace profdb {
namespace {

/// Two decimals at most, or three digits of a small number, with separators between thousands.
std::string readable_number(double value) {
  const double size = std::abs(value);
  if (size >= 1e15 || size < 1) return fmt::format("{:.3g}", value);
  std::string text = fmt::format("{:.{}f}", value, size >= 1000 ? 0 : 2);
  if (text.find('.') != std::string::npos) {
    text.erase(text.find_last_not_of('0') + 1);
    if (text.back() == '.') text.pop_back();
    return text;
  }
  const std::size_t sign = value < 0 ? 1 : 0;
  for (std::size_t at = text.size(); at > 3 + sign;) text.insert(at -= 3, ",");
  return text;
}

/// In the largest of `steps`, each a thousand times the one before, that leaves a number of at least 1.
std::string scaled(double value, std::span<const std::string_view> steps, std::string_view suffix) {
  std::size_t step = 0;
  for (; step + 1 < steps.size() && std::abs(value) >= 999.995; ++step) value /= 1000;
  return fmt::format("{} {}{}", readable_number(value), steps[step], suffix);
}

}  // namespace

std::string readable(double value, std::string_view unit) {
  static constexpr auto kTimes = std::to_array<std::string_view>({"ns", "µs", "ms", "s"});
  static constexpr auto kSizes = std::to_array<std::string_view>({"B", "kB", "MB", "GB", "TB"});
  static constexpr auto kRates = std::to_array<std::string_view>({"Hz", "kHz", "MHz", "GHz"});

  if (std::isnan(value)) return "n/a";
  if (unit == "ns") return scaled(value, kTimes, "");
  if (unit == "hz" || unit == "cycle/s") return scaled(value, kRates, "");
  if (unit == "byte" || unit.starts_with("byte/")) return scaled(value, kSizes, unit.substr(4));
  if (unit.empty() || unit == "%") return readable_number(value).append(unit);
  return fmt::format("{} {}", readable_number(value), unit);
}

std::string readable_percent(double fraction) {
  return fmt::format("{:.{}f}%", 100 * fraction, std::abs(fraction) >= 0.9995 ? 0 : 1);
}

std::string signed_percent(double fraction) {
  if (std::isinf(fraction)) return "from zero";
  if (std::abs(fraction) < 0.0005) return "0.0%";
  return (fraction > 0 ? "+" : "-") + readable_percent(std::abs(fraction));
}

}  // namespace profdb
