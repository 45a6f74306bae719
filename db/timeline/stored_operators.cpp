#include "db/timeline/stored_operators.h"

namespace profdb::db {
namespace {

gpu::CallSite site_at(const Rows& row, int first) {
  return {row.get<std::string>(first), row.get<std::string>(first + 1), row.integer(first + 2),
          row.get<std::string>(first + 3)};
}

}  // namespace

std::string_view OperatorRow::precision() const {
  if (op.precision != "fp32" || !op.multiplies_matrices()) return op.precision;
  // Not every library says so in its kernels' names.
  const bool outruns_fp32 =
      peaks != nullptr && peaks->tf32 > 0 && op.flops.value_or(0) * calls() > 1000 * peaks->fp32 * gpu_ns;
  return uses_tf32 || outruns_fp32 ? "tf32" : "fp32";
}

std::optional<gpu::LeastTime> OperatorRow::least_time() const {
  if (peaks == nullptr || copies_with_host || communicates) return std::nullopt;
  return gpu::least_time(op, precision(), *peaks);
}

bool has_operators(Connection& db, RunId run) {
  return db.query("SELECT 1 FROM _reports CROSS JOIN _operator_times USING (report_id) WHERE run_id = ?", run)
      .next();
}

bool is_operator(Connection& db, std::string_view name) {
  return !name.empty() && db.query(
                                "SELECT 1 FROM _operators WHERE name = ?1 AND NOT EXISTS (SELECT 1 FROM "
                                "_kernels WHERE name = ?1)",
                                name)
                              .next();
}

std::vector<OperatorRow> read_operators(Connection& db, RunId run) {
  std::vector<OperatorRow> rows;
  for (Rows row = db.query(R"(
           SELECT operator_id, o.name, shapes, types, kind, precision, flops, o.bytes, is_unaligned,
             module, file, line, function, called_as, r.report_id, g.device_id, d.name, d.sm_count, launches, gpu_ns,
             2 * t.communication_ns > gpu_ns, 2 * host_copy_ns > gpu_ns, uses_tf32, durations, call_site_id
           FROM _reports r CROSS JOIN _operator_times t USING (report_id) CROSS JOIN _operators o USING (operator_id)
             LEFT JOIN _call_sites USING (call_site_id)
             LEFT JOIN _gpu_times g ON g.report_id = t.report_id AND g.device = t.device
             LEFT JOIN _devices d USING (device_id)
           WHERE run_id = ? ORDER BY r.report_id, t.idx)",
                           run);
       row.next();) {
    const auto text = [&](int column) { return row.get<std::string>(column); };
    const auto amount = [&](int column) { return row.get<std::optional<double>>(column); };
    rows.push_back({.operator_id = row.integer(0),
                    .op = {text(1), text(2), text(3), row.get<gpu::OperatorKind>(4), text(5), amount(6),
                           amount(7), row.get<bool>(8)},
                    .site = site_at(row, 9),
                    .called_as = text(13),
                    .report = row.get<ReportId>(14),
                    .device_id = row.get<std::optional<std::int64_t>>(15),
                    .peaks = gpu::peaks_of(row.text(16), row.integer(17)),
                    .launches = row.integer(18),
                    .gpu_ns = row.real(19),
                    .communicates = row.get<bool>(20),
                    .copies_with_host = row.get<bool>(21),
                    .uses_tf32 = row.get<bool>(22),
                    .durations = Durations::from_bytes(row.text(23)),
                    .site_id = row.integer(24)});
  }
  return rows;
}

std::multimap<std::int64_t, KernelId> kernels_of_operators(Connection& db, RunId run) {
  const auto pairs = db.rows<std::pair<std::int64_t, KernelId>, 2>(
      "SELECT DISTINCT operator_id, kernel_id FROM _reports CROSS JOIN _operator_kernels USING (report_id) "
      "WHERE run_id = ?",
      run);
  return {pairs.begin(), pairs.end()};
}

std::vector<OperatorChain> read_chains(Connection& db, RunId run) {
  std::vector<OperatorChain> chains;
  for (Rows row = db.query(R"(
           SELECT operators, elements, module, file, line, function, count, gpu_ns, saving_ns
           FROM _reports CROSS JOIN _operator_chains USING (report_id) LEFT JOIN _call_sites USING (call_site_id)
           WHERE run_id = ?)",
                           run);
       row.next();) {
    chains.push_back(
        {row.get<std::string>(0), row.real(1), site_at(row, 2), row.real(6), row.real(7), row.real(8)});
  }
  return chains;
}

}  // namespace profdb::db
