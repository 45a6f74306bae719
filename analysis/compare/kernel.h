#pragma once

// What a comparison knows about each kernel and each total while it works.

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/compare/decision.h"
#include "analysis/kernels/tracks.h"
#include "analysis/settings/settings.h"
#include "db/store/connection.h"
#include "profdb/comparison.h"

namespace profdb::analysis {

// The tracks of a comparison number its runs alike: earlier runs from 0, and each side's from these.
inline constexpr std::size_t kFirstBaselineRun = 1U << 24U;
inline constexpr std::size_t kFirstCandidateRun = 2 * kFirstBaselineRun;

/// A side, and what ran in it.
struct MeasuredSide : Side {
  std::string_view role;  ///< "baseline" or "candidate"
  std::vector<Track> tracks;
  std::vector<const Gpu*> gpus;  ///< Of its kernels, in the order of their names.
};

/// One that tells about noise.
struct EarlierRun {
  RunInfo info;
  Measurements measurements;
};

/// What holds for all kernels of a comparison.
struct Context {
  db::Connection& db;
  const Settings& settings;
  std::span<const Metric> metrics;  ///< Those of the settings' gates.
  MeasuredSide baseline;
  MeasuredSide candidate;
  std::vector<EarlierRun> earlier;
  bool counts_are_comparable = true;  ///< Both sides were told to record the same launches.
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

/// A change that takes no statistics: one of compiled code, or a benchmark that failed.
struct Fact {
  MetricResult result;
  std::vector<std::string> reasons;
};

/// One row of the comparison. Either track is null for a kernel without a partner.
struct Kernel {
  const Track* baseline = nullptr;
  const Track* candidate = nullptr;
  Track earlier;
  std::optional<std::size_t> ambiguity;
  const Gpu* gpu = nullptr;  ///< The candidate's name for its GPU; null if only one side has that GPU.
  std::size_t family = 0;    ///< Its place among the Families of that GPU.
  std::optional<Evidence::Clock> clock;  ///< Of a timed pair, if both sides have cycles.
  std::vector<Metric> metrics;           ///< What each gate means for it; see metric_for().
  std::vector<Question> questions;
  std::vector<Fact> facts;  ///< They take the place of its duration, and of all a benchmark's metrics.
  KernelComparison row;
  bool is_beside_kernels = false;  ///< An operator among them, whose time they have too.

  bool is_paired() const { return baseline != nullptr && candidate != nullptr; }
  bool is_ambiguous() const { return ambiguity.has_value(); }
  const Measurement& newest() const {
    return (candidate != nullptr ? candidate : baseline)->back().measurement;
  }
  const Identity& identity() const { return newest().identity; }
  const KernelName& name() const { return *identity().name; }
  bool is_traced() const { return !name().is_event() && identity().traits->has_timeline; }
  bool is_compiled() const { return identity().traits->is_compiled; }
  /// Whether its time adds to that of the others on its GPU.
  bool has_time() const {
    return !is_beside_kernels && !name().is_event() && !is_compiled() &&
           (!name().benchmark || name().benchmark->is_timed());
  }
  bool has_facts_for(const Metric& gated) const {
    return !facts.empty() && (name().benchmark || gated.is_duration());
  }
  double baseline_ns() const { return row.baseline ? row.baseline->total_ns.value_or(0) : 0; }
  double candidate_ns() const { return row.candidate ? row.candidate->total_ns.value_or(0) : 0; }
  /// Whether a side launched it, but has no time for it.
  bool lacks_a_time() const {
    return (row.baseline && !row.baseline->total_ns) || (row.candidate && !row.candidate->total_ns);
  }
  bool is_timed_pair() const { return is_paired() && has_time() && !lacks_a_time(); }

  // Only of a pair:
  bool has_new_count() const { return row.baseline->launches != row.candidate->launches; }
  bool has_new_shape() const {
    const std::string& before = row.baseline->shape;
    return !before.empty() && !row.candidate->shape.empty() && before != row.candidate->shape;
  }
};

using Members = std::vector<Kernel*>;
using SideOfKernel = const Track* Kernel::*;

/// The time of several kernels together.
struct Total {
  Members members;
  Members counted;                   ///< Those for whose time the build answers.
  std::optional<Question> question;  ///< Empty if they have no time.
  TotalComparison row;
};

}  // namespace profdb::analysis
