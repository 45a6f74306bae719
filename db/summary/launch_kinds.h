// The launches of a traced kernel that no built-in rule can tell apart are of one kind. They differ only in
// duration, and the rules ask of that only whether it is brief. The table _launch_kinds spares reading them
// all.

#pragma once

#include <boost/container_hash/hash.hpp>

#include <cstdint>
#include <map>
#include <optional>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "db/nvtx/nvtx_filter.h"
#include "db/store/connection.h"
#include "gpu/launch_shape.h"
#include "profdb/ids.h"

namespace profdb::db {

struct LaunchKind {
  /// The rows of its device, or 0, and of its values, and whether it is brief.
  using Key = std::tuple<std::int64_t, std::int64_t, bool>;
  static Key key_of(std::optional<std::int64_t> device, std::int64_t values,
                    std::optional<double> duration_ns) {
    return {device.value_or(0), values, duration_ns && *duration_ns < gpu::kBriefNs};
  }

  ActionId first{};
  ActionId longest{};
  std::size_t launches = 0;
  double total_ns = 0;
  double longest_ns = 0;
};

std::vector<KernelId> kernels_in(Connection& db, ReportId report);

/// Of those launches of a kernel in a trace that pass the filter.
std::map<LaunchKind::Key, LaunchKind> launch_kinds(Connection& db, ReportId report, KernelId kernel,
                                                   const sql::NvtxFilter& nvtx);

/// The same launches, each with its kind, in their order.
std::vector<std::pair<ActionId, LaunchKind::Key>> launches_with_kinds(Connection& db, ReportId report,
                                                                      KernelId kernel,
                                                                      const sql::NvtxFilter& nvtx);

/// Empty unless the launch is in that report, and passes the filter.
std::optional<std::pair<KernelId, LaunchKind::Key>> kind_of_launch(Connection& db, ReportId report,
                                                                   ActionId action,
                                                                   const sql::NvtxFilter& nvtx);

class LaunchKindWriter {
 public:
  LaunchKindWriter(Connection& db, ReportId report) : db_(db), report_(report) {}

  void add(std::size_t idx, std::int64_t kernel, const LaunchKind::Key& key,
           std::optional<double> duration_ns);
  void flush();

 private:
  struct Total {
    std::size_t first_idx = 0;
    std::size_t longest_idx = 0;
    std::size_t launches = 0;
    double longest_ns = 0;
    double ns = 0;
  };
  using Key = std::pair<std::int64_t, LaunchKind::Key>;

  Connection& db_;
  ReportId report_;
  std::unordered_map<Key, Total, boost::hash<Key>> totals_;
};

/// For a database of format 1 or 2.
void store_all_launch_kinds(Connection& db);

}  // namespace profdb::db
