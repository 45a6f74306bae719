#include "db/objects/archived.h"

#include "base/time.h"
#include "db/objects/action_code.h"
#include "db/objects/stored_results.h"
#include "db/store/stored_value.h"
#include "db/store/upkeep/remove.h"

namespace profdb::db {
namespace {

using MaybeInteger = std::optional<std::int64_t>;

/// The content of the blob whose id is in this column; empty for NULL.
std::string blob_at(Connection& db, const Rows& row, int column) {
  return row.is_null(column) ? "" : read_blob(db, row.integer(column));
}

Properties pairs_of(Rows row) {
  Properties pairs;
  while (row.next()) pairs.emplace(row.text(0), row.text(1));
  return pairs;
}

std::optional<Dim3> size_at(const Rows& row, int first) {
  if (row.is_null(first)) return std::nullopt;
  return Dim3{row.get<std::uint64_t>(first), row.get<std::uint64_t>(first + 1),
              row.get<std::uint64_t>(first + 2)};
}

std::vector<StackFrame> call_stack_of(const ActionRef& ref) {
  std::vector<StackFrame> frames;
  Rows row = ref.db().query(R"(
      SELECT language, depth, module, pc, function, file, line FROM main.call_stacks
      WHERE action_id = ? ORDER BY language, depth)",
                            ref.id);
  while (row.next()) {
    frames.push_back({row.text(0) == "python" ? "python" : "native", row.get<std::uint32_t>(1),
                      row.get<std::string>(2), row.get<std::uint64_t>(3), row.get<std::string>(4),
                      row.get<std::string>(5), row.get<std::uint32_t>(6)});
  }
  return frames;
}

std::vector<std::string> sections_of(const ActionRef& ref) {
  std::vector<std::string> definitions;
  Rows row = ref.db().query(R"(
      SELECT s.blob_id FROM _actions a
      CROSS JOIN _section_set_members m USING (section_set_id) CROSS JOIN _sections s USING (section_id)
      WHERE a.action_id = ? ORDER BY m.position)",
                            ref.id);
  while (row.next()) definitions.push_back(blob_at(ref.db(), row, 0));
  return definitions;
}

}  // namespace

ArchivedReport read_archived_report(Connection& db, ReportId id) {
  Rows row = db.query(R"(
      SELECT r.format, r.time, _mask_secrets(r.command_line), r.partial, u.name, r.machine_blob_id,
             EXISTS (SELECT 1 FROM _diagnostics WHERE report_id = ?1 AND code = 'unknown_results')
      FROM _reports r JOIN _runs u USING (run_id) WHERE r.report_id = ?1)",
                      id);
  row.next();
  return {
      .info = {.format = row.get<std::string>(0),
               .unix_time = row.is_null(1) ? MaybeInteger() : parse_time(row.text(1)),
               .command_line = row.get<std::string>(2),
               .partial = row.get<bool>(3),
               .properties = pairs_of(db.query(
                   "SELECT name, _mask_secrets(value) FROM _report_properties WHERE report_id = ?", id))},
      .run = row.get<std::string>(4),
      .machine = row.is_null(5) ? std::nullopt : std::optional(blob_at(db, row, 5)),
      .thinned = is_thinned(db, id),
      .had_unknown_results = row.get<bool>(6),
  };
}

ArchivedAction read_archived_action(const ActionRef& ref) {
  Connection& db = ref.db();
  Rows row = db.query(R"(
      SELECT a.workload, k.name, k.demangled_name, k.mangled_name,
             a.grid_x, a.grid_y, a.grid_z, a.block_x, a.block_y, a.block_z, p.pid, p.host, p.name,
             a.thread_id, a.context_id, a.stream_id, a.api_call_id, a.unix_time, a.clock_locked,
             a.kernel_id, a.extra_blob_id
      FROM _actions a JOIN _kernels k USING (kernel_id) LEFT JOIN _processes p USING (process_id)
      WHERE a.action_id = ?)",
                      ref.id);
  row.next();
  const auto text = [&](int column) { return row.get<std::string>(column); };
  return {
      .action = {.workload = row.get<Workload>(0),
                 .name = text(1),
                 .demangled_name = text(2),
                 .mangled_name = text(3),
                 .grid = size_at(row, 4),
                 .block = size_at(row, 7),
                 .process = row.is_null(10) ? std::nullopt
                                            : std::optional(Process{row.integer(10), text(11), text(12)}),
                 .thread_id = row.get<MaybeInteger>(13),
                 .context_id = row.get<MaybeInteger>(14),
                 .stream_id = row.get<MaybeInteger>(15),
                 .api_call_id = row.get<MaybeInteger>(16),
                 .unix_time = row.get<MaybeInteger>(17),
                 .clock_locked = row.get<std::optional<bool>>(18),
                 .rule_results = read_rule_results(ref),
                 .call_stack = call_stack_of(ref),
                 .properties = pairs_of(
                     db.query("SELECT name, value FROM _action_properties WHERE action_id = ?", ref.id))},
      .kernel_id = row.integer(19),
      .kept_fields = blob_at(db, row, 20),
      .sections = sections_of(ref),
      .module_ids = db.list<std::int64_t>(
          "SELECT module_id FROM _action_modules WHERE action_id = ? ORDER BY position", ref.id),
  };
}

ArchivedModule read_archived_module(Connection& db, std::int64_t module_id) {
  Rows row = db.query("SELECT sm_version, cubin_blob_id, extra_blob_id FROM _modules WHERE module_id = ?",
                      module_id);
  row.next();
  ArchivedModule module{row.get<std::uint32_t>(0), blob_at(db, row, 1), blob_at(db, row, 2),
                        placements_of(db, module_id)};
  Rows file = db.query(
      "SELECT path, blob_id FROM _module_files JOIN _paths USING (path_id) WHERE module_id = ?", module_id);
  while (file.next()) module.files.emplace(file.text(0), blob_at(db, file, 1));
  return module;
}

}  // namespace profdb::db
