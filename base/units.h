#pragma once

#include <string>
#include <string_view>

namespace profdb {

/// A quantity for people, from a value in base units: (1250000, "ns") is "1.25 ms", (2.5e9, "byte/s") is
/// "2.5 GB/s", (1234567, "inst") is "1,234,567 inst". NaN is "n/a".
std::string readable(double value, std::string_view unit = {});

}  // namespace profdb
