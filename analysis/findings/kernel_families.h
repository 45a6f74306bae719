#pragma once

// Which kernels are the same for findings: those with one stable name, and those that an alias joins.

#include <map>
#include <span>
#include <string>
#include <vector>

#include "analysis/settings/settings.h"
#include "db/store/connection.h"
#include "profdb/ids.h"

namespace profdb::analysis {

/// The names that one kernel had in the course of history.
using KernelFamily = std::vector<KernelId>;

/// Its names in a run and in the run's baseline. Either may be empty.
struct KernelPair {
  KernelFamily now;
  KernelFamily before;
};

class KernelFamilies {
 public:
  KernelFamilies(db::Connection& db, const Settings& settings);

  /// Those with a name that one of the texts picks; without texts, all. Throws for a text that picks nothing.
  std::vector<KernelFamily> picked_by(std::span<const std::string> texts) const;
  const KernelFamily& family_of(KernelId kernel) const { return families_[indices_.at(kernel)]; }

  /// The kernels of two runs, as `compare` pairs them. Equal names do not settle it, since a counter in
  /// generated names can give an old name to another kernel.
  std::vector<KernelPair> pair(RunId baseline, RunId run) const;

 private:
  std::map<KernelId, KernelFamily> former_names(RunId baseline, RunId run) const;

  db::Connection* db_;
  const Settings* settings_;
  std::vector<KernelFamily> families_;
  std::map<KernelId, std::size_t> indices_;
  std::map<KernelId, std::string> stable_names_;  ///< One stands for all that aliases join.
};

}  // namespace profdb::analysis
