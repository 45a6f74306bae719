#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "rules/builtin/measure.h"

namespace profdb::rules::builtin {

/// The units of a GPU that can limit a kernel. Those from LoadStore on move data.
enum class Unit {
  Issue,
  Fp32,
  FmaHeavy,
  Integer,
  Special,
  Fp64,
  Tensor,
  OtherCompute,
  LoadStore,
  L1,
  L2,
  Dram,
  OtherMemory,
};

constexpr double kSectorBytes = 32;

/// A unit below this share of its peak is not worth relieving.
constexpr double kNegligibleShare = 0.1;
/// From this share of its peak on, a unit decides the duration. Below it, warps mostly wait.
constexpr double kBoundShare = 0.6;
/// Real kernels seldom get a unit much further than this.
constexpr double kSaturatedShare = 0.8;

struct Load {
  Unit unit = Unit::Issue;
  std::string_view label;  ///< "the L2 cache"
  Measure source;
  double share = 0;  ///< Of the unit's peak, over the whole duration.

  bool moves_data() const { return unit >= Unit::LoadStore; }
};

/// How busy each unit was. It is the basis of every estimate: a kernel takes at least as long as its busiest
/// unit needs, so taking work off any other unit saves nothing.
class Utilization {
 public:
  explicit Utilization(const IAction& action);

  /// Null where nothing was measured.
  const Load* busiest() const { return loads_.empty() ? nullptr : &loads_.front(); }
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

  /// The most that using more multiprocessors could save, as they share the L2 cache and device memory.
  double shared_headroom() const;

 private:
  void add_from_roofline(const IAction& action);
  void add(Unit unit, const Measure& source, double share);

  std::vector<Load> loads_;  // busiest first
  bool complete_ = false;
};

}  // namespace profdb::rules::builtin
