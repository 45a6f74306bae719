#pragma once

// What an export holds of CUDA beside its kernels and graphs.

#include <cstdint>
#include <functional>
#include <optional>
#include <utility>

#include "db/store/writer/records.h"
#include "ingest/diagnostics.h"
#include "ingest/nsys/export_file.h"
#include "ingest/nsys/lookups.h"

namespace profdb::ingest::nsys {

using RecordHandler = std::function<void(db::Record&&)>;

struct GpuTimes {
  std::optional<std::int64_t> start_ns;
  std::optional<std::int64_t> duration_ns;
};

/// From the two columns `start` and `end`, the first of which is given. Where CUPTI could not time work on
/// the GPU, it leaves both at 0.
GpuTimes gpu_times_at(const db::Rows& row, int start_column);

/// A process and a correlation id, which counts within that process.
using CallKey = std::pair<std::int64_t, std::int64_t>;

class CallKeys {
 public:
  explicit CallKeys(const ExportFile& file);

  /// From a `globalPid` or `globalTid`, and a `correlationId`.
  std::optional<CallKey> of(std::optional<std::int64_t> global_id,
                            std::optional<std::int64_t> correlation) const {
    if (!correlation || (has_processes_ && !global_id)) return std::nullopt;
    return CallKey(has_processes_ ? GlobalId{*global_id}.process() : 0, *correlation);
  }

 private:
  bool has_processes_;  ///< The kernels of old exports name none.
};

/// Copies, then memsets.
void read_transfers(ExportFile& file, const Lookups& lookups, Diagnostics& diagnostics,
                    const RecordHandler& send);

/// Every call to CUDA, then the synchronisations whose calls were not traced.
void read_calls(ExportFile& file, const Lookups& lookups, const RecordHandler& send);

}  // namespace profdb::ingest::nsys
