#pragma once

// NVTX payload schemas and enums as a program registers them: copied, but not yet checked.
// The numbers are those of NVTX's payload extension.

#include <cstdint>
#include <string>
#include <vector>

namespace profdb::payload {

/// Ids below this are predefined types; from here on the program chooses them.
inline constexpr std::uint64_t kFirstStaticId = 1ULL << 24;
/// From here on the tool assigns them.
inline constexpr std::uint64_t kFirstDynamicId = 1ULL << 32;
/// Bytes that other payloads of the event point into. Not a type for entries.
inline constexpr std::uint64_t kReferencedId = 1022;
/// Bytes with no known structure. Not a type for entries.
inline constexpr std::uint64_t kRawId = 1023;
inline constexpr std::uint64_t kCategoryId = 68;
inline constexpr std::uint64_t kSelectorId = 100;

inline constexpr std::size_t kMaxEntries = 4096;
inline constexpr std::size_t kMaxNesting = 32;
inline constexpr std::size_t kMaxDimensions = 32;
/// For the static size of a schema, and for all payloads of one event together.
inline constexpr std::size_t kMaxBytes = 16 << 20;

enum class SchemaType : std::uint64_t { Invalid, Static, Dynamic, Union, UnionWithSelector };

namespace schema_flag {
inline constexpr std::uint64_t kDeepCopy = 0x2;
inline constexpr std::uint64_t kReferenced = 0x4;
/// The role is a number, not a set of bits.
inline constexpr std::uint64_t kRoleMask = 0x78;
inline constexpr std::uint64_t kPushPop = 2 << 3;
}  // namespace schema_flag

namespace entry_flag {
inline constexpr std::uint64_t kPointer = 0x2;
inline constexpr std::uint64_t kOffsetFromBase = 0x4;
inline constexpr std::uint64_t kOffsetFromHere = 0x8;
/// The kind of array is a number, like the role.
inline constexpr std::uint64_t kArrayMask = 0x70;
inline constexpr std::uint64_t kFixedArray = 0x10;
inline constexpr std::uint64_t kZeroTerminated = 0x20;
inline constexpr std::uint64_t kLengthInEntry = 0x30;
inline constexpr std::uint64_t kLengthInPayload = 0x40;
inline constexpr std::uint64_t kDeepCopy = 0x100;
inline constexpr std::uint64_t kMessage = 0x400;
inline constexpr std::uint64_t kTimestamp = 0x800;
inline constexpr std::uint64_t kRoleMask = 0x7000;
inline constexpr std::uint64_t kRangeEnd = 0x2000;
}  // namespace entry_flag

/// The clocks that NVTX knows. Time domains and scopes that a program registers have ids like those of
/// schemas.
namespace clock_id {
inline constexpr std::uint64_t kTool = 1;  ///< That of nvtxTimestampGet(), and of all other events.
inline constexpr std::uint64_t kTsc = 10;
inline constexpr std::uint64_t kRealtime = 12;
inline constexpr std::uint64_t kRealtimeCoarse = 13;
inline constexpr std::uint64_t kMonotonic = 14;
inline constexpr std::uint64_t kMonotonicRaw = 15;
inline constexpr std::uint64_t kMonotonicCoarse = 16;
inline constexpr std::uint64_t kBootTime = 17;
inline constexpr std::uint64_t kThreadTime = 19;
inline constexpr std::uint64_t kCTime = 40;
inline constexpr std::uint64_t kCClock = 41;
inline constexpr std::uint64_t kTimespec = 42;
inline constexpr std::uint64_t kSteadyClock = 50;
inline constexpr std::uint64_t kSystemClock = 52;
inline constexpr std::uint64_t kFileClock = 56;
inline constexpr std::uint64_t kGpuTimer = 80;
}  // namespace clock_id

/// What the semantics of an entry say about its timestamp. Zero stands for "not given".
struct ClockOfEntry {
  std::uint64_t time_domain = 0;
  std::uint64_t scope = 0;

  bool operator==(const ClockOfEntry&) const = default;
};

struct Entry {
  std::uint64_t flags = 0;
  std::uint64_t type = 0;
  std::string name;
  /// A length, or the index of the entry or payload that holds one, or the index of a union's selector.
  std::uint64_t detail = 0;
  /// Zero after the first entry means "the next aligned position".
  std::uint64_t offset = 0;
  std::string description;
  ClockOfEntry clock;

  bool operator==(const Entry&) const = default;
};

/// Zero or empty stands for "not given".
struct Schema {
  SchemaType type = SchemaType::Static;
  std::vector<Entry> entries;
  std::uint64_t static_size = 0;
  std::uint64_t pack_align = 0;
  std::uint64_t flags = 0;
  std::uint64_t id = 0;
  std::string name;

  bool operator==(const Schema&) const = default;
};

struct EnumValue {
  std::string name;
  std::uint64_t value = 0;
  bool is_flag = false;

  bool operator==(const EnumValue&) const = default;
};

struct Enum {
  std::vector<EnumValue> values;
  std::uint64_t size = 0;  ///< That of an `int`, if not given.
  std::uint64_t id = 0;
  std::string name;

  bool operator==(const Enum&) const = default;
};

}  // namespace profdb::payload
