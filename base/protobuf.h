#pragma once

#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/fail.h"

namespace profdb::protobuf {

/// Of one message. Two bytes in a file can become a structure of two hundred in memory.
inline constexpr std::size_t kMostFields = 1'000'000;

/// Walks the fields of a protobuf message. A field that is not read is skipped, and one of the wrong wire
/// type throws; protozero by itself only asserts both.
///
///   for (Message field(bytes); field.next();) {
///     if (field.number() == kName) name = field.bytes();
///   }
class Message {
 public:
  explicit Message(std::string_view bytes, std::size_t most_fields = kMostFields)
      : reader_(bytes.data(), bytes.size()), fields_left_(most_fields) {}

  bool next() {
    if (unread_) reader_.skip();
    start_ = reader_.data().data();
    unread_ = reader_.next();
    if (unread_ && fields_left_-- == 0) fail(ErrorKind::BadInput, "a message has more fields than the limit");
    number_ = reader_.tag();  // which protozero forgets once the field is read
    return unread_;
  }

  std::uint32_t number() const { return number_; }
  bool has_bytes() const { return reader_.wire_type() == protozero::pbf_wire_type::length_delimited; }

  std::uint64_t uint64() { return expect(protozero::pbf_wire_type::varint).get_uint64(); }
  std::int64_t int64() { return static_cast<std::int64_t>(uint64()); }
  std::uint32_t uint32() { return static_cast<std::uint32_t>(uint64()); }
  float float32() { return expect(protozero::pbf_wire_type::fixed32).get_float(); }
  double float64() { return expect(protozero::pbf_wire_type::fixed64).get_double(); }

  /// A string, or a nested message.
  std::string_view bytes() {
    const protozero::data_view view = expect(protozero::pbf_wire_type::length_delimited).get_view();
    return {view.data(), view.size()};
  }

  /// The whole field as it was encoded, to be kept without being understood.
  std::string_view encoded() {
    expect(reader_.wire_type()).skip();
    return {start_, reader_.data().data()};
  }

 private:
  protozero::pbf_reader& expect(protozero::pbf_wire_type type) {
    if (reader_.wire_type() != type) throw protozero::unknown_pbf_wire_type_exception();
    unread_ = false;
    return reader_;
  }

  protozero::pbf_reader reader_;
  std::size_t fields_left_;
  const char* start_ = nullptr;
  std::uint32_t number_ = 0;
  bool unread_ = false;
};

/// Calls `visit` with each string or nested message of this number.
template <class Visit>
void for_each_field(std::string_view message, std::uint32_t number, Visit visit) {
  for (Message field(message); field.next();) {
    if (field.number() == number) visit(field.bytes());
  }
}

/// The string or nested message of this number; empty if there is none.
inline std::string_view bytes_field(std::string_view message, std::uint32_t number) {
  std::string_view last;
  for_each_field(message, number, [&](std::string_view bytes) { last = bytes; });
  return last;
}

inline std::string text_field(std::string_view message, std::uint32_t number) {
  return std::string(bytes_field(message, number));
}

/// The integer of this number; 0 if there is none.
inline std::uint64_t integer_field(std::string_view message, std::uint32_t number) {
  std::uint64_t last = 0;
  for (Message field(message); field.next();) {
    if (field.number() == number) last = field.uint64();
  }
  return last;
}

/// Builds a message, a field at a time.
///
///   std::string size = Encoder().integer(1, x).integer(2, y).take();
class Encoder {
 public:
  template <class Integer>
  Encoder& integer(std::uint32_t number, Integer value) {
    protozero::pbf_writer(bytes_).add_uint64(number, static_cast<std::uint64_t>(value));
    return *this;
  }
  /// Adds nothing without a value.
  template <class Integer>
  Encoder& integer(std::uint32_t number, const std::optional<Integer>& value) {
    return value ? integer(number, *value) : *this;
  }
  Encoder& float32(std::uint32_t number, float value) {
    protozero::pbf_writer(bytes_).add_float(number, value);
    return *this;
  }
  Encoder& float64(std::uint32_t number, double value) {
    protozero::pbf_writer(bytes_).add_double(number, value);
    return *this;
  }
  /// A string, or a nested message.
  Encoder& bytes(std::uint32_t number, std::string_view value) {
    protozero::pbf_writer(bytes_).add_bytes(number, value.data(), value.size());
    return *this;
  }
  Encoder& message(std::uint32_t number, const Encoder& nested) { return bytes(number, nested.bytes_); }
  Encoder& unless_empty(std::uint32_t number, std::string_view value) {
    return value.empty() ? *this : bytes(number, value);
  }
  /// Adds whole fields. Where a number comes twice, readers take the later value, and merge nested messages.
  Encoder& encoded(std::string_view fields) {
    bytes_ += fields;
    return *this;
  }

  std::string take() { return std::exchange(bytes_, {}); }

 private:
  std::string bytes_;
};

/// The message less its fields of this number.
inline std::string without_field(std::string_view message, std::uint32_t number) {
  std::string rest;
  for (Message field(message); field.next();) {
    if (field.number() != number) rest += field.encoded();
  }
  return rest;
}

}  // namespace profdb::protobuf
