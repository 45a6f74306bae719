#pragma once

#include <map>
#include <span>
#include <string>

#include "db/kernels/identity.h"
#include "db/store/connection.h"
#include "gpu/modules.h"

namespace profdb::analysis {

/// Tells in which modules and lines an operator spent its time. It reads each run once.
class OperatorSites {
 public:
  explicit OperatorSites(db::Connection& db) : db_(db) {}

  /// Adds `weight` times its mean time in these runs.
  void add_to(gpu::SiteTally& tally, std::span<const RunId> runs, const kernels::Identity& op, double weight);

 private:
  using Key = std::pair<std::string, std::string>;  ///< An operator and its shapes.

  db::Connection& db_;
  std::map<RunId, std::multimap<Key, std::pair<gpu::CallSite, double>>> runs_;
};

}  // namespace profdb::analysis
