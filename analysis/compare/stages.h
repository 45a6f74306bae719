#pragma once

// The stages of a comparison, in the order in which compare_sides() goes through them.

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "analysis/compare/comparison.h"
#include "analysis/compare/kernel.h"

namespace profdb::analysis {

/// Where the checks put what makes the sides incomparable. A gate that passes such a pair is worse than none.
struct Obstacles {
  const std::set<ObstacleKind>& allowed;
  Comparison& result;
  std::set<ObstacleKind> met;  ///< Overridden or not.
  bool is_partial = false;     ///< Some of the work was not checked, so the verdict is at best inconclusive.

  /// Adds it to the result: as a note, if it is allowed.
  void meet(ObstacleKind kind, const std::string& reason);
  /// For a side that has nothing to compare, or nothing with this metric.
  void meet_empty(const MeasuredSide& side, std::string_view lack);
  void meet_unmeasured(const MeasuredSide& side, std::string_view metric);
  bool overrode(ObstacleKind kind) const { return met.contains(kind) && allowed.contains(kind); }
};

/// An empty side, other or fewer GPUs, other profilers and missing ranks: all that is known before matching.
void check_sides(const Context& context, Obstacles& obstacles);

/// Failed programs, reports that were cut short, and lost events. A warning of lost events is an obstacle
/// only where that side does lack launches.
void check_recordings(const Context& context, std::span<const Kernel> kernels, Obstacles& obstacles);

/// For kernels that only one side compiled for a debugger.
void check_debug_builds(std::span<const Kernel> kernels, Obstacles& obstacles);

/// Whether both sides recorded the same launches. Adds a note if the profiler was told to record others, or
/// other numbers of steps.
bool can_compare_counts(const Context& context, Obstacles& obstacles);

/// Machines that may differ, and cases that failed, were skipped or are gone. Those that both sides skipped
/// are taken out.
void check_benchmarks(const Context& context, std::vector<Kernel>& kernels, Obstacles& obstacles);

/// Gives each compiled kernel its facts.
void check_compiled_code(const Context& context, Catalog& catalog, std::span<Kernel> kernels,
                         Obstacles& obstacles);

/// Oldest first: for each GPU of the baseline, a bounded number of the runs that its branch had before it.
/// None is of the candidate's commit, or among `later`.
std::vector<EarlierRun> look_back(const Context& context, MeasurementReader& reader,
                                  const std::set<RunId>& later);

/// Gives each kernel of the baseline its measurements in those runs.
void add_earlier_runs(std::span<const EarlierRun> runs, std::span<Kernel> kernels);

/// Asks, estimates, decides, and only then puts it into words. Fills in each kernel's row, and the result's
/// totals, GPU time and acceptances. Returns a note if a slowdown rests on too few runs.
std::optional<std::string> judge(const Context& context, std::span<Kernel> kernels, Judgement& result);

/// For a comparison by operator: gives each that changed the module in which it did.
void locate_changes(const Context& context, std::span<Kernel> operators);

/// The operators that have most of the change which the result's verdict is about, and a note on its module.
void explain_by_operators(const Context& context, std::span<const Kernel> operators, Comparison& result);

/// Whether any kernel has a change, or most of the time is in ambiguous kernels whose totals have one.
bool compared_anything(std::span<const Kernel> kernels, const Comparison& result);

/// Whether each gate met kernels, and the candidate has a time for enough of them.
void check_coverage(const Context& context, std::span<const Kernel> kernels, Obstacles& obstacles);

void check_profiler_settings(const Context& context, std::span<const Kernel> kernels, Obstacles& obstacles);

/// Moves the kernels' rows into the result, and gives it its verdict, doubt and summary.
void conclude(const Context& context, std::span<Kernel> kernels, bool is_partial, Comparison& result);

}  // namespace profdb::analysis
