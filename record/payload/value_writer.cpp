#include "record/payload/value_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "base/json.h"
#include "base/text.h"
#include "base/utf8.h"
#include "record/payload/json.h"

namespace profdb::payload {
namespace {

constexpr std::size_t kMaxProblems = 16;
constexpr Type kPointer{Form::Unsigned, 8, 8};

/// Every access to a payload goes through here.
std::string_view slice(std::string_view bytes, std::size_t offset, std::optional<std::size_t> size = {}) {
  if (offset > bytes.size() || size.value_or(0) > bytes.size() - offset) {
    throw Undecodable{"reaches past the end of its payload"};
  }
  return bytes.substr(offset, size.value_or(std::string_view::npos));
}

bool is_zero(std::string_view bytes) { return bytes.find_first_not_of('\0') == std::string_view::npos; }

/// The bytes of an entry that another depends on. The layout has checked that they are known by now.
std::string_view sibling(const Structure& structure, std::size_t index) {
  if (structure.layout.size == 0) return structure.seen[index];
  const Field& field = structure.layout.fields[index];
  return slice(structure.bytes, *field.offset, field.size);
}

std::vector<std::uint64_t> read_lengths(const Type& type, std::string_view bytes) {
  if (bytes.size() / type.size > kMaxDimensions) throw Undecodable{"has too many dimensions"};
  std::vector<std::uint64_t> lengths;
  for (; bytes.size() >= type.size; bytes.remove_prefix(type.size)) {
    lengths.push_back(read_integer(type, bytes.substr(0, type.size)));
  }
  return lengths;
}

std::vector<std::uint64_t> read_lengths(const Field& field, std::string_view bytes) {
  std::vector<std::uint64_t> lengths = read_lengths(field.type, bytes);
  if (field.extent == Extent::ZeroTerminated) lengths.erase(std::ranges::find(lengths, 0), lengths.end());
  return lengths;
}

/// A payload of lengths is integers of a predefined type, or a schema whose first entry is.
std::vector<std::uint64_t> read_lengths(const Payload& payload) {
  if (payload.type && is_integer(*payload.type)) return read_lengths(*payload.type, payload.bytes);
  if (payload.type && payload.type->layout != nullptr) {
    const Field& first = payload.type->layout->fields.front();
    if (is_integer(first.type) && first.place == Place::Embedded) {
      return read_lengths(first, slice(payload.bytes, *first.offset, first.size));
    }
  }
  throw Undecodable{"takes its length from a payload that holds no integers"};
}

std::size_t byte_size(const Type& type, std::span<const std::uint64_t> shape) {
  std::size_t size = type.size;
  for (const std::uint64_t length : shape) {
    // A negative length ends here too.
    if (length > kMaxBytes || size * length > kMaxBytes) throw Undecodable{"has an impossible length"};
    size *= length;
  }
  return size;
}

/// A zero-terminated string with a detail is a list of strings of that many code units each.
std::size_t terminated_element_size(const Field& field) {
  return field.type.size * (field.type.form == Form::Text ? std::max<std::size_t>(field.detail, 1) : 1);
}

}  // namespace

ValueWriter::ValueWriter(std::span<const Payload> payloads, const Surroundings& surroundings,
                         Decoded& decoded)
    : payloads_(payloads), surroundings_(surroundings), decoded_(decoded), budget_(surroundings.budget) {}

std::string ValueWriter::take_field(Structure& structure, std::size_t index) {
  json_.clear();
  write_field(structure, index);
  return std::move(json_);
}

std::string ValueWriter::take_values(const Type& type, std::string_view bytes) {
  json_.clear();
  const std::uint64_t count = bytes.size() / type.size;
  if (type.form != Form::Text && type.form != Form::Byte && count <= 1) {
    write_value(type, bytes);
  } else {
    write_array(type, {&count, 1}, bytes.substr(0, count * type.size));
  }
  if (bytes.size() % type.size != 0) note_problem("a payload ends in the middle of a value");
  return std::move(json_);
}

std::size_t ValueWriter::selected_member(const Structure& structure) {
  const Layout& layout = structure.layout;
  const std::uint64_t member =
      read_integer(layout.fields[layout.selector].type, sibling(structure, layout.selector));
  if (member >= layout.fields.size()) throw Undecodable{"has a selector that picks no member of its union"};
  return member;
}

void ValueWriter::write_field(Structure& structure, std::size_t index) {
  const Field& field = structure.layout.fields[index];
  std::size_t offset = field.offset.value_or(align_up(structure.cursor, field.align));
  // An empty array at the end needs no padding before it.
  if (!field.size) offset = std::min(offset, structure.bytes.size());
  std::string_view bytes = slice(structure.bytes, offset, field.size);

  last_text_.reset();
  if (field.place == Place::Embedded) {
    const std::size_t size = write_elements(structure, field, bytes);
    bytes = bytes.substr(0, size);
  } else {
    write_indirect(structure, field, bytes);
  }
  note_attributes(field, bytes);
  structure.cursor = offset + bytes.size();
  if (structure.layout.size == 0) structure.seen.push_back(bytes);
}

void ValueWriter::write_indirect(const Structure& structure, const Field& field, std::string_view slot) {
  const std::uint64_t where = read_integer(kPointer, slot);
  if (field.place != Place::Pointer) {
    write_elements(structure, field, at_offset(field, slot, where));
  } else if (where == 0) {
    write("null");
  } else if (const std::optional<std::string_view> target = follow(structure, field, where)) {
    // Offsets inside the target count from the target.
    const Payload outer_base = std::exchange(base_, {.bytes = *target, .address = where});
    write_elements(structure, field, *target);
    base_ = outer_base;
  } else if (field.deep_copy) {
    write_null(fmt::format("entry {} points to memory that cannot be read", field.key));
  } else {
    write_value({Form::Address, 8, 8}, slot);
  }
}

std::optional<std::string_view> ValueWriter::follow(const Structure& structure, const Field& field,
                                                    std::uint64_t address) {
  Target target{address, field.type.size, field.extent == Extent::ZeroTerminated};
  if (target.zero_terminated) {
    target.size = terminated_element_size(field);
  } else if (field.extent != Extent::One) {
    target.size = byte_size(field.type, shape_of(structure, field));
    if (target.size == 0) return std::string_view("");
  }

  const std::optional<std::string_view> known = in_payloads(address);
  if (known || !field.deep_copy || !surroundings_.read_memory || target.size == 0) return known;
  return surroundings_.read_memory(target);
}

std::string_view ValueWriter::at_offset(const Field& field, std::string_view slot, std::uint64_t offset) {
  if (field.place == Place::OffsetFromBase) return slice(base_.flexible_data.value_or(base_.bytes), offset);
  // An entry that an offset from the base has led to lies in the flexible data.
  const bool is_in_payload = std::less_equal()(base_.bytes.data(), slot.data()) &&
                             std::less()(slot.data(), base_.bytes.data() + base_.bytes.size());
  const std::string_view home = is_in_payload ? base_.bytes : base_.flexible_data.value_or(base_.bytes);
  offset += slot.data() + slot.size() - home.data();
  if (is_in_payload && base_.flexible_data && offset >= home.size()) {
    if (const std::optional<std::string_view> outside = in_payloads(base_.address + offset)) return *outside;
  }
  return slice(home, offset);
}

/// From the address to the end of the payload that has the most after it.
std::optional<std::string_view> ValueWriter::in_payloads(std::uint64_t address) {
  spend(payloads_.size());
  std::optional<std::string_view> longest;
  for (const Payload& payload : payloads_) {
    const std::uint64_t offset = address - payload.address;
    if (offset < payload.bytes.size() && (!longest || payload.bytes.size() - offset > longest->size())) {
      longest = payload.bytes.substr(offset);
    }
  }
  return longest;
}

std::size_t ValueWriter::write_elements(const Structure& structure, const Field& field,
                                        std::string_view bytes) {
  if (needs_selector(field.type)) {
    const Type& selector = structure.layout.fields[field.detail].type;
    write_union(*field.type.layout, bytes, read_integer(selector, sibling(structure, field.detail)));
    return field.type.size;
  }
  if (field.extent == Extent::One) return write_value(field.type, bytes);
  if (field.extent == Extent::ZeroTerminated) return write_terminated(field, bytes);
  const Shape shape = shape_of(structure, field);
  const std::size_t size = byte_size(field.type, shape);
  write_array(field.type, shape, slice(bytes, 0, size));
  return size;
}

ValueWriter::Shape ValueWriter::shape_of(const Structure& structure, const Field& field) const {
  Shape shape;
  if (field.extent == Extent::Fixed) {
    shape = {field.detail};
  } else if (field.extent == Extent::LengthInEntry) {
    shape = read_lengths(structure.layout.fields[field.detail], sibling(structure, field.detail));
  } else if (field.detail < payloads_.size()) {
    shape = read_lengths(payloads_[field.detail]);
  } else {
    throw Undecodable{"takes its length from a payload that the event does not have"};
  }
  if (shape.empty()) shape = {0};
  return shape;
}

std::size_t ValueWriter::terminated_length(std::string_view bytes, std::size_t element_size) {
  std::size_t length = 0;
  for (; bytes.size() >= element_size && !is_zero(bytes.substr(0, element_size)); ++length) {
    spend(element_size);
    bytes.remove_prefix(element_size);
  }
  return length;
}

std::size_t ValueWriter::write_terminated(const Field& field, std::string_view bytes) {
  const std::size_t element_size = terminated_element_size(field);
  const std::size_t length = terminated_length(bytes, element_size);
  const std::size_t size = (length + 1) * element_size;
  // A string that is a payload of its own may end with it, without a zero.
  const bool ends_with_payload = field.type.form == Form::Text && field.place == Place::Pointer;
  if (size > bytes.size() && !ends_with_payload) throw Undecodable{"has no terminating zero in its payload"};

  Shape shape = {length};
  if (field.type.form == Form::Text && field.detail > 0) shape.push_back(field.detail);
  write_array(field.type, shape, bytes.substr(0, length * element_size));
  return size;
}

/// `bytes` are exactly those of the array. Its innermost rows of text or bytes are one string each.
void ValueWriter::write_array(const Type& type, std::span<const std::uint64_t> shape,
                              std::string_view bytes) {
  if (shape.size() == 1 && type.form == Form::Text) return write_text(type, bytes);
  if (shape.size() == 1 && type.form == Form::Byte) return write('"' + to_hex(bytes) + '"');
  write("[");
  for (std::size_t i = 0; i < shape.front(); ++i) {
    if (i > 0) write(",");
    const std::size_t stride = bytes.size() / shape.front();
    const std::string_view element = bytes.substr(i * stride, stride);
    if (shape.size() > 1) {
      write_array(type, shape.subspan(1), element);
    } else {
      write_value(type, element);
    }
  }
  write("]");
}

std::size_t ValueWriter::write_value(const Type& type, std::string_view bytes) {
  if (type.layout != nullptr) return write_structure(*type.layout, bytes);
  bytes = slice(bytes, 0, type.size);
  if (type.form == Form::StringHandle) {
    write_registered_string(read_integer(type, bytes));
  } else {
    const std::size_t before = json_.size();
    append_scalar(json_, type, bytes);
    spend(json_.size() - before + (type.enumeration != nullptr ? type.enumeration->values.size() : 0));
  }
  return type.size;
}

std::size_t ValueWriter::write_structure(const Layout& layout, std::string_view bytes) {
  Structure structure{layout, bytes};
  if (layout.schema.type == SchemaType::UnionWithSelector) {
    write_union(layout, bytes, selected_member(structure));
  } else if (layout.fields.size() == 1 && layout.schema.entries.front().name.empty()) {
    // Such a schema only exists to give a string or an array a type.
    write_field(structure, 0);
  } else {
    for (std::size_t i = 0; i < layout.fields.size(); ++i) {
      write(i == 0 ? "{" : ",");
      write_member(structure, i);
    }
    write("}");
  }
  return layout.size != 0 ? layout.size : structure.cursor;
}

void ValueWriter::write_union(const Layout& layout, std::string_view bytes, std::uint64_t member) {
  if (member >= layout.fields.size()) return write_null("a selector picks no member of its union");
  Structure structure{layout, bytes};
  write("{");
  write_member(structure, member);
  write("}");
}

void ValueWriter::write_member(Structure& structure, std::size_t index) {
  write(structure.layout.fields[index].key);
  write(":");
  write_field(structure, index);
}

void ValueWriter::write_text(const Type& type, std::string_view units) {
  last_text_ = to_utf8(units.substr(0, terminated_length(units, type.size) * type.size), type.size);
  if (!last_text_) return write_null(fmt::format("a string is not valid UTF-{}", 8 * type.size));
  write(json_string(*last_text_));
}

void ValueWriter::write_registered_string(std::uint64_t handle) {
  if (handle == 0) return write("null");
  const std::string* text =
      surroundings_.registered_string ? surroundings_.registered_string(handle) : nullptr;
  if (text == nullptr) return write_null("a string handle was never registered");
  last_text_ = *text;
  write(json_string(*text));
}

void ValueWriter::note_attributes(const Field& field, std::string_view bytes) {
  if ((field.flags & entry_flag::kMessage) != 0 && last_text_) decoded_.message = last_text_;
  if (!is_integer(field.type) || field.extent != Extent::One || field.place != Place::Embedded) return;
  if (field.type_id == kCategoryId) decoded_.category = read_integer(field.type, bytes);
  if ((field.flags & entry_flag::kTimestamp) != 0) {
    const bool is_end = (field.flags & entry_flag::kRoleMask) == entry_flag::kRangeEnd;
    (is_end ? decoded_.end_time : decoded_.begin_time) =
        static_cast<std::int64_t>(read_integer(field.type, bytes));
    (is_end ? decoded_.end_clock : decoded_.begin_clock) = field.clock;
  }
}

void ValueWriter::write_null(std::string problem) {
  note_problem(std::move(problem));
  write("null");
}

void ValueWriter::write(std::string_view text) {
  spend(text.size());
  json_ += text;
}

void ValueWriter::note_problem(std::string problem) {
  std::vector<std::string>& problems = decoded_.problems;
  if (problems.size() < kMaxProblems && std::ranges::find(problems, problem) == problems.end()) {
    problems.push_back(std::move(problem));
  }
}

void ValueWriter::spend(std::size_t work) {
  if (work > budget_) throw OverBudget{};
  budget_ -= work;
}

}  // namespace profdb::payload
