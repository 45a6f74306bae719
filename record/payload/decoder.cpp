#include "record/payload/decoder.h"

#include <fmt/format.h>

#include "record/payload/value_writer.h"

namespace profdb::payload {
namespace {

/// Turns each payload's top level into members. An entry that cannot be read costs no other entry its value,
/// unless their positions depend on it.
class EventDecoder {
 public:
  EventDecoder(std::span<const Payload> payloads, const Surroundings& surroundings, Decoded& decoded)
      : writer_(payloads, surroundings, decoded), decoded_(decoded) {}

  void add(const Payload& payload, std::size_t position) {
    earlier_members_ = decoded_.members.size();
    if (payload.id == kReferencedId) return;
    try {
      if (payload.id == kRawId) {
        add_values(key("raw", position), Type{Form::Byte}, payload.bytes);
      } else if (!payload.type) {
        writer_.note_problem(
            fmt::format("no schema with the id {} is registered in this domain", payload.id));
      } else if (payload.type->layout == nullptr) {
        add_values(key("value", position), *payload.type, payload.bytes);
      } else {
        add_structure(*payload.type->layout, payload);
      }
    } catch (const Undecodable& undecodable) {
      writer_.note_problem("a value " + undecodable.cause);
    }
  }

 private:
  static std::string key(std::string_view name, std::size_t position) {
    return position == 0 ? fmt::format("\"{}\"", name) : fmt::format("\"{}_{}\"", name, position);
  }

  void add_values(const std::string& key, const Type& type, std::string_view bytes) {
    set(key, writer_.take_values(type, bytes));
  }

  void add_structure(const Layout& layout, const Payload& payload) {
    if ((layout.schema.flags & schema_flag::kReferenced) != 0) return;
    Structure structure{layout, payload.bytes};
    if (layout.schema.type == SchemaType::Union) {
      writer_.note_problem("a union without a selector of its own cannot be a whole payload");
    } else if (layout.schema.type == SchemaType::UnionWithSelector) {
      add_field(payload, structure, ValueWriter::selected_member(structure));
    } else {
      for (std::size_t i = 0; i < layout.fields.size(); ++i) {
        if (!add_field(payload, structure, i) && layout.schema.type == SchemaType::Dynamic) break;
      }
    }
  }

  bool add_field(const Payload& payload, Structure& structure, std::size_t index) {
    const std::string& key = structure.layout.fields[index].key;
    try {
      writer_.enter_payload(payload);
      set(key, writer_.take_field(structure, index));
      return true;
    } catch (const Undecodable& undecodable) {
      writer_.note_problem(fmt::format("entry {} {}", key, undecodable.cause));
      return false;
    }
  }

  /// The keys of one schema are distinct, so only those of earlier payloads can be replaced.
  void set(const std::string& key, std::string value) {
    writer_.spend(key.size() + earlier_members_);
    for (auto& member : std::span(decoded_.members).first(earlier_members_)) {
      if (member.first == key) {
        member.second = std::move(value);
        return;
      }
    }
    decoded_.members.emplace_back(key, std::move(value));
  }

  ValueWriter writer_;
  Decoded& decoded_;
  std::size_t earlier_members_ = 0;
};

}  // namespace

std::string Decoded::json() const {
  std::string text;
  for (const auto& [key, value] : members) {
    text += text.empty() ? '{' : ',';
    text += key;
    text += ':';
    text += value;
  }
  if (!text.empty()) text += '}';
  return text;
}

void decode(std::span<const Payload> payloads, const Surroundings& surroundings, Decoded& decoded) {
  EventDecoder decoder(payloads, surroundings, decoded);
  try {
    for (std::size_t i = 0; i < payloads.size(); ++i) decoder.add(payloads[i], i);
  } catch (const OverBudget&) {
    decoded.problems.push_back(
        fmt::format("its payloads decode to more than the limit of {} bytes", surroundings.budget));
  }
}

}  // namespace profdb::payload
