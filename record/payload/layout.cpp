#include "record/payload/layout.h"

#include <algorithm>
#include <bit>
#include <set>

#include "base/fail.h"
#include "base/json.h"

namespace profdb::payload {
namespace {

constexpr std::size_t kPointerSize = 8;

[[noreturn]] void refuse(const Field& field, std::string_view cause) {
  fail(ErrorKind::BadInput, "entry {} {}", field.key, cause);
}

/// Of entries that share a name, the last keeps it; the others, like those without one, get their index.
void choose_keys(Layout& layout) {
  std::set<std::string> taken;
  for (std::size_t i = layout.fields.size(); i-- > 0;) {
    std::string name = layout.schema.entries[i].name;
    while (name.empty() || !taken.insert(json_string(name)).second) name += fmt::format("_{}", i);
    layout.fields[i].key = json_string(name);
  }
}

Extent extent_of(const Field& field) {
  switch (field.flags & entry_flag::kArrayMask) {
    case 0:
      if (field.type.form != Form::Text) return Extent::One;
      return field.detail > 0 ? Extent::Fixed : Extent::ZeroTerminated;
    case entry_flag::kFixedArray:
      return Extent::Fixed;
    case entry_flag::kZeroTerminated:
      return Extent::ZeroTerminated;
    case entry_flag::kLengthInEntry:
      return Extent::LengthInEntry;
    case entry_flag::kLengthInPayload:
      return Extent::LengthInPayload;
    default:
      refuse(field, "has an unknown kind of array");
  }
}

Place place_of(const Field& field) {
  if ((field.flags & entry_flag::kOffsetFromBase) != 0) return Place::OffsetFromBase;
  if ((field.flags & entry_flag::kOffsetFromHere) != 0) return Place::OffsetFromHere;
  // A string without a length is a pointer, whether or not it has the flag.
  const bool bare_string =
      field.type.form == Form::Text && field.detail == 0 && (field.flags & entry_flag::kArrayMask) == 0;
  return bare_string || (field.flags & entry_flag::kPointer) != 0 ? Place::Pointer : Place::Embedded;
}

std::optional<std::size_t> size_of(const Field& field) {
  if (field.place != Place::Embedded) return kPointerSize;
  if (field.extent == Extent::Fixed) return field.detail * field.type.size;
  if (field.extent == Extent::One && field.type.size > 0) return field.type.size;
  return std::nullopt;
}

void resolve(Field& field, const Entry& entry, const Schema& schema, const TypeLookup& find_type) {
  const std::optional<Type> type = find_type(entry.type);
  if (!type) {
    // As a schema can only use earlier ones, this is also where a cycle ends.
    refuse(field, entry.type < kFirstStaticId
                      ? fmt::format("has the type {}, which is not one for entries", entry.type)
                      : fmt::format("has the type {}, which was not registered before it in this domain",
                                    entry.type));
  }
  field.type_id = entry.type;
  field.type = *type;
  field.flags = entry.flags;
  field.detail = entry.detail;
  field.clock = entry.clock;
  field.extent = extent_of(field);
  field.place = place_of(field);

  if (field.extent != Extent::One && type->size == 0) refuse(field, "is an array of a dynamic schema");
  if (field.extent != Extent::One && needs_selector(*type)) {
    refuse(field, "is an array of unions that have no selector of their own");
  }
  if (field.detail > kMaxBytes || entry.offset > kMaxBytes) {
    refuse(field, fmt::format("has a length or offset above the limit of {}", kMaxBytes));
  }
  field.size = size_of(field);
  if (!field.size && schema.type != SchemaType::Dynamic) {
    refuse(field, "has a variable length, which only a dynamic schema can embed");
  }

  field.align = field.place == Place::Embedded ? type->align : kPointerSize;
  if (schema.pack_align != 0) field.align = std::min(field.align, schema.pack_align);
  const bool asked =
      (entry.flags & entry_flag::kDeepCopy) != 0 && (schema.flags & schema_flag::kDeepCopy) != 0;
  field.deep_copy = field.place == Place::Pointer && (asked || type->form == Form::Text);
}

/// The entry that holds an array's length or picks a union's member must be one that can be read first.
void check_reference(const Layout& layout, std::size_t index) {
  const Field& field = layout.fields[index];
  if (field.extent != Extent::LengthInEntry && !needs_selector(field.type)) return;
  const bool in_order = layout.schema.type == SchemaType::Dynamic;
  if (field.detail == index || field.detail >= (in_order ? index : layout.fields.size())) {
    refuse(field, fmt::format("depends on entry number {}, which is not {} entry", field.detail,
                              in_order ? "an earlier" : "another"));
  }
  const Field& other = layout.fields[field.detail];
  if (!is_integer(other.type) || other.place != Place::Embedded ||
      (needs_selector(field.type) && other.extent != Extent::One)) {
    refuse(field, fmt::format("depends on entry {}, which is not an integer", other.key));
  }
}

void place_in_sequence(Layout& layout) {
  std::optional<std::size_t> cursor = 0;
  for (std::size_t i = 0; i < layout.fields.size(); ++i) {
    Field& field = layout.fields[i];
    if (const std::uint64_t given = layout.schema.entries[i].offset; given != 0) {
      field.offset = given;
    } else if (cursor) {
      field.offset = align_up(*cursor, field.align);
    }
    cursor = field.offset && field.size ? std::optional(*field.offset + *field.size) : std::nullopt;
  }
}

void place_members(Layout& layout, std::size_t start) {
  for (std::size_t i = 0; i < layout.fields.size(); ++i) {
    const std::uint64_t given = layout.schema.entries[i].offset;
    layout.fields[i].offset = given != 0 || layout.fields[i].type_id == kSelectorId ? given : start;
  }
}

std::size_t end_of_fields(const Layout& layout) {
  std::size_t end = 0;
  for (const Field& field : layout.fields) end = std::max(end, *field.offset + *field.size);
  return end;
}

/// C has two ways to keep a selector with its union, and a schema without offsets does not say which it
/// means:
///   union { uint8_t selector; struct { uint8_t selector; ... } first; ... }
///   struct { uint8_t selector; union { int first; ... }; }
/// The first needs members that are all structures, and is ruled out by a size that leaves room for the
/// second.
void place_around_selector(Layout& layout) {
  const auto is_selector = [](const Field& field) { return field.type_id == kSelectorId; };
  if (std::ranges::count_if(layout.fields, is_selector) != 1) {
    fail(ErrorKind::BadInput, "a union with its own selector needs exactly one entry of the selector type");
  }
  layout.selector = std::ranges::find_if(layout.fields, is_selector) - layout.fields.begin();
  const Field& selector = layout.fields[layout.selector];
  if (selector.extent != Extent::One || selector.place != Place::Embedded) {
    refuse(selector, "must be a single embedded number, as it is the selector");
  }

  place_members(layout, 0);
  if (*selector.offset != 0) return;
  const bool all_structures = std::ranges::all_of(
      layout.fields, [&](const Field& field) { return is_selector(field) || field.type.layout != nullptr; });
  if (!all_structures || layout.schema.static_size >= end_of_fields(layout) + layout.align) {
    place_members(layout, layout.align);
  }
}

std::size_t static_size_of(const Layout& layout) {
  const std::size_t end = end_of_fields(layout);
  const std::uint64_t given = layout.schema.static_size;
  if (given != 0 && given < end) {
    fail(ErrorKind::BadInput, "its entries end at byte {}, past its static size of {}", end, given);
  }
  const std::size_t size = given != 0 ? given : align_up(end, layout.align);
  if (size == 0 || size > kMaxBytes) {
    fail(ErrorKind::BadInput, "it has {} bytes, but must have 1 to {}", size, kMaxBytes);
  }
  return size;
}

void check_attributes(const Schema& schema) {
  if (schema.type < SchemaType::Static || schema.type > SchemaType::UnionWithSelector) {
    fail(ErrorKind::BadInput, "{} is not a type of schema", static_cast<std::uint64_t>(schema.type));
  }
  if (schema.entries.empty() || schema.entries.size() > kMaxEntries) {
    fail(ErrorKind::BadInput, "it has {} entries, but must have 1 to {}", schema.entries.size(), kMaxEntries);
  }
  if (schema.pack_align != 0 && !std::has_single_bit(schema.pack_align)) {
    fail(ErrorKind::BadInput, "its packAlign of {} is not a power of two", schema.pack_align);
  }
}

}  // namespace

Layout lay_out(Schema schema, const TypeLookup& find_type) {
  check_attributes(schema);
  Layout layout{.schema = std::move(schema)};
  layout.fields.resize(layout.schema.entries.size());
  choose_keys(layout);

  for (std::size_t i = 0; i < layout.fields.size(); ++i) {
    Field& field = layout.fields[i];
    resolve(field, layout.schema.entries[i], layout.schema, find_type);
    const Layout* nested = field.type.layout;
    layout.align = std::max(layout.align, field.align);
    layout.deep_copy = layout.deep_copy || field.deep_copy || (nested != nullptr && nested->deep_copy);
    if (nested != nullptr) layout.nesting = std::max(layout.nesting, nested->nesting + 1);
  }
  if (layout.nesting > kMaxNesting) {
    fail(ErrorKind::BadInput, "it is nested deeper than the limit of {} schemas", kMaxNesting);
  }
  for (std::size_t i = 0; i < layout.fields.size(); ++i) check_reference(layout, i);

  if (layout.schema.type == SchemaType::Union) {
    place_members(layout, 0);
  } else if (layout.schema.type == SchemaType::UnionWithSelector) {
    place_around_selector(layout);
  } else {
    place_in_sequence(layout);
  }
  if (layout.schema.type != SchemaType::Dynamic) layout.size = static_size_of(layout);
  return layout;
}

}  // namespace profdb::payload
