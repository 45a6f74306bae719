#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "gpu/loads.h"

namespace profdb::gpu {

/// A unit below this share of its peak is not worth relieving.
constexpr double kNegligibleShare = 0.1;
/// From this share of its peak on, a unit decides the duration. Below it, warps mostly wait.
constexpr double kBoundShare = 0.6;
/// Real kernels seldom get a unit much further than this.
constexpr double kSaturatedShare = 0.8;

/// Estimates are not good enough to promise a smaller share of the duration.
constexpr double kNotableSaving = 0.02;

/// How busy each unit was. It is the basis of every estimate: a kernel takes at least as long as its busiest
/// unit needs, so taking work off any other unit saves nothing.
class Utilization {
 public:
  explicit Utilization(const IAction& action);

  /// Null where nothing was measured.
  const Load* busiest() const { return loads_.empty() ? nullptr : &loads_.front(); }
  /// Busiest first.
  const std::vector<Load>& loads() const { return loads_; }
  /// Null for a unit that was not measured.
  const Load* find(Unit unit) const;
  /// 0 for a unit that was not measured.
  double share(Unit unit) const;
  double busiest_share() const { return loads_.empty() ? 0 : loads_.front().share; }
  double compute_share() const;
  double memory_share() const;

  /// Whether no unit that went unmeasured can have been busier.
  bool is_complete() const { return complete_; }

  /// The share of the duration that no unit accounts for. Unknown unless complete.
  std::optional<double> waiting_share() const;

  /// The share of the duration saved by taking these shares of their work off some units, until another is
  /// the busiest. Unknown unless complete.
  std::optional<double> saving(const std::map<Unit, double>& relief) const;

  /// The largest share of the duration that any change can save if it takes work off these units only: the
  /// busiest of the others still needs its time. It is 1 where nothing was measured.
  double most_saving(const std::set<Unit>& relieved = {}) const;

  /// The most that using more multiprocessors could save, as they share the L2 cache and device memory.
  double shared_headroom() const;

 private:
  void add_from_roofline(const IAction& action);

  std::vector<Load> loads_;  // busiest first
  bool complete_ = false;
};

}  // namespace profdb::gpu
