#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <unordered_set>

#include "ingest/diagnostics.h"
#include "ingest/nsys/activity.h"
#include "ingest/nsys/export_file.h"

namespace profdb::ingest::nsys {

/// An export's kernels, and the graphs that were traced as a whole, with the calls that launched them. An
/// export has no index, and joining and sorting in SQL takes far longer. So this holds about 60
/// bytes for each launch, and nothing for the calls, of which there can be far more.
class LaunchTable {
 public:
  using MaybeId = std::optional<std::int64_t>;

  /// The columns that repeat from launch to launch.
  struct Setup {
    enum Column : std::uint8_t {
      kName,
      kDemangledName,
      kMangledName,
      kProcess,
      kDevice,
      kContext,
      kStream,
      kGrid,
      kBlock = kGrid + 3,
      kRegisters = kBlock + 3,
      kStaticSharedMemory,
      kDynamicSharedMemory,
      kSharedMemoryConfig,
      kCluster,
      kGraph = kCluster + 3,  ///< NULL for a kernel.
      kColumns,
    };

    MaybeId operator[](int column) const { return (nulls >> column & 1) != 0 ? MaybeId() : values[column]; }
    bool operator==(const Setup&) const = default;

    std::array<std::int64_t, kColumns> values{};  ///< 0 for NULL.
    std::uint64_t nulls = 0;                      ///< A bit for each column.
  };

  struct Launch {
    const Setup* setup = nullptr;
    std::int64_t start_ns = 0;
    std::int64_t duration_ns = 0;
    std::int64_t correlation = 0;
    std::int64_t called_ns = 0;  ///< When the launching call began; without that call, when the kernel did.
    std::int64_t thread = 0;     ///< Of that call.
    std::uint32_t row = 0;
    bool has_start = false;
    bool has_duration = false;
    bool has_correlation = false;
    bool has_call = false;
  };

  explicit LaunchTable(ExportFile& file);

  /// The launches in the order of their calls. They point into this table.
  std::deque<Launch> take() { return std::move(launches_); }

 private:
  struct SetupHash {
    std::size_t operator()(const Setup& setup) const;
  };

  void read(const db::Rows& row);
  /// Takes each of the export's calls, in any order. Where a runtime call and the driver call inside it share
  /// an id, the earlier counts.
  void note_call(const CallKey& key, std::int64_t start_ns, GlobalId thread);
  void put_in_order();
  std::optional<CallKey> key_of(const Launch& launch) const;

  CallKeys keys_;
  std::unordered_set<Setup, SetupHash> setups_;
  std::deque<Launch> launches_;  ///< By key, until they are put in order.
  std::size_t next_ = 0;         ///< The launch after the one whose call came last.
};

/// The actions of the launches in `table`, and the export's NVTX events, in the order of time.
void read_launches_and_ranges(ExportFile& file, const Lookups& lookups, Diagnostics& diagnostics,
                              LaunchTable& table, const RecordHandler& send);

}  // namespace profdb::ingest::nsys
