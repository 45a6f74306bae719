// A run's benchmarks, and its compiled kernels, as their views have them.

#include "db/query/kernel_names.h"
#include "report/page/documents/parts.h"

namespace profdb::report::page {

Json benchmarks_document(const Context& context, const Request& request) {
  db::Connection& db = context.db();
  const RunInfo run = run_with(context, request, "is_benchmark");
  Json cases = objects_json(db.query(R"(
      SELECT action_id, benchmark, name, device, status, reason, value, unit FROM benchmarks WHERE run_id = ?
      ORDER BY action_id)",
                                     run.id));
  for (Json& it : cases) {
    const auto action = it["action_id"].get<std::int64_t>();
    it["parameters"] =
        objects_json(db.query("SELECT name, CAST(value AS TEXT) AS value FROM benchmark_parameters WHERE "
                              "action_id = ? ORDER BY position",
                              action));
    it["counters"] = objects_json(db.query(
        "SELECT name, value, unit FROM benchmark_counters WHERE action_id = ? AND better NOT NULL", action));
  }
  return {
      {"run", whole_run_json(db, run)}, {"cases", std::move(cases)}, {"runs", runs_with(db, "is_benchmark")}};
}

Json compiled_document(const Context& context, const Request& request) {
  db::Connection& db = context.db();
  const RunInfo run = run_with(context, request, "is_compiled");
  Json kernels = objects_json(db.query(R"(
      SELECT action_id, kernel_id, c.demangled_name, architecture, registers, stack_bytes, shared_bytes, spill_bytes, occupancy,
        instructions, local_loads + local_stores AS local_accesses, fp64_instructions, tensor_instructions
      FROM compiled_kernels c JOIN actions USING (action_id) WHERE c.run_id = ? ORDER BY action_id)",
                                       run.id));
  const auto labels =
      db::label_kernels(db, db.list<KernelId>("SELECT kernel_id FROM run_kernels WHERE run_id = ?", run.id));
  for (Json& it : kernels) it["label"] = labels.at(it["kernel_id"].get<KernelId>());
  return {{"run", whole_run_json(db, run)},
          {"kernels", std::move(kernels)},
          {"runs", runs_with(db, "is_compiled")}};
}

}  // namespace profdb::report::page
