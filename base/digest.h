#pragma once

#include <array>
#include <cstddef>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

struct XXH3_state_s;

namespace profdb {

/// The identity of some content: its 128-bit XXH3 hash. Fast and well spread, but not a defence against
/// someone who forges collisions.
struct Digest {
  std::array<char, 16> bytes{};

  std::string_view view() const { return {bytes.data(), bytes.size()}; }
  std::string hex() const;
  auto operator<=>(const Digest&) const = default;
};

struct DigestHash {
  std::size_t operator()(const Digest& digest) const {
    std::size_t hash = 0;
    std::memcpy(&hash, digest.bytes.data(), sizeof hash);
    return hash;
  }
};

Digest digest_of(std::string_view content);

/// An identity for something that has no content yet, such as a recording.
Digest random_digest();

/// Digests content that arrives in pieces.
class Hasher {
 public:
  Hasher();

  /// Appends bytes: pieces hash like their concatenation.
  Hasher& append(std::string_view bytes);

  /// Adds a field of a structure: ("ab", "c") and ("a", "bc") differ.
  Hasher& field(std::string_view text) { return field(text.size()).append(text); }

  template <class Number>
    requires std::is_arithmetic_v<Number> || std::is_enum_v<Number>
  Hasher& field(Number number) {
    return append({reinterpret_cast<const char*>(&number), sizeof number});
  }

  Digest digest() const;

 private:
  struct Free {
    void operator()(XXH3_state_s* state) const;
  };
  std::unique_ptr<XXH3_state_s, Free> state_;
};

}  // namespace profdb
