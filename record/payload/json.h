#pragma once

// Single values, from their bytes to JSON text.

#include <cstdint>
#include <string>
#include <string_view>

#include "record/payload/types.h"

namespace profdb::payload {

/// An integer of up to 8 bytes, with its sign extended if it has one. Of a wider one, the low bits.
std::uint64_t read_integer(const Type& type, std::string_view bytes);

/// Appends a number, character, byte, address or enum, of exactly `type.size` bytes.
void append_scalar(std::string& json, const Type& type, std::string_view bytes);

}  // namespace profdb::payload
