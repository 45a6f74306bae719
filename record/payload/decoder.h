#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "record/payload/schema.h"
#include "record/payload/types.h"

namespace profdb::payload {

/// One of the payloads of an event.
struct Payload {
  std::uint64_t id = 0;
  std::optional<Type> type;  ///< What the domain's registry finds for the id.
  std::string_view bytes;
  std::uint64_t address = 0;  ///< Where the program had the bytes; other payloads may point there.
  /// For an event of a batch that has flexible data: offsets "from base" count from the start of that.
  std::optional<std::string_view> flexible_data;
};

/// Memory beyond the payloads that a pointer leads to: `size` bytes, or elements of that size up to and
/// including one that is zero.
struct Target {
  std::uint64_t address = 0;
  std::size_t size = 0;
  bool zero_terminated = false;
};

/// What the decoder needs of the program. Either function may be empty.
struct Surroundings {
  /// Null for a handle that was never given out.
  std::function<const std::string*(std::uint64_t handle)> registered_string;
  /// Empty if the memory cannot be read. The bytes must last until decode() returns.
  std::function<std::optional<std::string_view>(const Target&)> read_memory;
  /// Entries can overlap and point at each other, so a few bytes can describe any amount of JSON. Decoding
  /// stops once the bytes written and searched for one event pass this.
  std::size_t budget = 64 << 20;
};

/// The entries of an event, and the attributes that some of them stand for.
struct Decoded {
  std::vector<std::pair<std::string, std::string>> members;  ///< Keys and values, both as JSON.
  std::optional<std::string> message;
  std::optional<std::uint64_t> category;
  std::optional<std::int64_t> begin_time;  ///< Also the time of a mark.
  std::optional<std::int64_t> end_time;
  ClockOfEntry begin_clock;
  ClockOfEntry end_clock;
  /// Why entries are missing or null.
  std::vector<std::string> problems;

  /// One object; empty text without members.
  std::string json() const;
};

/// Adds the entries of `payloads` to `decoded`, where a later one replaces an earlier one of its name. So the
/// end of a range is decoded into the result of its start. Reads nothing but the given bytes, whatever they
/// are.
void decode(std::span<const Payload> payloads, const Surroundings& surroundings, Decoded& decoded);

}  // namespace profdb::payload
