#pragma once

// The files through which the injection library hands events to `profdb record`.
//
// Each process maps one file, and writes to it as to memory. The kernel keeps such pages whatever becomes of
// the process, so there is no flush for a crash, _exit or exec to skip, and no thread of ours in the program.
// A file is a ProcessHeader and then chunks. A chunk belongs to one thread, and holds records up to the first
// size of zero; a record's size is written last. Writer and reader are built together, so the format can
// change.

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

#include "base/fail.h"
#include "record/payload/schema.h"

namespace profdb::spool {

/// The environment variable that names the folder for the files.
inline constexpr const char* kFolderVariable = "PROFDB_SPOOL";
inline constexpr std::uint64_t kMagic = 0x316C6F6F70736270;  // "pbspool1"

struct ProcessHeader {
  std::uint64_t magic;
  std::uint64_t size;  ///< The offset of the first chunk.
  std::int64_t pid;
  std::uint64_t dropped;  ///< Calls that could not be written.
  /// A forked process starts with its parent's definitions, and may end ranges that its parent started.
  std::uint64_t inherited_definitions;
  std::uint64_t inherited_ranges;
  char name[256];
};

/// The thread id of the chunks that hold definitions, in the order that they were made.
inline constexpr std::int64_t kDefinitions = 0;

struct ChunkHeader {
  std::uint64_t size;
  std::int64_t thread_id;
};

enum class Kind : std::uint32_t {
  // An EventRecord:
  Mark,
  Push,
  Pop,
  Start,
  End,
  Deferred,
  BatchEvent,  ///< A deferred event of its thread's last batch.
  // Packed fields:
  Problem,       ///< code, message
  Batch,         ///< scope, then the address, offset and bytes of its flexible data
  Domain,        ///< name; handles count from 1
  String,        ///< text; handles count from 1
  TypeSize,      ///< id, size, align
  Schema,        ///< domain, payload::Schema
  Enum,          ///< domain, payload::Enum
  CategoryName,  ///< domain, category, name
  ThreadName,    ///< thread id, name
  TimeDomain,    ///< domain, id, scope, type of clock, ticks a second
  SyncPoint,     ///< domain, two clocks, the ticks of each
  ClockSlope,    ///< as SyncPoint, and the bits of the factor from the first clock to the second
  ClockReading,  ///< domain, clock, its ticks, our time
};

struct RecordHeader {
  std::uint32_t size;  ///< With this header; a multiple of 8.
  Kind kind;
};

/// The numbers are those of NVTX.
enum class ValueType : std::uint8_t { None, Uint64, Int64, Double, Uint32, Int32, Float };

/// Followed by the bytes of the message, and then by a PayloadRecord and its bytes for each payload.
struct EventRecord {
  std::int64_t time;
  std::uint64_t link;  ///< The depth of a push or pop; the range id of a start or end.
  std::uint64_t value;
  std::uint32_t domain;
  std::uint32_t category;
  std::uint32_t message;  ///< Its size, or its handle.
  std::uint16_t payload_count;
  ValueType value_type;
  bool message_is_handle : 1;
};

struct PayloadRecord {
  std::uint64_t id;
  std::uint64_t address;
  std::uint64_t size;
};

/// Lists the fields of a definition, for packing and unpacking alike.
template <class Archive, class T>
void transfer(Archive& archive, T& it) {
  using Plain = std::remove_const_t<T>;
  if constexpr (std::is_same_v<Plain, payload::Entry>) {
    archive(it.flags, it.type, it.name, it.detail, it.offset, it.description, it.clock.time_domain,
            it.clock.scope);
  } else if constexpr (std::is_same_v<Plain, payload::Schema>) {
    archive(it.type, it.entries, it.static_size, it.pack_align, it.flags, it.id, it.name);
  } else if constexpr (std::is_same_v<Plain, payload::EnumValue>) {
    archive(it.name, it.value, it.is_flag);
  } else {
    static_assert(std::is_same_v<Plain, payload::Enum>);
    archive(it.values, it.size, it.id, it.name);
  }
}

/// Every number takes eight bytes, so the two sides need not agree on its type.
class Packer {
 public:
  template <class... Fields>
  void operator()(const Fields&... fields) {
    (put(fields), ...);
  }

  std::string bytes;

 private:
  template <class T>
  void put(const T& field) {
    if constexpr (std::is_scalar_v<T>) {
      const auto number = static_cast<std::uint64_t>(field);
      bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
    } else if constexpr (std::is_convertible_v<T, std::string_view>) {
      put(field.size());
      bytes += field;
    } else if constexpr (requires { field.size(); }) {
      put(field.size());
      for (const auto& element : field) put(element);
    } else {
      transfer(*this, field);
    }
  }
};

template <class... Fields>
std::string pack(const Fields&... fields) {
  Packer packer;
  packer(fields...);
  return std::move(packer.bytes);
}

/// The program may have written over its spool, so every read is checked.
class Unpacker {
 public:
  explicit Unpacker(std::string_view bytes) : rest_(bytes) {}

  std::string_view bytes(std::size_t size) {
    if (size > rest_.size()) fail(ErrorKind::BadInput, "a record is cut short");
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  /// One of the fixed structures above.
  template <class Struct>
  Struct copy() {
    Struct result;
    bytes(sizeof result).copy(reinterpret_cast<char*>(&result), sizeof result);
    return result;
  }

  /// A packed field.
  template <class T>
  T get() {
    T field{};
    if constexpr (std::is_scalar_v<T>) {
      field = static_cast<T>(copy<std::uint64_t>());
    } else if constexpr (std::is_same_v<T, std::string>) {
      field = bytes(get<std::size_t>());
    } else if constexpr (requires { field.size(); }) {
      for (auto count = get<std::size_t>(); count > 0; --count)
        field.push_back(get<typename T::value_type>());
    } else {
      transfer(*this, field);
    }
    return field;
  }

  template <class... Fields>
  void operator()(Fields&... fields) {
    ((fields = get<Fields>()), ...);
  }

 private:
  std::string_view rest_;
};

}  // namespace profdb::spool
