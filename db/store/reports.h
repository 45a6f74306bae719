#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "db/store/connection.h"
#include "profdb/ids.h"

namespace profdb::db {

struct StoredReport {
  ReportId id{};
  RunId run{};
};

/// The report with this content.
std::optional<StoredReport> find_report(Connection& db, std::string_view digest);

/// A report's diagnostics, as sentences.
std::vector<std::string> warnings_of(Connection& db, ReportId report);

/// When a frame of an event tracing began.
std::optional<std::uint64_t> frame_start(Connection& db, ReportId report, std::uint32_t frame);

/// The events of that frame in one report of a run, or in all, with the columns `namespace, namespace_id,
/// name, start_ns, value_type, value, duration_ns, host, pid, thread_id`.
Rows frame_events(Connection& db, RunId run, std::optional<ReportId> report, std::uint32_t frame);

/// The `origin_ns` of a run's first rank of this format that began within ten minutes of `origin_ns`. Traces
/// that lie further apart are not of one moment, or their machines' clocks have nothing in common.
std::optional<std::int64_t> nearby_origin(Connection& db, RunId run, std::string_view format,
                                          std::int64_t origin_ns);

}  // namespace profdb::db
