#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/fail.h"

namespace profdb::cubin {

/// Reads the little-endian encodings of DWARF from a section, and throws at the end of its part of it.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes, std::size_t offset = 0)
      : rest_(bytes), end_(offset + bytes.size()) {}

  bool done() const { return rest_.empty(); }
  std::size_t remaining() const { return rest_.size(); }

  /// From the start of the section.
  std::size_t offset() const { return end_ - rest_.size(); }

  /// Moves past the next `size` bytes, and returns a reader of them.
  ByteReader part(std::uint64_t size) {
    const std::size_t start = offset();
    return ByteReader(take(size), start);
  }

  std::uint8_t byte() { return static_cast<std::uint8_t>(take(1).front()); }

  std::uint64_t fixed(std::size_t size) {
    std::uint64_t value = 0;
    for (std::size_t i = 0; i < size; ++i) value |= shifted(byte(), 8 * i);
    return value;
  }

  std::uint64_t uleb128() { return leb128(false); }
  std::int64_t sleb128() { return static_cast<std::int64_t>(leb128(true)); }

  std::string_view c_string() {
    const std::string_view text = take(rest_.find('\0'));
    take(1);
    return text;
  }

 private:
  static std::uint64_t shifted(std::uint64_t bits, std::size_t shift) {
    return shift < 64 ? bits << shift : 0;
  }

  std::string_view take(std::uint64_t size) {
    if (size > rest_.size()) fail(ErrorKind::BadInput, "the cubin is damaged: one of its tables ends early");
    const std::string_view taken(rest_.data(), size);
    rest_.remove_prefix(size);
    return taken;
  }

  std::uint64_t leb128(bool is_signed) {
    std::uint64_t value = 0;
    for (std::size_t shift = 0;; shift += 7) {
      const std::uint8_t next = byte();
      value |= shifted(next & 0x7fU, shift);
      if (next & 0x80U) continue;
      return is_signed && (next & 0x40U) ? value | shifted(~std::uint64_t{0}, shift + 7) : value;
    }
  }

  std::string_view rest_;
  std::size_t end_;
};

}  // namespace profdb::cubin
