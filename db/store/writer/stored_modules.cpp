#include "db/store/writer/stored_modules.h"

#include "base/fail.h"
#include "gpu/code_metrics.h"

namespace profdb::db {

StoredModules recent_modules(Connection& db) {
  constexpr int kRecentRuns = 5;
  StoredModules modules;
  for (Rows row = db.query(R"(
           SELECT b.digest, a.report_id, min(a.idx), count(*)
           FROM (SELECT DISTINCT run_id FROM _reports CROSS JOIN _formats USING (format) WHERE is_compiled
                 ORDER BY report_id DESC LIMIT ?)
           CROSS JOIN _reports USING (run_id) CROSS JOIN _actions a USING (report_id)
           CROSS JOIN _action_modules USING (action_id) CROSS JOIN _modules m USING (module_id)
           CROSS JOIN _blobs b ON b.blob_id = m.cubin_blob_id
           WHERE EXISTS (SELECT 1 FROM _values WHERE value_set_id = a.value_set_id
                           AND metric_id IN (SELECT metric_id FROM _metric_names WHERE name = ?))
           GROUP BY m.module_id)",
                           kRecentRuns, gpu::code::kSassHash);
       row.next();) {
    Digest digest;
    row.text(0).copy(digest.bytes.data(), digest.bytes.size());
    modules[digest] = {row.get<ReportId>(1), row.integer(2), row.integer(3)};
  }
  return modules;
}

std::vector<std::pair<std::int64_t, std::int64_t>> copy_module(Connection& db, const StoredModule& module,
                                                               ReportId report, std::size_t idx) {
  const auto& [source, first, count] = module;
  auto kernels = db.rows<std::pair<std::int64_t, std::int64_t>, 2>(
      "SELECT kernel_id, device_id FROM _actions WHERE report_id = ?1 AND idx >= ?2 AND idx < ?2 + ?3 ORDER "
      "BY idx",
      source, first, count);
  if (std::ssize(kernels) != count)
    fail(ErrorKind::Storage, "a run with the same code was removed during the ingest; run it again");

  const auto id = db.insert(R"(
      INSERT INTO _modules (report_id, sm_version, cubin_blob_id)
      SELECT ?, sm_version, cubin_blob_id
      FROM _actions a CROSS JOIN _action_modules USING (action_id) CROSS JOIN _modules USING (module_id)
      WHERE a.report_id = ? AND idx = ?)",
                            report, source, first);
  db.execute(R"(
      INSERT INTO _actions (report_id, idx, workload, kernel_id, device_id, code_hash, value_set_id, shared_set_id,
        debug_build)
      SELECT ?4, idx - ?2 + ?5, workload, kernel_id, device_id, code_hash, value_set_id, shared_set_id, debug_build
      FROM _actions WHERE report_id = ?1 AND idx >= ?2 AND idx < ?2 + ?3 ORDER BY idx)",
             source, first, count, report, idx);
  db.execute(R"(
      INSERT INTO _action_modules (action_id, position, module_id)
      SELECT action_id, 0, ? FROM _actions WHERE report_id = ? AND idx >= ?)",
             id, report, idx);
  return kernels;
}

}  // namespace profdb::db
