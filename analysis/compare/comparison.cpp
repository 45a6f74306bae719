#include "analysis/compare/comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "analysis/compare/checks.h"
#include "analysis/compare/completeness.h"
#include "analysis/compare/conclusion.h"
#include "analysis/compare/judge.h"
#include "analysis/compare/obstacles.h"
#include "analysis/compare/presence.h"
#include "analysis/settings/options.h"
#include "analysis/sides/run_selection.h"
#include "base/text.h"
#include "base/units.h"
#include "db/kernels/pairing.h"
#include "db/objects/object_store.h"
#include "db/query/kernel_names.h"

namespace profdb::analysis {
namespace {

std::vector<Metric> metrics_of(db::Connection& db, const Settings& settings) {
  std::vector<Metric> metrics;
  for (const Gate& gate : settings.gates) metrics.push_back(find_metric(db, gate.metric, gate.better));
  return metrics;
}

std::string total_time(const MeasuredSide& side, const std::vector<std::size_t>& members) {
  double total = 0;
  for (const std::size_t i : members) total += presence_of(side.tracks[i]).total_ns.value_or(0);
  return readable(total, "ns");
}

class Comparer {
 public:
  Comparer(db::Connection& db, const Settings& settings, const Baseline& baseline, Side candidate)
      : db_(db),
        settings_(settings),
        reader_(db, settings, metrics_of(db, settings)),
        chosen_(baseline),
        result_{{.baseline = baseline, .candidate = std::move(candidate)}},
        baseline_(measure("baseline", result_.baseline, kFirstBaselineRun)),
        candidate_(measure("candidate", result_.candidate, kFirstCandidateRun)) {}

  Judgement run() {
    for (const Obstacle& obstacle : find_obstacles(db_, baseline_, candidate_, settings_)) meet(obstacle);
    add_kernels(
        pair_up(newest_of(baseline_.tracks), newest_of(candidate_.tracks),
                {.any_gpu = overrode(ObstacleKind::Gpu), .any_profiler = overrode(ObstacleKind::Profiler)}));
    assign_gpus();
    check_recordings();
    std::ranges::move(db::alias_warnings(db_, settings_.aliases), std::back_inserter(result_.notes));

    std::vector<EarlierRun> earlier;
    if (settings_.uses_history)
      earlier = look_back(db_, reader_, baseline_, chosen_.later, result_.candidate);
    add_earlier_runs(earlier, kernels_);
    const std::optional<std::string> few_runs =
        judge({db_, settings_, reader_.metrics(), earlier, result_.baseline, result_.candidate,
               counts_are_comparable_},
              kernels_, result_);

    check_circumstances();
    if (!chosen_.caveat.empty()) result_.notes.push_back(chosen_.caveat);
    if (few_runs && result_.obstacles.empty()) result_.notes.push_back(*few_runs);
    conclude(db_, kernels_, settings_, is_partial_, result_);
    return std::move(result_);
  }

 private:
  MeasuredSide measure(std::string_view role, const Side& side, std::size_t first_run) {
    std::vector<Measurements> runs;
    for (const RunInfo& run : side.runs) runs.push_back(reader_.read_run(run.id));
    std::vector<Track> tracks = follow(std::move(runs));
    for (Track& track : tracks) {
      for (TrackPoint& point : track) point.run += first_run;
    }
    return {role, side, std::move(tracks)};
  }

  void meet(const Obstacle& obstacle) {
    met_.insert(obstacle.kind);
    if (settings_.allowed.contains(obstacle.kind)) {
      result_.notes.push_back("compared in spite of this: " + obstacle.reason);
    } else {
      result_.obstacles.push_back(obstacle);
    }
  }

  bool overrode(ObstacleKind kind) const { return met_.contains(kind) && settings_.allowed.contains(kind); }

  void add_kernels(const Matching& matching) {
    for (const Pair& pair : matching.pairs) {
      Kernel& kernel =
          kernels_.emplace_back(Kernel{&baseline_.tracks[pair.left], &candidate_.tracks[pair.right]});
      kernel.row.match = pair.how;
      const Shape& before = identity_of(*kernel.baseline).shape;
      const Shape& after = kernel.identity().shape;
      if (before != Shape() && after != Shape())
        kernel.row.match += before == after ? ", same launch shape" : ", other launch shape";
    }
    for (std::size_t i = 0; i < matching.ambiguities.size(); ++i) add_ambiguity(matching.ambiguities[i], i);

    std::map<std::string_view, const KernelName*> removed;
    for (const std::size_t i : matching.only_left) {
      kernels_.push_back({.baseline = &baseline_.tracks[i],
                          .row = {.verdict = Verdict::Removed, .reasons = {"only in the baseline"}}});
      removed[kernels_.back().name().function] = kernels_.back().identity().name;
    }
    for (const std::size_t i : matching.only_right) {
      kernels_.push_back({.candidate = &candidate_.tracks[i],
                          .row = {.verdict = Verdict::Added, .reasons = {"only in the candidate"}}});
      const KernelName& name = *kernels_.back().identity().name;
      const auto namesake = removed.find(name.function);
      if (namesake == removed.end() || namesake->second->stable == name.stable) continue;
      KernelComparison& row = kernels_.back().row;
      row.is_remarkable = row.has_removed_namesake = true;
      row.reasons.push_back(fmt::format("another {} was removed", name.function));
    }
    for (Kernel& kernel : kernels_) {
      if (kernel.baseline != nullptr) kernel.row.baseline = presence_of(*kernel.baseline);
      if (kernel.candidate != nullptr) kernel.row.candidate = presence_of(*kernel.candidate);
      if (kernel.is_paired())
        kernel.row.code_changed =
            kernel.identity().variant.code_differs_from(identity_of(*kernel.baseline).variant);
    }
  }

  void add_ambiguity(const Ambiguity& ambiguity, std::size_t number) {
    const KernelComparison row{
        .is_remarkable = true,
        .match = "ambiguous",
        .reasons = {fmt::format("ambiguous: {} in the baseline and {} in the candidate could be the same; "
                                "together they take {} → {}",
                                count_of(ambiguity.left.size(), "kernel"), ambiguity.right.size(),
                                total_time(baseline_, ambiguity.left),
                                total_time(candidate_, ambiguity.right))}};
    for (const std::size_t i : ambiguity.right)
      kernels_.push_back({.candidate = &candidate_.tracks[i], .ambiguity = number, .row = row});
    for (const std::size_t i : ambiguity.left)
      kernels_.push_back({.baseline = &baseline_.tracks[i], .ambiguity = number, .row = row});
  }

  /// Each model of GPU is compared with itself. One that only one side has is said, and counts for nothing.
  void assign_gpus() {
    const std::vector<const Gpu*> before = gpus_of(baseline_);
    const std::vector<const Gpu*> after = gpus_of(candidate_);
    const auto counterpart = [&](const Gpu* gpu, const std::vector<const Gpu*>& others) -> const Gpu* {
      if (std::ranges::count(others, gpu) > 0) return gpu;
      const auto found = std::ranges::find_if(
          others, [&](const Gpu* other) { return overrode(ObstacleKind::Gpu) || gpu->may_be(*other); });
      return found == others.end() ? nullptr : *found;
    };
    std::set<std::string> notes;
    for (Kernel& kernel : kernels_) {
      const Gpu* own = kernel.identity().gpu;
      if (kernel.name().is_event()) {
        kernel.gpu = own;
      } else if (kernel.candidate == nullptr) {
        kernel.gpu = counterpart(own, after);
      } else if (const Gpu* old = counterpart(own, before)) {
        // Through the baseline's, so that two spellings of one model end up in one group.
        kernel.gpu = counterpart(old, after);
      }
      if (kernel.gpu != nullptr || before.empty() || after.empty() || met_.contains(ObstacleKind::Gpu))
        continue;
      notes.insert(
          fmt::format(kernel.candidate != nullptr
                          ? fmt::runtime("{} has no baseline, so its kernels were not checked")
                          : fmt::runtime("the candidate did not run on {}, so nothing was checked there"),
                      own->description()));
      is_partial_ = true;
    }
    result_.notes.insert(result_.notes.end(), notes.begin(), notes.end());
  }

  /// Whether the two sides recorded the same work, and of the same kind of build.
  void check_recordings() {
    Completeness completeness = check_completeness(db_, result_.baseline, result_.candidate, kernels_);
    for (const Obstacle& obstacle : completeness.obstacles) meet(obstacle);
    std::ranges::move(completeness.notes, std::back_inserter(result_.notes));
    is_partial_ |= completeness.rules_out_unchanged;
    if (const auto obstacle = one_debug_build(kernels_)) meet(*obstacle);

    const std::optional<std::string> filters =
        other_launches_recorded(db_, result_.baseline, result_.candidate);
    if (filters) result_.notes.push_back(*filters);
    counts_are_comparable_ =
        !filters && !met_.contains(ObstacleKind::Ranks) && !met_.contains(ObstacleKind::Devices) &&
        !met_.contains(ObstacleKind::Incomplete) && !met_.contains(ObstacleKind::Profiler);
  }

  /// Neither another gate nor a recorded step may stand in for kernels that a gate could not check.
  void check_gate_met_kernels(const Metric& metric) {
    bool baseline_has_kernels = false;
    bool in_baseline = false;
    bool in_candidate = false;
    for (const Kernel& kernel : kernels_) {
      const auto result = std::ranges::find(kernel.row.metrics, metric.name, &MetricResult::metric);
      if (result == kernel.row.metrics.end() || (kernel.name().is_event() && !metric.is_of_timeline()))
        continue;
      if (result->change || (kernel.ambiguity && metric.is_duration() && result_.gpu_time.change)) return;
      baseline_has_kernels |= kernel.baseline != nullptr;
      in_baseline |= result->baseline.has_value();
      in_candidate |= result->candidate.has_value();
    }
    if (in_baseline && in_candidate) {
      meet({ObstacleKind::Unmatched,
            fmt::format("the two sides have no kernel in common with a measured {}", metric.name)});
    } else if (metric.is_of_timeline() || (baseline_has_kernels && in_baseline != in_candidate)) {
      meet(unmeasured_side(in_baseline ? candidate_ : baseline_, metric.name));
    }
  }

  void check_coverage() {
    if (compared_anything(kernels_, result_)) {
      for (const Metric& metric : reader_.metrics()) check_gate_met_kernels(metric);
      return;
    }
    const auto is_ambiguous = [](const Kernel& it) { return it.ambiguity.has_value(); };
    const std::string_view detail =
        std::ranges::any_of(kernels_, is_ambiguous)         ? " that can be paired without a guess"
        : std::ranges::any_of(kernels_, &Kernel::is_paired) ? " that both have measured"
                                                            : "";
    meet({ObstacleKind::Unmatched, fmt::format("the two sides have no kernel in common{}", detail)});
  }

  void check_circumstances() {
    const auto lacks_cycles = [&](const Kernel& it) {
      return it.is_paired() && !it.name().is_event() && !it.lacks_a_time() && !check_clock(db_, it);
    };
    const bool has_empty_side = met_.contains(ObstacleKind::Empty);
    if (!has_empty_side && result_.obstacles.empty()) check_coverage();
    if (!met_.contains(ObstacleKind::Empty) && result_.obstacles.empty() &&
        std::ranges::any_of(reader_.metrics(), &Metric::is_duration)) {
      if (const auto obstacle = mostly_unmeasured(kernels_)) meet(*obstacle);
    }
    for (const SettingDifference& difference :
         profiler_setting_differences(db_, result_.baseline, result_.candidate)) {
      if (difference.is_only_clock_rate && std::ranges::none_of(kernels_, lacks_cycles)) {
        result_.notes.push_back(difference.text + "; each change of time was checked against cycles");
      } else {
        meet({ObstacleKind::Settings, difference.text});
      }
    }
    if (!has_empty_side &&
        std::ranges::equal(result_.baseline.runs, result_.candidate.runs, {}, &RunInfo::id, &RunInfo::id)) {
      result_.notes.emplace_back("both sides are the same runs");
    }
  }

  db::Connection& db_;
  const Settings& settings_;
  MeasurementReader reader_;
  const Baseline& chosen_;
  Judgement result_;
  MeasuredSide baseline_;
  MeasuredSide candidate_;
  std::vector<Kernel> kernels_;
  std::set<ObstacleKind> met_;  ///< Overridden or not.
  bool counts_are_comparable_ = true;
  bool is_partial_ = false;
};

}  // namespace

Comparison compare_sides(db::Connection& db, std::string_view baseline, std::string_view candidate,
                         const Settings& settings) {
  auto [before, after] = find_sides(db, baseline, candidate);
  return compare_sides(db, before, std::move(after), settings);
}

Judgement compare_sides(db::Connection& db, const Baseline& baseline, Side candidate,
                        const Settings& settings) {
  return Comparer(db, settings, baseline, std::move(candidate)).run();
}

}  // namespace profdb::analysis

profdb::Comparison profdb::compare(const Database& database, std::string_view baseline,
                                   std::string_view candidate, const CompareOptions& options) {
  const analysis::Settings settings = analysis::settings_from(options);
  db::Connection& connection = db::connection_of(database);
  const db::Transaction snapshot(connection, db::Transaction::Kind::Snapshot);
  return analysis::compare_sides(connection, baseline, candidate, settings);
}
