// Integers in as few bytes as they need, for what profdb keeps for a while and reads back itself.

#pragma once

#include <protozero/buffer_string.hpp>
#include <protozero/varint.hpp>

#include <cstdint>
#include <string>
#include <string_view>

namespace profdb {

inline void put_varint(std::string& bytes, std::int64_t number) {
  protozero::add_varint_to_buffer(&bytes, protozero::encode_zigzag64(number));
}

/// From the start of `bytes`.
inline std::int64_t take_varint(std::string_view& bytes) {
  const char* at = bytes.data();
  const std::uint64_t number = protozero::decode_varint(&at, at + bytes.size());
  bytes.remove_prefix(at - bytes.data());
  return protozero::decode_zigzag64(number);
}

}  // namespace profdb
