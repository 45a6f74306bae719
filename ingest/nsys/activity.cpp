#include "ingest/nsys/activity.h"

#include <array>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "gpu/duration.h"
#include "ingest/nsys/events.h"

namespace profdb::ingest::nsys {
namespace {

using Id = std::optional<std::int64_t>;

constexpr std::size_t kMostKeptCallNames = 10'000;

// These lists are in the order of the export's numbers.
constexpr auto kDirections =
    std::to_array<std::string_view>({"unknown", "HtoD", "DtoH", "HtoA", "AtoH", "AtoA", "AtoD", "DtoA",
                                     "DtoD", "HtoH", "PtoP", "unified HtoD", "unified DtoH", "unified DtoD"});
constexpr auto kMemoryKinds = std::to_array<std::string_view>(
    {"pageable", "pinned", "device", "array", "managed", "device", "managed"});
constexpr auto kSynchronisations = std::to_array<std::string_view>(
    {"<unknown>", "cuEventSynchronize", "cuStreamWaitEvent", "cuStreamSynchronize", "cuCtxSynchronize"});

std::string_view name_at(const db::Rows& row, int column, std::span<const std::string_view> names,
                         std::string_view otherwise) {
  const auto number = row.get<std::optional<std::uint64_t>>(column);
  return number && *number < names.size() ? names[*number] : otherwise;
}

}  // namespace

GpuTimes gpu_times_at(const db::Rows& row, int start_column) {
  const std::int64_t start = row.integer(start_column);
  const Id duration = duration_at(row, start_column);
  // Times count from the session's start, so a lost one is 0, or as far before that as 1970.
  const bool is_lost = (start == 0 && row.integer(start_column + 1) == 0) ||
                       static_cast<double>(start) < -gpu::kLongestDurationNs ||
                       !gpu::is_possible_duration(static_cast<double>(duration.value_or(0)));
  return is_lost ? GpuTimes() : GpuTimes{row.get<Id>(start_column), duration};
}

void read_transfers(ExportFile& file, const Lookups& lookups, Diagnostics& diagnostics,
                    const RecordHandler& send) {
  for (const bool is_memset : {false, true}) {
    db::Rows row =
        file.rows(is_memset ? kMemsetTable : kCopyTable,
                  {"start", "end", "copyKind", "bytes", "srcKind", is_memset ? "memKind" : "dstKind",
                   "globalPid", "deviceId", "streamId", "correlationId"},
                  "ORDER BY start");
    while (row.next()) {
      const GpuTimes times = gpu_times_at(row, 0);
      if (!times.duration_ns) diagnostics.add_untimed_work();
      send(db::Transfer{.is_memset = is_memset,
                        .direction = name_at(row, 2, kDirections, kDirections[0]),
                        .start_ns = times.start_ns,
                        .duration_ns = times.duration_ns,
                        .bytes = row.get<Id>(3),
                        .source_memory = name_at(row, 4, kMemoryKinds, ""),
                        .destination_memory = name_at(row, 5, kMemoryKinds, ""),
                        .process = lookups.process(GlobalId{row.integer(6)}),
                        .device = row.get<Id>(7),
                        .stream_id = row.get<Id>(8),
                        .api_call_id = row.get<Id>(9)});
    }
  }
}

CallKeys::CallKeys(const ExportFile& file)
    : has_processes_(file.has(kKernelTable, "globalPid") || !file.has(kKernelTable, "start")) {}

void read_calls(ExportFile& file, const Lookups& lookups, const RecordHandler& send) {
  const CallKeys keys(file);
  const auto key_at = [&](const db::Rows& row) { return keys.of(row.get<Id>(2), row.get<Id>(3)); };
  const auto started = [&](std::string_view table, std::string_view global_id, std::string_view kind) {
    return file.rows(table, {"start", "end", global_id, "correlationId", kind}, "WHERE start NOT NULL");
  };
  std::set<CallKey> without_call;
  for (auto row = started(kSynchronisationTable, "globalPid", "syncType"); row.next();) {
    if (const auto key = key_at(row)) without_call.insert(*key);
  }

  std::map<Id, std::string> names;
  for (auto row = started(kCallTable, "globalTid", "nameId"); row.next();) {
    if (names.size() >= kMostKeptCallNames) names.clear();
    const auto [name, is_new] = names.try_emplace(row.get<Id>(4));
    if (is_new) {
      name->second = file.db()
                         .find<std::string>("SELECT value FROM temp.strings WHERE id = ?", name->first)
                         .value_or("<unknown>");
    }
    const Id thread_bits = row.get<Id>(2);
    const GlobalId thread{thread_bits.value_or(0)};
    db::ApiCall call{.name = name->second,
                     .start_ns = row.integer(0),
                     .duration_ns = duration_at(row, 0),
                     .process = lookups.process(thread),
                     .thread_id = thread.thread_id(),
                     .api_call_id = row.get<Id>(3)};
    if (const auto key = keys.of(thread_bits, call.api_call_id)) without_call.erase(*key);
    send(std::move(call));
  }

  for (auto row = started(kSynchronisationTable, "globalPid", "syncType"); row.next();) {
    if (const auto key = key_at(row); key && !without_call.contains(*key)) continue;
    send(db::ApiCall{.name = std::string(name_at(row, 4, kSynchronisations, kSynchronisations[0])),
                     .start_ns = row.integer(0),
                     .duration_ns = duration_at(row, 0),
                     .process = lookups.process(GlobalId{row.integer(2)}),
                     .api_call_id = row.get<Id>(3)});
  }
}

}  // namespace profdb::ingest::nsys
