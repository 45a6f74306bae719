#pragma once

// The matcher's pairs, at the level at which findings are told: whole kernels, and not launch shapes.

#include <deque>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "db/kernels/predecessors.h"
#include "db/rules/launch_finder.h"

namespace profdb::analysis {

/// A kernel's names in a run and in the run's baseline. Either may be empty.
struct KernelPair {
  std::vector<KernelId> now;
  std::vector<KernelId> before;
};

std::vector<KernelPair> pair_kernels(kernels::MeasurementReader& reader, RunId baseline, RunId run);

/// One kernel through history.
struct Lineage {
  std::vector<KernelId> names;
  /// Where a name has also stood for another kernel: which name it had in which run. Else empty.
  std::set<std::pair<std::size_t, KernelId>> places;

  bool has(std::size_t run, KernelId name) const { return places.empty() || places.contains({run, name}); }
};

class Lineages {
 public:
  Lineages(db::LaunchFinder& finder, kernels::Predecessors& predecessors)
      : finder_(finder), predecessors_(predecessors) {}

  /// Those that have had this name.
  const std::vector<const Lineage*>& of(KernelId name);

 private:
  void follow(const std::vector<KernelId>& related);

  db::LaunchFinder& finder_;
  kernels::Predecessors& predecessors_;
  std::deque<Lineage> all_;
  std::map<KernelId, std::vector<const Lineage*>> by_name_;
  std::map<std::size_t, std::map<KernelId, kernels::Predecessor>> links_;  ///< By run.
};

}  // namespace profdb::analysis
