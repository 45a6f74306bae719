#include "record/nvtx/definitions.h"

#include "base/utf8.h"
#include "db/store/writer/recorded_rows.h"
#include "db/store/writer/records.h"

namespace profdb::record {
namespace {

std::string type_name(const payload::Field& field) {
  if (field.type.layout != nullptr) return valid_utf8(field.type.layout->schema.name);
  if (field.type.enumeration != nullptr) return valid_utf8(field.type.enumeration->name);
  return std::string(payload::type_name(field.type_id));
}

std::optional<std::uint64_t> unless_zero(std::uint64_t number) {
  return number != 0 ? std::optional(number) : std::nullopt;
}

}  // namespace

Definitions::Definitions(db::Connection& db, ReportId report, const spool::ProcessHeader& process)
    : db_(db), report_(report), process_(process) {
  domains_.push_back({std::string(db::kDefaultDomain), payload::Registry(types_)});
}

void Definitions::add(const SpoolRecord& record) {
  ++count_;
  spool::Unpacker fields(record.body);
  const auto number = [&] { return fields.get<std::uint64_t>(); };
  const auto text = [&] { return valid_utf8(fields.get<std::string>()); };
  switch (record.kind) {
    case spool::Kind::Domain:
      return domains_.push_back({text(), payload::Registry(types_)});
    case spool::Kind::String:
      return strings_.push_back(text());
    case spool::Kind::TypeSize: {
      const std::uint64_t id = number(), size = number(), align = number();
      return types_.adjust(id, size, align);
    }
    case spool::Kind::Schema:
      return add_schema(fields);
    case spool::Kind::Enum:
      return add_enum(fields);
    case spool::Kind::CategoryName: {
      const std::uint64_t handle = number(), category = number();
      return db::write_category_name(db_, report_, process_.pid, domain(handle).name, category, text());
    }
    case spool::Kind::ThreadName: {
      if (is_inherited()) return;
      const std::uint64_t thread = number();
      return db::write_thread_name(db_, report_, process_.pid, thread, text());
    }
    case spool::Kind::TimeDomain:
    case spool::Kind::SyncPoint:
    case spool::Kind::ClockSlope:
    case spool::Kind::ClockReading:
      return clocks_.add(record.kind, fields);
    default:
      fail(ErrorKind::BadInput, "a definition is of an unknown kind");
  }
}

void Definitions::add_schema(spool::Unpacker fields) {
  Domain& home = domain(fields.get<std::uint64_t>());
  const auto schema = fields.get<payload::Schema>();
  const bool repeated = home.registry.find(schema.id).has_value();
  const std::uint64_t nvtx_id = home.registry.add(schema);
  if (repeated || is_inherited()) return;

  const payload::Layout& layout = *home.registry.find(nvtx_id)->layout;
  db::PayloadSchema row{.name_space = home.name,
                        .nvtx_id = nvtx_id,
                        .name = valid_utf8(schema.name),
                        .type = static_cast<std::uint64_t>(schema.type),
                        .flags = schema.flags,
                        .size = unless_zero(layout.size),
                        .pack_align = unless_zero(schema.pack_align)};
  for (std::size_t i = 0; i < layout.fields.size(); ++i) {
    const payload::Entry& entry = schema.entries[i];
    const payload::Field& field = layout.fields[i];
    row.entries.push_back({valid_utf8(entry.name), valid_utf8(entry.description), entry.type,
                           type_name(field), entry.flags, entry.detail, field.offset, field.size});
  }
  db::write_payload_schema(db_, report_, process_.pid, row);
}

void Definitions::add_enum(spool::Unpacker fields) {
  Domain& home = domain(fields.get<std::uint64_t>());
  const auto enumeration = fields.get<payload::Enum>();
  const bool repeated = home.registry.find(enumeration.id).has_value();
  const std::uint64_t nvtx_id = home.registry.add(enumeration);
  if (repeated || is_inherited()) return;

  db::PayloadSchema row{.name_space = home.name,
                        .nvtx_id = nvtx_id,
                        .name = valid_utf8(enumeration.name),
                        .size = home.registry.find(nvtx_id)->size};
  for (const payload::EnumValue& value : enumeration.values) {
    row.values.push_back({valid_utf8(value.name), value.value, value.is_flag});
  }
  db::write_payload_schema(db_, report_, process_.pid, row);
}

Domain& Definitions::domain(std::uint64_t handle) { return domains_[handle < domains_.size() ? handle : 0]; }

const std::string* Definitions::registered_string(std::uint64_t handle) const {
  return handle >= 1 && handle <= strings_.size() ? &strings_[handle - 1] : nullptr;
}

}  // namespace profdb::record
