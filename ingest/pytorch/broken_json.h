// PyTorch writes its JSON by hand, and released versions get it wrong in these ways:
//
//   "name": "<string "cfg">(3): make"      quotes, backslashes and control bytes that are not escaped
//   "memory bandwidth (GB/s)": inf         numbers that JSON does not have
//   "Process Group Description": ,         no value at all

#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace profdb::ingest::pytorch {

/// The length of the object or string that `text` begins with, going by what follows it. Empty if that is not
/// in `text`, or if it begins with anything else.
std::optional<std::size_t> length_of_broken_value(std::string_view text);

/// With those faults mended. The result can still be invalid.
std::string mended(std::string_view value);

}  // namespace profdb::ingest::pytorch
