#pragma once

#include <string>
#include <string_view>

namespace profdb {

/// A quantity for people, from a value in base units: (1250000, "ns") is "1.25 ms", (2.5e9, "byte/s") is
/// "2.5 GB/s", (1234567, "inst") is "1,234,567 inst". NaN is "n/a".
std::string readable(double value, std::string_view unit = {});

/// A fraction as a size: "3.0%".
std::string readable_percent(double fraction);

/// A fraction as a change: "+12.3%", "-0.4%", "+388%", "from zero".
std::string signed_percent(double fraction);

}  // namespace profdb
