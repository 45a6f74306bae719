#include "ingest/nsys/kernels.h"

#include <fmt/core.h>

#include <array>
#include <utility>

#include "ingest/launch_metrics.h"
#include "ingest/nsys/events.h"

namespace profdb::ingest::nsys {
namespace {

// The columns of query_kernels().
enum Column : std::uint8_t {
  kLaunchTime,
  kThread,
  kStart,
  kEnd,
  kName,
  kDemangledName,
  kMangledName,
  kProcess,
  kDevice,
  kContext,
  kStream,
  kCorrelation,
  kGrid,
  kBlock = kGrid + 3,
  kRegisters = kBlock + 3,
  kStaticSharedMemory,
  kDynamicSharedMemory,
  kSharedMemoryConfig,
};

constexpr auto kCountMetrics = std::to_array<std::pair<Column, std::string_view>>({
    {kRegisters, "launch__registers_per_thread"},
    {kStaticSharedMemory, "launch__shared_mem_per_block_static"},
    {kDynamicSharedMemory, "launch__shared_mem_per_block_dynamic"},
    {kSharedMemoryConfig, "launch__shared_mem_config_size"},
});

/// An export has no index, so the calls are copied into a table with a key. Correlation ids count within a
/// process. Where a runtime call and the driver call inside it share one, the earlier is kept.
void index_calls(ExportFile& file, std::string_view process_of_call) {
  file.db().execute(R"(CREATE TEMP TABLE calls (process, correlation, time, thread,
                                                PRIMARY KEY (process, correlation)) WITHOUT ROWID)");
  file.db().execute(fmt::format(
      R"(INSERT OR IGNORE INTO temp.calls SELECT {}, correlationId, start, globalTid FROM {} ORDER BY 1, 2, 3)",
      process_of_call, file.select(kCallTable, {"globalTid", "correlationId", "start"})));
}

db::Rows query_kernels(ExportFile& file) {
  const bool has_processes = file.has(kKernelTable, "globalPid");
  index_calls(file, has_processes ? "globalTid >> 24" : "0");
  const std::string kernels = file.select(kKernelTable, {"start",
                                                         "end",
                                                         "shortName",
                                                         "demangledName",
                                                         "mangledName",
                                                         "globalPid",
                                                         "deviceId",
                                                         "contextId",
                                                         "streamId",
                                                         "correlationId",
                                                         "gridX",
                                                         "gridY",
                                                         "gridZ",
                                                         "blockX",
                                                         "blockY",
                                                         "blockZ",
                                                         "registersPerThread",
                                                         "staticSharedMemory",
                                                         "dynamicSharedMemory",
                                                         "sharedMemoryExecuted"});
  return file.db().query(fmt::format(
      R"(SELECT CAST(coalesce(c.time, k.start) AS INTEGER) AS launched, c.thread, start, end,
                coalesce(shortName, demangledName), demangledName, mangledName,
                coalesce(globalPid, c.thread), deviceId, contextId, streamId, correlationId,
                gridX, gridY, gridZ, blockX, blockY, blockZ,
                registersPerThread, staticSharedMemory, dynamicSharedMemory, sharedMemoryExecuted
         FROM {} k
         LEFT JOIN temp.calls c ON c.process = {} AND c.correlation = +k.correlationId
         ORDER BY launched, k.start)",
      kernels, has_processes ? "k.globalPid >> 24" : "0"));
}

std::optional<db::Dim3> shape_at(const db::Rows& row, int first) {
  if (row.is_null(first)) return std::nullopt;
  return db::Dim3{row.get<std::uint64_t>(first), row.get<std::uint64_t>(first + 1),
                  row.get<std::uint64_t>(first + 2)};
}

}  // namespace

KernelRows::KernelRows(ExportFile& file, const Lookups& lookups)
    : file_(file), lookups_(lookups), row_(query_kernels(file)) {}

std::int64_t KernelRows::launch_time() const { return row_.integer(kLaunchTime); }

std::optional<GlobalId> KernelRows::launching_thread() const {
  return row_.is_null(kThread) ? std::nullopt : std::optional(GlobalId{row_.integer(kThread)});
}

/// Names run to kilobytes, so they are looked up here and stay out of the sort.
std::string KernelRows::string_at(int column) const {
  if (row_.is_null(column)) return {};
  return file_.db()
      .find<std::string>("SELECT value FROM temp.strings WHERE id = ?", row_.integer(column))
      .value_or("");
}

db::Action KernelRows::action() const {
  using Id = std::optional<std::int64_t>;
  const GlobalId process{row_.integer(kProcess)};
  db::Action action{.name = string_at(kName),
                    .demangled_name = string_at(kDemangledName),
                    .mangled_name = string_at(kMangledName),
                    .grid = shape_at(row_, kGrid),
                    .block = shape_at(row_, kBlock),
                    .context_id = row_.get<Id>(kContext),
                    .stream_id = row_.get<Id>(kStream),
                    .api_call_id = row_.get<Id>(kCorrelation),
                    .start_ns = row_.get<Id>(kStart)};
  if (action.name.empty()) action.name = "<unnamed>";
  if (!row_.is_null(kProcess)) action.process = lookups_.process(process);
  if (const auto thread = launching_thread()) action.thread_id = thread->thread_id();

  action.metrics.reserve(12);
  if (const auto duration = duration_at(row_, kStart)) {
    action.metrics.push_back({.name = kDuration, .value = static_cast<double>(*duration)});
  }
  add_shape_metrics(action);
  for (const auto& [column, name] : kCountMetrics) {
    if (!row_.is_null(column)) add_count(action, name, row_.get<std::uint64_t>(column));
  }
  if (!row_.is_null(kDevice)) lookups_.add_device(action, process, row_.integer(kDevice));
  return action;
}

}  // namespace profdb::ingest::nsys
