#pragma once

// Did this build make a kernel slower, and why? All text here is plain, and unescaped.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profdb/explanation.h"
#include "profdb/ids.h"
#include "profdb/subject.h"
#include "profdb/verdict.h"

namespace profdb {

struct Side {
  std::string description;    ///< "run build-12", "commit 4f2a9c1 (3 runs)"
  std::vector<RunInfo> runs;  ///< Oldest first.
};

/// The verdict of one gate on one kernel.
struct MetricResult {
  std::string metric;
  std::string unit;  ///< For readable(): "ns".
  Better better = Better::Lower;
  /// For one launch: the median over runs of each run's `statistic`.
  std::optional<double> baseline;
  std::optional<double> candidate;
  std::optional<double> change;     ///< A fraction; infinite from a baseline of zero.
  std::optional<double> threshold;  ///< The fraction that the change had to pass.
  Basis basis = Basis::Floors;      ///< Of the threshold.
  Verdict verdict = Verdict::Inconclusive;
  /// Where it differs from `change`, the fraction that was held against the threshold: the least change of
  /// the candidate's runs from the kernel's usual level, or that of its mean or total time.
  std::optional<double> net_change;
  /// How a run's launches became one number: "median", "mean", "median of the launches near 2 ms".
  std::string statistic = "median";
};

/// How a kernel ran on one side.
struct Presence {
  std::string signature;
  std::string shape;
  std::size_t runs = 0;
  double launches = 0;             ///< In a run: the median over runs.
  std::optional<double> total_ns;  ///< Likewise.
  std::optional<ActionId> action;  ///< A typical launch; empty for an event.
};

struct KernelComparison {
  Subject subject;  ///< As on the candidate's side, if it is there.
  Verdict verdict = Verdict::Inconclusive;
  bool fails_gate = false;
  bool in_doubt = false;       ///< More runs of the candidate could change the verdict.
  bool is_unsettled = false;   ///< A slowdown that is not proven, but too large for a gate to pass.
  bool is_remarkable = false;  ///< Its reasons say more than its verdict and its numbers do.
  std::string excuse;          ///< "muted" or "accepted", where the verdict does not count.
  std::string match;  ///< How the two sides were paired: "same name and launch shape", "ambiguous"; or empty.
  bool has_removed_namesake = false;  ///< It was added, and another kernel of its function name removed.
  std::optional<bool> code_changed;
  std::optional<Presence> baseline;
  std::optional<Presence> candidate;
  std::vector<MetricResult> metrics;  ///< At least one; the first is the one that decided the verdict.
  std::vector<std::string> reasons;   ///< At least one. Clauses in lower case, the deciding one first.
  Explanation explanation;            ///< Only for a regression or an improvement.
  /// Of compiled code that changed: what the kernel took in the newest profile or trace that has it.
  std::optional<double> measured_ns;
};

/// The verdict on the time that several kernels take together in one run.
struct TotalComparison {
  TotalKind kind{};
  std::string label;  ///< "all kernels", "all variants of gemm", "removed and added kernels"
  std::string device;
  double baseline_ns = 0;
  double candidate_ns = 0;
  std::optional<double> change;     ///< A fraction; empty if a side has no time.
  std::optional<double> threshold;  ///< The fraction that the change had to pass.
  Verdict verdict = Verdict::Inconclusive;
  /// Only for a change that no single kernel shows. The kernels that carry the added time then fail too.
  bool fails_gate = false;
  std::string excuse;                ///< "accepted", where the verdict does not count.
  bool in_doubt = false;             ///< More runs of the candidate could change the verdict.
  bool is_remarkable = false;        ///< It says something that the kernels' rows do not.
  std::vector<std::string> reasons;  ///< At least one. Clauses in lower case, the deciding one first.
};

/// The time of all kernels in one run of each side, summed over the GPUs that both sides have.
struct GpuTime {
  double baseline_ns = 0;
  double candidate_ns = 0;
  std::optional<double> change;  ///< A fraction; empty if a side has no time.
  double paired_share = 0;       ///< The fraction of both sides' time that is in kernels with a partner.
  double doubtful_share = 0;     ///< The fraction of it whose verdict is in doubt.
  double unmeasured_share = 0;   ///< The part of that fraction for which the candidate has no time.
};

/// A PyTorch operator that has much of the change of GPU time. Its times are those of one run.
struct OperatorChange {
  std::string name;
  std::string shapes;           ///< As JSON. Empty if unknown, or if it has several.
  std::string baseline_shapes;  ///< Likewise.
  std::string module;           ///< The innermost that has most of its change.
  std::string source;           ///< Likewise: "model.py:31".
  double baseline_ns = 0;
  double candidate_ns = 0;
  bool shapes_changed = false;
  bool kernels_changed = false;
  std::string precision;           ///< As in OperatorTime. Empty if unknown, or if it has several.
  std::string baseline_precision;  ///< Likewise.
};

struct Obstacle {
  ObstacleKind kind{};
  std::string reason;
};

struct Comparison {
  Verdict verdict = Verdict::CannotCompare;
  bool fails_gate = false;  ///< Also where the sides cannot be compared.
  /// More runs of the candidate could change whether the gate fails. False once a failure is confirmed.
  bool in_doubt = false;
  /// "1 regressed, 6 unchanged; GPU time 4 ms → 5 ms (+25.0%), 100% of it paired"
  std::string summary;
  Side baseline;
  Side candidate;
  std::vector<Obstacle> obstacles;        ///< Why the verdict is CannotCompare.
  std::vector<std::string> notes;         ///< What else a reader should know, such as an overridden obstacle.
  std::vector<KernelComparison> kernels;  ///< Those that fail first; then by verdict, largest change first.
  GpuTime gpu_time;
  std::vector<TotalComparison> totals;  ///< By verdict.
  std::vector<OperatorChange>
      operators;  ///< For traces that regressed or improved; the largest change first.
};

}  // namespace profdb
