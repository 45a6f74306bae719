#include "db/summary/stored_launches.h"

#include "db/store/writer/records.h"

namespace profdb::db {
namespace {

enum LaunchColumn : std::uint8_t {
  kIdx,
  kWorkload,
  kKernel,
  kNvtxState,
  kGrid,
  kBlock = kGrid + 3,
  kCode = kBlock + 3,
  kDebug,
  kStart,
  kTime,
  kProcess,
  kDevice,
  kContext,
  kStream,
  kRegisters,
  kSharedBytes
};
static_assert(kSharedBytes + 1 == kLaunchColumnCount);

}  // namespace

const std::string_view kLaunchColumns = R"(
    a.idx, a.workload, a.kernel_id, a.nvtx_state_id,
    a.grid_x, a.grid_y, a.grid_z, a.block_x, a.block_y, a.block_z, a.code_hash, a.debug_build,
    a.start_ns, a.duration_ns, a.process_id, a.device_id, a.context_id, a.stream_id,
    (SELECT value FROM _values WHERE value_set_id = a.value_set_id AND kind > 2
       AND metric_id IN (SELECT metric_id FROM _metric_names WHERE name = 'launch__registers_per_thread')),
    (SELECT value FROM _values WHERE value_set_id = a.value_set_id AND kind > 2
       AND metric_id IN (SELECT metric_id FROM _metric_names WHERE name = 'launch__shared_mem_per_block_dynamic')))";

Launch launch_at(const Rows& row) {
  const auto maybe = [&](int column) { return row.get<std::optional<std::int64_t>>(column); };
  const auto dimensions = [&](int x) {
    return std::array{row.integer(x), row.integer(x + 1), row.integer(x + 2)};
  };
  return {
      .configuration = {.kernel = row.get<KernelId>(kKernel),
                        .grid = dimensions(kGrid),
                        .block = dimensions(kBlock),
                        .device_id = maybe(kDevice),
                        .code_hash = maybe(kCode),
                        .registers = maybe(kRegisters),
                        .dynamic_shared_bytes = maybe(kSharedBytes),
                        .nvtx_state_id = maybe(kNvtxState),
                        .is_range_or_graph = is_range_or_graph(row.get<Workload>(kWorkload)),
                        .debug_build = row.get<std::optional<bool>>(kDebug)},
      .idx = row.integer(kIdx),
      .duration_ns = row.get<std::optional<double>>(kTime),
      .start_ns = maybe(kStart),
      .stream = {row.integer(kProcess), row.integer(kDevice), row.integer(kContext), row.integer(kStream)}};
}

}  // namespace profdb::db
