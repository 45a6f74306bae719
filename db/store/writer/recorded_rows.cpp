#include "db/store/writer/recorded_rows.h"

#include "db/store/writer/row_batch.h"

namespace profdb::db {

void write_payload_schema(Connection& db, ReportId report, std::int64_t pid, const PayloadSchema& schema) {
  const auto id = insert_row(
      db, "_payload_schemas (report_id, pid, namespace, nvtx_id, name, type, flags, size, pack_align)",
      report, pid, schema.name_space, schema.nvtx_id, unless_empty(schema.name), schema.type, schema.flags,
      schema.size, schema.pack_align);
  for (int idx = 0; const PayloadSchema::Entry& entry : schema.entries) {
    insert_row(db, R"(
        _payload_entries (schema_id, idx, name, description, nvtx_type, type_name, flags, detail,
          byte_offset, size))",
               id, idx++, unless_empty(entry.name), unless_empty(entry.description), entry.nvtx_type,
               unless_empty(entry.type_name), entry.flags, entry.detail, entry.byte_offset, entry.size);
  }
  for (int idx = 0; const PayloadSchema::EnumValue& value : schema.values) {
    insert_row(db, "_payload_enum_values (schema_id, idx, name, value, is_flag)", id, idx++, value.name,
               value.value, value.is_flag);
  }
}

void write_thread_name(Connection& db, ReportId report, std::int64_t pid, std::uint64_t thread,
                       std::string_view name) {
  db.execute("INSERT OR REPLACE INTO _thread_names (report_id, pid, thread_id, name) VALUES (?, ?, ?, ?)",
             report, pid, thread, name);
}

void write_category_name(Connection& db, ReportId report, std::int64_t pid, std::string_view name_space,
                         std::uint64_t category, std::string_view name) {
  db.execute(R"(
      INSERT OR REPLACE INTO _category_names (report_id, pid, namespace, category, name)
      VALUES (?, ?, ?, ?, ?))",
             report, pid, name_space, category, name);
}

void extend_frame(Connection& db, ReportId report, std::uint32_t frame, std::uint64_t start_ns,
                  std::size_t first, std::size_t count) {
  db.execute(R"(
      INSERT INTO _frames (report_id, frame, start_ns, first_idx, event_count) VALUES (?, ?, ?, ?, ?)
      ON CONFLICT (report_id, frame) DO UPDATE SET event_count = event_count + excluded.event_count)",
             report, frame, start_ns, first, count);
}

}  // namespace profdb::db
