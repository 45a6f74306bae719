#pragma once

// What a comparison knows about each kernel and each total while it works.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/compare/decision.h"
#include "analysis/kernels/tracks.h"
#include "profdb/comparison.h"

namespace profdb::analysis {

// The tracks of a comparison number its runs alike: earlier runs from 0, and each side's from these.
inline constexpr std::size_t kFirstBaselineRun = 1U << 24U;
inline constexpr std::size_t kFirstCandidateRun = 2 * kFirstBaselineRun;

/// A side, and what ran in it.
struct MeasuredSide {
  std::string_view role;  ///< "baseline" or "candidate"
  const Side& side;
  std::vector<Track> tracks;
};

/// Did this number get worse? The fields are filled in their order, each from those before it.
struct Question {
  std::size_t gate = 0;
  std::string statistic = "median";  ///< As in MetricResult.
  bool is_total = false;             ///< It is the time of all launches, and not that of one.
  bool must_matter_to_run = false;   ///< Its floor is at least a share of the whole run.
  Samples samples;
  Evidence evidence;
  Movement estimate;
  Decision decision;
};

/// One row of the comparison. Either track is null for a kernel without a partner.
struct Kernel {
  const Track* baseline = nullptr;
  const Track* candidate = nullptr;
  Track earlier;
  std::optional<std::size_t> ambiguity;
  const Gpu* gpu = nullptr;  ///< The candidate's name for its GPU; null if only one side has that GPU.
  std::vector<Question> questions;
  KernelComparison row;

  bool is_paired() const { return baseline != nullptr && candidate != nullptr; }
  const Measurement& newest() const {
    return (candidate != nullptr ? candidate : baseline)->back().measurement;
  }
  const Identity& identity() const { return newest().identity; }
  const KernelName& name() const { return *identity().name; }
  bool is_traced() const { return !name().is_event() && identity().traits->has_timeline; }
  double baseline_ns() const { return row.baseline ? row.baseline->total_ns.value_or(0) : 0; }
  double candidate_ns() const { return row.candidate ? row.candidate->total_ns.value_or(0) : 0; }
  /// Whether a side launched it, but has no time for it.
  bool lacks_a_time() const {
    return (row.baseline && !row.baseline->total_ns) || (row.candidate && !row.candidate->total_ns);
  }
};

using Members = std::vector<Kernel*>;

/// The time of several kernels together.
struct Total {
  Members members;
  Members counted;                   ///< Those for whose time the build answers.
  std::optional<Question> question;  ///< Empty if they have no time.
  TotalComparison row;
};

}  // namespace profdb::analysis
