#pragma once

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "db/store/connection.h"
#include "ingest/diagnostics.h"

namespace profdb::ingest::nsys {

inline constexpr std::string_view kKernelTable = "CUPTI_ACTIVITY_KIND_KERNEL";
inline constexpr std::string_view kCallTable = "CUPTI_ACTIVITY_KIND_RUNTIME";
inline constexpr std::string_view kCopyTable = "CUPTI_ACTIVITY_KIND_MEMCPY";
inline constexpr std::string_view kMemsetTable = "CUPTI_ACTIVITY_KIND_MEMSET";
inline constexpr std::string_view kGraphTable = "CUPTI_ACTIVITY_KIND_GRAPH_TRACE";
inline constexpr std::string_view kSynchronisationTable = "CUPTI_ACTIVITY_KIND_SYNCHRONIZATION";
inline constexpr std::string_view kNvtxTable = "NVTX_EVENTS";

/// A `globalTid` or `globalPid`: from the top, 16 bits of machine, 24 of process and 24 of thread.
struct GlobalId {
  std::int64_t bits = 0;

  /// Unique among all machines of an export, unlike pid().
  std::int64_t process() const { return bits >> 24; }
  std::int64_t pid() const { return process() & 0xFFFFFF; }
  std::int64_t thread_id() const { return bits & 0xFFFFFF; }
};

/// The SQLite file that `nsys export` writes, opened read-only. Any table can be absent, and columns vary by
/// version. It is someone else's file, so only stored columns of plain tables are read: a view, a virtual
/// table or a generated column would run its author's SQL. A table is also found under a name with a
/// version, such as NVTX_EVENTS_V2.
class ExportFile {
 public:
  explicit ExportFile(const std::filesystem::path& path);

  bool is_from_nsight_systems() const;
  bool has(std::string_view table, std::string_view column) const;
  std::int64_t count(std::string_view table);

  /// A subquery with just these columns, of which the absent ones are NULL; without the table, it has no
  /// rows.
  std::string select(std::string_view table, std::initializer_list<std::string_view> columns) const;

  /// The rows of that subquery. `rest` is SQL, such as an ORDER BY.
  db::Rows rows(std::string_view table, std::initializer_list<std::string_view> columns,
                std::string_view rest = "");

  /// From a table of names and values.
  std::optional<std::string> value_named(std::string_view table, std::string_view name);

  /// The versions of a table that have rows, but are not read.
  std::vector<std::string> unread_versions(std::string_view table) const;

  db::Connection& db() { return db_; }

 private:
  struct Table {
    std::string stored_name;
    std::set<std::string> columns;  ///< In lower case.
    std::vector<std::string> unread_versions;
  };

  const Table* find(std::string_view table) const;

  db::Connection db_;
  std::map<std::string, Table> tables_;  ///< By name, in lower case and without a version.
};

/// Adds the warnings and errors that the profiler wrote into the export. Their codes are `lost_events` (of
/// CUDA), `lost_nvtx_events`, `program_failed`, and `profiler_warning` for all others.
void read_warnings(ExportFile& file, Diagnostics& diagnostics);

}  // namespace profdb::ingest::nsys
