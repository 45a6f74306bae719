#include "base/time.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <ctime>

#include "base/fail.h"
#include "base/text.h"

namespace profdb {

std::string format_time(std::int64_t unix_seconds) {
  constexpr std::int64_t kEndOfYear9999 = 253402300799;
  const std::time_t seconds = std::clamp<std::int64_t>(unix_seconds, 0, kEndOfYear9999);
  std::tm parts{};
  gmtime_r(&seconds, &parts);
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:%SZ", &parts)};
}

std::int64_t parse_time(std::string_view text) {
  const std::string input(trim(text));
  std::tm parts{};
  const char* rest = input.c_str();
  const auto take = [&](const char* format) {
    std::tm attempt = parts;
    const char* end = strptime(rest, format, &attempt);
    if (end == nullptr) return false;
    parts = attempt;
    rest = end;
    return true;
  };

  bool valid = take("%Y-%m-%d") && parts.tm_year >= 70;
  if (valid && (take("T%H:%M") || take(" %H:%M"))) {
    if (take(":%S") && take(".")) {
      while (*rest >= '0' && *rest <= '9') ++rest;
    }
    if (!take(" %z")) take(" UTC");
  }
  const std::int64_t zone = parts.tm_gmtoff;
  const int day = parts.tm_mday;
  const std::int64_t seconds = timegm(&parts);  // moves February 30 into March
  valid = valid && *rest == '\0' && parts.tm_mday == day;
  if (!valid) {
    fail(ErrorKind::InvalidArgument,
         "'{}' is not an ISO 8601 time; write it like 2025-03-04 or 2025-03-04T22:20:08+01:00", text);
  }
  return seconds - zone;
}

std::int64_t current_time() { return std::chrono::system_clock::to_time_t(std::chrono::system_clock::now()); }

}  // namespace profdb
