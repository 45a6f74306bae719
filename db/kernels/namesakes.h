#pragma once

// Which of the database's kernels are worth giving to the matcher, and which runs have them.

#include <map>
#include <set>
#include <string>
#include <vector>

#include "db/kernels/catalog.h"

namespace profdb::kernels {

using StableNames = std::set<std::string>;

class Namesakes {
 public:
  Namesakes(db::Connection& db, Catalog& catalog) : db_(db), catalog_(catalog) {}

  /// The stable names of the kernels that this one may be, its own among them.
  StableNames of(KernelId kernel);

  /// The kernels that it leads to, through any number of such steps; in the order of their ids.
  std::vector<KernelId> all_related_to(KernelId kernel);

 private:
  db::Connection& db_;
  Catalog& catalog_;
  std::map<std::string, std::vector<KernelId>> of_function_;  ///< One for each stable name.
  std::map<Key, std::vector<KernelId>> of_alias_;
};

/// In the order of their ids.
std::vector<KernelId> kernels_of(db::Connection& db, RunId run);

/// A hash for each stable name on each GPU model, in ascending order.
std::vector<std::int64_t> families_of(db::Connection& db, RunId run);

struct RunOnGpu {
  RunId run{};
  std::string device;
};

struct TimeInRun {
  std::string run;
  double ns = 0;
};

/// What kernels of these names took in all, in the newest profile or trace that has any.
std::optional<TimeInRun> newest_time_of(db::Connection& db, const StableNames& names);

/// Where kernels of these names were measured with counters: on this GPU model first, then the newest first.
std::vector<RunOnGpu> profiles_of(db::Connection& db, const StableNames& names, const std::string& device);

}  // namespace profdb::kernels
