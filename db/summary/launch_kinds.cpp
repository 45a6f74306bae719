#include "db/summary/launch_kinds.h"

#include <fmt/format.h>

#include "db/store/writer/row_batch.h"

namespace profdb::db {
namespace {

/// Past this many, the writer begins again, so a kind can have several rows.
constexpr std::size_t kMostKeptKinds = 1 << 16;

/// From the first three columns.
LaunchKind::Key kind_in(const Rows& row) {
  return LaunchKind::key_of(row.integer(0), row.integer(1), row.get<std::optional<double>>(2));
}

/// `source` gives the launches `a`, and ends in a condition.
Rows select_kinds(Connection& db, std::string_view columns, std::string_view source,
                  std::vector<Param> params, const sql::NvtxFilter& filter) {
  const sql::Condition nvtx = filter.on_state("a.nvtx_state_id");
  params.insert(params.end(), nvtx.values.begin(), nvtx.values.end());
  return db.query_with(
      fmt::format("SELECT a.device_id, a.value_set_id, a.duration_ns, a.action_id, {} FROM {} AND {}",
                  columns, source, nvtx.sql),
      params);
}

// Both give the launches in their order.
constexpr std::string_view kLaunchesOfKernel =
    "_actions a INDEXED BY _actions_by_kernel WHERE a.report_id = ? AND a.kernel_id = ?";
constexpr std::string_view kStoredKinds = R"(
    _launch_kinds k CROSS JOIN _actions a ON (a.report_id, a.idx) = (k.report_id, k.longest_idx)
    CROSS JOIN _actions f ON (f.report_id, f.idx) = (k.report_id, k.first_idx) WHERE k.report_id = ? AND k.kernel_id = ?)";

}  // namespace

std::vector<KernelId> kernels_in(Connection& db, ReportId report) {
  return db.list<KernelId>("SELECT DISTINCT kernel_id FROM _report_kernels WHERE report_id = ?", report);
}

std::map<LaunchKind::Key, LaunchKind> launch_kinds(Connection& db, ReportId report, KernelId kernel,
                                                   const sql::NvtxFilter& nvtx) {
  std::map<LaunchKind::Key, LaunchKind> kinds;

  Rows row =
      nvtx.empty()
          ? select_kinds(db, "f.action_id, k.launches, k.total_ns", kStoredKinds, {report, kernel}, nvtx)
          : select_kinds(db, "a.action_id, 1, a.duration_ns", kLaunchesOfKernel, {report, kernel}, nvtx);
  while (row.next()) {
    LaunchKind& kind = kinds.try_emplace(kind_in(row), LaunchKind{row.get<ActionId>(4)}).first->second;
    if (kind.launches == 0 || row.real(2) > kind.longest_ns) {
      kind.longest_ns = row.real(2);
      kind.longest = row.get<ActionId>(3);
    }
    kind.launches += row.get<std::size_t>(5);
    kind.total_ns += row.real(6);
  }
  return kinds;
}

std::vector<std::pair<ActionId, LaunchKind::Key>> launches_with_kinds(Connection& db, ReportId report,
                                                                      KernelId kernel,
                                                                      const sql::NvtxFilter& nvtx) {
  std::vector<std::pair<ActionId, LaunchKind::Key>> launches;
  for (Rows row = select_kinds(db, "NULL", kLaunchesOfKernel, {report, kernel}, nvtx); row.next();)
    launches.emplace_back(row.get<ActionId>(3), kind_in(row));
  return launches;
}

std::optional<std::pair<KernelId, LaunchKind::Key>> kind_of_launch(Connection& db, ReportId report,
                                                                   ActionId action,
                                                                   const sql::NvtxFilter& nvtx) {
  Rows row = select_kinds(db, "a.kernel_id", "_actions a WHERE +a.report_id = ? AND a.action_id = ?",
                          {report, action}, nvtx);
  if (!row.next()) return std::nullopt;
  return std::pair(row.get<KernelId>(4), kind_in(row));
}

void LaunchKindWriter::add(std::size_t idx, std::int64_t kernel, const LaunchKind::Key& key,
                           std::optional<double> duration_ns) {
  if (totals_.size() >= kMostKeptKinds) flush();
  Total& total = totals_.try_emplace({kernel, key}, Total{idx, idx}).first->second;
  ++total.launches;
  total.ns += duration_ns.value_or(0);
  if (duration_ns <= total.longest_ns) return;
  total.longest_ns = *duration_ns;
  total.longest_idx = idx;
}

void LaunchKindWriter::flush() {
  std::map<std::pair<std::int64_t, std::size_t>, const Total*> in_order;
  for (const auto& [key, total] : totals_) in_order[{key.first, total.first_idx}] = &total;
  RowBatch rows(db_, "_launch_kinds (report_id, kernel_id, first_idx, longest_idx, launches, total_ns)");
  for (const auto& [key, it] : in_order)
    rows.add({report_, key.first, it->first_idx, it->longest_idx, it->launches, it->ns});
  rows.flush();
  totals_.clear();
}

void store_all_launch_kinds(Connection& db) {
  for (const auto report :
       db.list<ReportId>("SELECT report_id FROM _reports JOIN _formats USING (format) WHERE has_timeline")) {
    LaunchKindWriter writer(db, report);
    for (Rows row = db.query("SELECT device_id, value_set_id, duration_ns, idx, kernel_id FROM _actions "
                             "WHERE report_id = ? ORDER BY idx",
                             report);
         row.next();)
      writer.add(row.get<std::size_t>(3), row.integer(4), kind_in(row), row.get<std::optional<double>>(2));
    writer.flush();
  }
}

}  // namespace profdb::db
