#include "ingest/nsys/launch_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <tuple>
#include <utility>

#include "base/digest.h"

namespace profdb::ingest::nsys {
namespace {

// After the columns of a Setup.
enum LaunchColumn : std::uint8_t {
  kLaunchStart = LaunchTable::Setup::kColumns,
  kLaunchEnd,
  kLaunchCorrelation
};

std::string select_launches(const ExportFile& file, std::string_view table) {
  // clang-format off
  const std::string source = file.select(table, {
      "shortName", "demangledName", "mangledName", "globalPid", "deviceId", "contextId", "streamId",
      "gridX", "gridY", "gridZ", "blockX", "blockY", "blockZ",
      "registersPerThread", "staticSharedMemory", "dynamicSharedMemory", "sharedMemoryExecuted",
      "clusterX", "clusterY", "clusterZ", "graphId", "graphExecId", "start", "end", "correlationId"});
  // clang-format on
  return fmt::format(
      R"(SELECT coalesce(shortName, demangledName), demangledName, mangledName, globalPid, deviceId, contextId, streamId,
                gridX, gridY, gridZ, blockX, blockY, blockZ,
                registersPerThread, staticSharedMemory, dynamicSharedMemory, sharedMemoryExecuted,
                clusterX, clusterY, clusterZ, {}, start, end, correlationId
         FROM {})",
      table == kGraphTable ? "coalesce(graphExecId, graphId, 0)" : "NULL", source);
}

/// Most exports are in order already.
template <class Key>
void sort_launches(std::deque<LaunchTable::Launch>& launches, const Key& key) {
  if (!std::ranges::is_sorted(launches, {}, key)) std::ranges::sort(launches, {}, key);
}

}  // namespace

std::size_t LaunchTable::SetupHash::operator()(const Setup& setup) const {
  return DigestHash()(digest_of({reinterpret_cast<const char*>(setup.values.data()), sizeof setup.values}));
}

LaunchTable::LaunchTable(ExportFile& file) : keys_(file) {
  for (const std::string_view table : {kKernelTable, kGraphTable}) {
    for (db::Rows row = file.db().query(select_launches(file, table)); row.next();) read(row);
  }
  if (launches_.empty()) return;
  sort_launches(launches_, [this](const Launch& launch) { return key_of(launch); });
  for (db::Rows row = file.rows(kCallTable, {"start", "globalTid", "correlationId"},
                                "WHERE start NOT NULL AND globalTid NOT NULL AND correlationId NOT NULL");
       row.next();) {
    const std::int64_t thread = row.integer(1);
    note_call(*keys_.of(thread, row.integer(2)), row.integer(0), GlobalId{thread});
  }
  put_in_order();
}

void LaunchTable::read(const db::Rows& row) {
  Setup setup;
  for (int column = 0; column < Setup::kColumns; ++column) {
    const MaybeId value = row.maybe_integer(column);
    setup.values[column] = value.value_or(0);
    if (!value) setup.nulls |= std::uint64_t{1} << column;
  }
  const GpuTimes times = gpu_times_at(row, kLaunchStart);
  launches_.push_back({.setup = &*setups_.insert(setup).first,
                       .start_ns = times.start_ns.value_or(0),
                       .duration_ns = times.duration_ns.value_or(0),
                       .correlation = row.integer(kLaunchCorrelation),
                       .called_ns = times.start_ns.value_or(0),
                       .row = static_cast<std::uint32_t>(launches_.size()),
                       .has_start = times.start_ns.has_value(),
                       .has_duration = times.duration_ns.has_value(),
                       .has_correlation = !row.is_null(kLaunchCorrelation)});
}

std::optional<CallKey> LaunchTable::key_of(const Launch& launch) const {
  return keys_.of((*launch.setup)[Setup::kProcess], launch.has_correlation ? launch.correlation : MaybeId());
}

/// A graph's kernels all have one key. Only the first of them is told here.
void LaunchTable::note_call(const CallKey& key, std::int64_t start_ns, GlobalId thread) {
  const auto key_at = [this](const Launch& launch) { return key_of(launch); };
  const bool is_in_order = next_ > 0 && next_ < launches_.size() && key_of(launches_[next_ - 1]) < key &&
                           key_of(launches_[next_]) >= key;
  const std::size_t at =
      is_in_order ? next_
                  : std::ranges::lower_bound(launches_, std::optional(key), {}, key_at) - launches_.begin();
  if (at == launches_.size() || key_of(launches_[at]) != key) return;
  next_ = at + 1;
  Launch& launch = launches_[at];
  if (launch.has_call && launch.called_ns <= start_ns) return;
  launch.has_call = true;
  launch.called_ns = start_ns;
  launch.thread = thread.bits;
}

void LaunchTable::put_in_order() {
  for (const Launch* before = nullptr; Launch& launch : launches_) {
    if (!launch.has_call && before != nullptr && before->has_call && key_of(*before) == key_of(launch)) {
      launch.has_call = true;
      launch.called_ns = before->called_ns;
      launch.thread = before->thread;
    }
    before = &launch;
  }
  sort_launches(launches_, [](const Launch& launch) {
    return std::tuple(launch.called_ns, launch.start_ns, launch.row);
  });
}

}  // namespace profdb::ingest::nsys
