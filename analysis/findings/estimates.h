#pragma once

// What a finding's fix could believably save. A kernel takes at least as long as its busiest unit needs.

#include <map>
#include <optional>
#include <string>

#include "analysis/findings/occurrences.h"
#include "db/objects/object_store.h"
#include "gpu/utilization.h"

namespace profdb::analysis {

/// A problem in one run, over all the launches that have it.
struct Estimate {
  /// The finding that stands for them all: the most severe, then that with most at stake, then the longest.
  std::optional<LaunchFinding> leading;
  std::optional<double> speedup;  ///< Of that one, in percent.
  std::string caveat;
  bool is_upper_bound = false;

  int severity = 0;
  std::size_t launches = 0;
  double kernel_ns = 0;
  std::optional<double> at_stake_ns;
  bool is_description = false;
  bool is_little = false;                  ///< It has no estimate because a fix would gain next to nothing.
  double assumed_saving = kUnknownSaving;  ///< For want of an estimate.

  /// See Finding::weight_ns.
  double weight_ns() const { return at_stake_ns.value_or(kernel_ns * assumed_saving); }
};

class Estimator {
 public:
  explicit Estimator(db::ObjectStore& store) : store_(&store) {}

  /// `has_own_verdict`: the built-in rule for the same cause has judged the kernel, and so gives the
  /// estimate.
  Estimate estimate(const Occurrence& occurrence, bool has_own_verdict);

  /// Whether this launch has the metric on which a built-in rule based that finding. Some of them are silent,
  /// and not skipped, where a report has fewer sections.
  bool has_evidence_of(const Occurrence& occurrence, ActionId action);

  /// The part of a launch's duration that stands for one reason for stalls.
  std::optional<double> stall_ns(const Launch& launch, std::string_view reason);

  const gpu::Utilization& utilization(ActionId action) { return limits(action).use; }

 private:
  struct Limits {
    gpu::Utilization use;
    bool has_small_grid = false;
  };

  const Limits& limits(ActionId action);
  bool has_any(ActionId action, std::span<const std::string_view> metrics);
  bool is_symptom(const Occurrence& occurrence, ActionId action);
  void bound(const Occurrence& occurrence, ActionId action, Estimate& one);
  double assumed_saving(const Occurrence& occurrence, const Launch& launch);
  Estimate of_launch(const Occurrence& occurrence, const LaunchFinding& finding, bool has_own_verdict);

  db::ObjectStore* store_;
  std::map<ActionId, Limits> limits_;
};

}  // namespace profdb::analysis
