#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "db/kernels/identity.h"
#include "db/store/connection.h"
#include "db/timeline/stored_operators.h"
#include "gpu/modules.h"

namespace profdb::analysis {

/// Tells in which modules and lines an operator spent its time. It reads each run once.
class OperatorSites {
 public:
  explicit OperatorSites(db::Connection& db) : db_(db) {}

  /// Adds `weight` times its mean time in these runs.
  void add_to(gpu::SiteTally& tally, std::span<const RunId> runs, const kernels::Identity& op, double weight);

  /// Empty unless all its calls in the run have the same one.
  std::string precision_of(RunId run, const kernels::Identity& op);

 private:
  using Key = std::pair<std::string, std::string>;  ///< An operator and its shapes.

  const std::vector<db::OperatorRow>& rows_of(RunId run, const kernels::Identity& op);

  db::Connection& db_;
  std::map<RunId, std::map<Key, std::vector<db::OperatorRow>>> runs_;
};

}  // namespace profdb::analysis
