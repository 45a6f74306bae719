#include "db/summary/launch_summary.h"

#include <fmt/format.h>

#include "db/store/writer/row_batch.h"
#include "db/summary/stored_launches.h"

namespace profdb::db {
namespace {

constexpr std::size_t kFewestLaunches = 1000;
constexpr std::size_t kFewestLaunchesOfAGroup = 2;  // on average
constexpr std::size_t kMostGroups = 100'000;        // which bounds the memory

std::array<std::int64_t, 3> dimensions_of(const std::optional<Dim3>& size) {
  const auto [x, y, z] = size.value_or(Dim3());
  return {static_cast<std::int64_t>(x), static_cast<std::int64_t>(y), static_cast<std::int64_t>(z)};
}

}  // namespace

void LaunchSummaryWriter::add(const Action& action, std::optional<std::int64_t> start_ns, const Ids& ids,
                              std::optional<double> duration_ns) {
  add({.configuration = {.kernel = static_cast<KernelId>(ids.kernel),
                         .grid = dimensions_of(action.grid),
                         .block = dimensions_of(action.block),
                         .device_id = ids.device,
                         .registers = action.resources.registers,
                         .dynamic_shared_bytes = action.resources.dynamic_shared_bytes,
                         .is_range_or_graph = is_range_or_graph(action.workload)},
       .idx = static_cast<std::int64_t>(ids.idx),
       .duration_ns = duration_ns,
       .start_ns = start_ns,
       .stream = {ids.process.value_or(0), ids.device.value_or(0), action.context_id.value_or(0),
                  action.stream_id.value_or(0)}});
}

void LaunchSummaryWriter::add(const Launch& launch) {
  ++launches_;
  if (grouper_ && grouper_->add(launch) >= kMostGroups) grouper_.reset();
}

void LaunchSummaryWriter::finish() {
  if (!grouper_ || launches_ < kFewestLaunches) return;
  const std::vector<LaunchGroup> groups = grouper_->finish();
  grouper_.reset();
  if (launches_ < kFewestLaunchesOfAGroup * groups.size()) return;
  for (const LaunchGroup& group : groups) {
    const LaunchConfiguration& it = group.configuration;
    insert_row(db_, R"(
        _launch_groups (report_id, kernel_id, first_idx, grid_x, grid_y, grid_z, block_x, block_y, block_z,
          device_id, registers, dynamic_shared_bytes, is_graph, launches, typical_idx, overlap_ns,
          durations))",
               report_, it.kernel, group.first_idx, it.grid[0], it.grid[1], it.grid[2], it.block[0],
               it.block[1], it.block[2], it.device_id, it.registers, it.dynamic_shared_bytes,
               it.is_range_or_graph, group.launches, group.typical_idx, group.overlap_ns,
               BlobView{group.durations.bytes()});
  }
}

void summarize_all_launches(Connection& db) {
  const std::string sql =
      fmt::format("SELECT {} FROM _actions a WHERE report_id = ? ORDER BY idx", kLaunchColumns);
  for (const auto report : db.list<ReportId>("SELECT report_id FROM _reports WHERE format = 'nsys-sqlite'")) {
    LaunchSummaryWriter writer(db, report);
    for (Rows row = db.query(sql, report); row.next();) {
      Launch launch = launch_at(row);
      launch.configuration.nvtx_state_id.reset();
      writer.add(launch);
    }
    writer.finish();
  }
}

std::optional<std::vector<LaunchGroup>> read_launch_summary(Connection& db, ReportId report,
                                                            std::optional<KernelId> kernel) {
  if (!db.find<bool>("SELECT 1 FROM _launch_groups WHERE report_id = ?", report)) return std::nullopt;
  std::vector<LaunchGroup> groups;
  for (Rows row = db.query(R"(
           SELECT kernel_id, grid_x, grid_y, grid_z, block_x, block_y, block_z, device_id, registers,
             dynamic_shared_bytes, is_graph, first_idx, launches, durations, typical_idx, overlap_ns
           FROM _launch_groups WHERE report_id = ? AND kernel_id BETWEEN coalesce(?2, 0) AND coalesce(?2, ?3))",
                           report, kernel, INT64_MAX);
       row.next();) {
    const auto maybe = [&](int column) { return row.get<std::optional<std::int64_t>>(column); };
    groups.push_back({.configuration = {.kernel = row.get<KernelId>(0),
                                        .grid = {row.integer(1), row.integer(2), row.integer(3)},
                                        .block = {row.integer(4), row.integer(5), row.integer(6)},
                                        .device_id = maybe(7),
                                        .registers = maybe(8),
                                        .dynamic_shared_bytes = maybe(9),
                                        .is_range_or_graph = row.get<bool>(10)},
                      .first_idx = row.integer(11),
                      .launches = row.get<std::size_t>(12),
                      .durations = Durations::from_bytes(row.text(13)),
                      .typical_idx = maybe(14),
                      .overlap_ns = row.real(15)});
  }
  return groups;
}

}  // namespace profdb::db
