#include "profdb/gate.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <optional>

#include "analysis/compare/comparison.h"
#include "analysis/noise/policy.h"
#include "analysis/settings/options.h"
#include "analysis/sides/run_selection.h"
#include "base/fail.h"
#include "base/option_name.h"
#include "base/text.h"
#include "base/units.h"
#include "db/objects/object_store.h"
#include "db/store/verdicts.h"
#include "gate/baseline.h"
#include "gate/build.h"
#include "gate/outputs.h"

namespace profdb::gating {
namespace {

Origin origin_of(const Database& database, const GateOptions& options) {
  Origin origin = find_origin(db::connection_of(database).path());
  origin.has_uncommitted_changes &= options.commit.empty();
  if (origin.has_uncommitted_changes) {
    origin.commit.clear();
    origin.default_branch = origin.branch;  // whoever edits a branch wants to know what the edit does
    origin.branch.clear();
  }
  if (!options.commit.empty()) origin.commit = options.commit;
  if (!options.branch.empty()) origin.branch = options.branch;
  return origin;
}

void refuse(Comparison& comparison, ObstacleKind kind, std::string reason) {
  comparison.obstacles.push_back({kind, std::move(reason)});
  comparison.verdict = Verdict::CannotCompare;
  comparison.fails_gate = true;
}

/// "gemm", "gemm and 2 more", "the total time"
std::string what_is_in_doubt(const Comparison& comparison) {
  const auto first = std::ranges::find_if(comparison.kernels, &KernelComparison::in_doubt);
  if (first == comparison.kernels.end()) return "the total time";
  const auto others = std::ranges::count_if(comparison.kernels, &KernelComparison::in_doubt) - 1;
  return first->subject.name + (others > 0 ? fmt::format(" and {} more", others) : "");
}

/// Why a build that nothing fails cannot be passed either; empty if it can.
std::string open_doubt(const Comparison& comparison) {
  if (comparison.fails_gate) return "";
  const auto unsettled = std::ranges::find_if(comparison.kernels, &KernelComparison::is_unsettled);
  if (unsettled != comparison.kernels.end())
    return fmt::format("a large slowdown of {}", unsettled->subject.label);
  const double unmeasured = comparison.gpu_time.unmeasured_share;
  if (unmeasured <= analysis::kPolicy.large) return "";
  return fmt::format("the verdict on {} of the GPU time, which was not measured,",
                     readable_percent(unmeasured));
}

/// As on another machine or under another driver.
bool is_slower_throughout(const Comparison& comparison) {
  const auto is_paired = [](const KernelComparison& it) { return it.metrics.front().change.has_value(); };
  const auto is_slower = [](const KernelComparison& it) {
    return it.metrics.front().metric == kDuration && it.metrics.front().change > analysis::kPolicy.floor &&
           it.code_changed != true;
  };
  return 2 * std::ranges::count_if(comparison.kernels, is_slower) >
         std::ranges::count_if(comparison.kernels, is_paired);
}

class Gate {
 public:
  Gate(const Database& database, const GateOptions& options)
      : database_(database),
        db_(db::connection_of(database)),
        options_(options),
        settings_(analysis::settings_from(options.comparing)),
        origin_(origin_of(database, options)),
        baseline_(options.against ? analysis::NamedRuns()
                                  : name_baseline(db_, options.baseline, origin_, allows_no_baseline())),
        name_(unique_name(origin_)),
        folder_(options.keep, name_),
        candidate_(Build::Role::Candidate, name_, origin_, database, options, folder_),
        against_(Build::Role::Baseline, name_ + "-against", {}, database, options, folder_) {
    settings_.max_runs = static_cast<std::size_t>(options.max_runs);
    settings_.uses_history = !options.against;
    if (!options.against || settings_.accepted.empty()) return;
    const auto spent = acceptances_at_merge_base(origin_, options.comparing.matching.config,
                                                 folder_.path() / (name_ + ".toml"));
    knows_spent_ = spent.has_value();
    settings_.spent = spent.value_or(settings_.spent);
  }

  GateResult run(const Profile& profile) {
    try {
      while (measure_and_compare(profile) && latest_.in_doubt && candidate_.attempts() < settings_.max_runs)
        continue;
      conclude();
    } catch (const NotMeasured& failure) {
      if (latest_.summary.empty()) latest_.summary = "nothing was measured";
      latest_.baseline = find_baseline();
      latest_.candidate = candidate_.side();
      refuse(latest_, ObstacleKind::Command, failure.what());
    }
    db::store_verdicts(db_, latest_);
    write_outputs(database_, options_, settings_, latest_, baseline_);
    return {std::move(latest_), candidate_.attempts()};
  }

 private:
  bool allows(ObstacleKind kind) const { return settings_.allowed.contains(kind); }
  bool allows_no_baseline() const { return allows(ObstacleKind::NoBaseline) || allows(ObstacleKind::Empty); }

  analysis::Baseline find_baseline() const {
    if (options_.against) return {against_.side()};
    return analysis::find_baseline(db_, baseline_, candidate_.side().runs, analysis::Scope::Job);
  }

  analysis::Judgement compare(const analysis::Baseline& baseline, const analysis::Settings& settings) const {
    const db::Transaction snapshot(db_, db::Transaction::Kind::Snapshot);
    return analysis::compare_sides(db_, baseline, candidate_.side(), settings);
  }

  void measure_baseline() {
    try {
      against_.measure(options_.against, {candidate_.side().runs});
    } catch (const NotMeasured& failure) {
      throw NotMeasured(fmt::format("for the baseline's build, {}", failure.what()));
    }
  }

  /// False if more runs cannot help.
  bool measure_and_compare(const Profile& profile) {
    if (options_.on_notice) {
      options_.on_notice(
          fmt::format("Run {} of at most {}{}", candidate_.attempts() + 1, options_.max_runs,
                      candidate_.attempts() == 0 ? "" : ": in doubt about " + what_is_in_doubt(latest_)));
    }
    if (options_.against) measure_baseline();
    if (!candidate_.measure(profile,
                            options_.against ? analysis::Commits{against_.side().runs} : baseline_.commits)) {
      latest_.notes.emplace_back(
          "the command wrote the same bytes again, so more runs could not settle the doubt");
      return false;
    }
    const analysis::Baseline baseline = find_baseline();
    if (is_missing(baseline)) {
      compare_with_nothing(baseline);
    } else {
      latest_ = compare(baseline, settings_);
    }
    return true;
  }

  /// The first build of a branch, or the first on a new model of GPU.
  bool is_missing(const Side& baseline) const {
    if (baseline.runs.empty()) return true;
    return baseline_.kind == "branch" && !allows(ObstacleKind::Gpu) &&
           !analysis::Models(db_, baseline.runs).overlaps(analysis::Models(db_, candidate_.side().runs));
  }

  void compare_with_nothing(const Side& baseline) {
    const std::string reason = fmt::format("there is no baseline: {} has no runs{}", baseline_.description(),
                                           !baseline.runs.empty()     ? " on this GPU"
                                           : baseline_.caveat.empty() ? ""
                                                                      : " of an ancestor of this commit");
    latest_ = compare({{baseline_.description() + " (0 runs)"}}, settings_);
    latest_.fails_gate = latest_.in_doubt = false;
    latest_.gpu_time.doubtful_share = latest_.gpu_time.unmeasured_share = 0;
    latest_.totals.clear();
    for (KernelComparison& kernel : latest_.kernels) kernel.fails_gate = false;
    latest_.obstacles.clear();
    if (allows_no_baseline()) {
      latest_.verdict = Verdict::Inconclusive;
      latest_.notes = {reason + "; nothing was checked"};
    } else {
      refuse(latest_, ObstacleKind::NoBaseline, reason);
    }
    has_baseline_ = false;
  }

  /// What keeps the candidate from being compared even with itself, such as a crash or no launches. As a
  /// baseline, such runs would stop every later build.
  std::optional<Obstacle> own_obstacle() const {
    if (has_baseline_ && latest_.obstacles.empty() && !allows(ObstacleKind::Empty)) return std::nullopt;
    analysis::Settings strict = settings_;
    strict.allowed.erase(ObstacleKind::Empty);
    const std::vector<Obstacle> obstacles = compare({candidate_.side()}, strict).obstacles;
    return obstacles.empty() ? std::nullopt : std::optional(obstacles.back());
  }

  void conclude() {
    against_.publish(analysis::kGateAgainst, {});
    if (const std::optional<Obstacle> own = own_obstacle()) {
      latest_.obstacles.clear();
      return refuse(latest_, own->kind == ObstacleKind::Empty ? ObstacleKind::Command : own->kind,
                    own->reason);
    }
    if (!knows_spent_ && !latest_.acceptances.empty())
      latest_.notes.emplace_back("git cannot tell the merge base, and so whether the acceptance is spent");
    if (against_.attempts() > against_.side().runs.size())
      latest_.notes.emplace_back("the baseline's command wrote the same bytes again, which count once");
    const auto failed_gate = [&](const RunInfo& run) {
      return analysis::gate_outcome_of(db_, run.id) == analysis::kGateFailed;
    };
    if (!options_.against && std::ranges::any_of(latest_.baseline.runs, failed_gate)) {
      latest_.notes.emplace_back(
          "the baseline failed its own gate, so it may be slower than the builds before it");
    }
    const bool has_failed = latest_.fails_gate && latest_.obstacles.empty();
    const std::string doubt = open_doubt(latest_);
    if (!doubt.empty()) admit(doubt);
    if ((has_failed || !doubt.empty()) && !options_.against && is_slower_throughout(latest_)) {
      latest_.notes.push_back(
          fmt::format("most kernels are slower, with no sign of new machine code, so this machine or its "
                      "driver may differ from the baseline's; {} measures both builds here",
                      option_name("against")));
    }

    std::map<std::string, std::string> tags;
    if (!latest_.acceptances.empty())
      tags[std::string(analysis::kAcceptedTag)] = fmt::to_string(fmt::join(latest_.acceptances, " "));
    const std::string_view unless_passed = has_failed ? analysis::kGateFailed : analysis::kGateUndecided;
    candidate_.publish(passed(latest_) ? analysis::kGatePassed : unless_passed, std::move(tags));
  }

  void admit(const std::string& doubt) {
    const std::string reason =
        fmt::format("after {}, {} is still in doubt", count_of(latest_.candidate.runs.size(), "run"), doubt);
    if (allows(ObstacleKind::Doubt)) {
      latest_.notes.push_back("passed in spite of this: " + reason);
    } else {
      refuse(latest_, ObstacleKind::Doubt, reason);
    }
  }

  const Database& database_;
  db::Connection& db_;
  const GateOptions& options_;
  analysis::Settings settings_;
  Origin origin_;
  analysis::NamedRuns baseline_;
  std::string name_;
  Folder folder_;
  Build candidate_;
  Build against_;  ///< Without runs unless the baseline is measured too.
  analysis::Judgement latest_;
  bool has_baseline_ = true;
  bool knows_spent_ = true;  ///< Which acceptances are spent.
};

}  // namespace
}  // namespace profdb::gating

profdb::GateResult profdb::gate(const Database& database, const Profile& profile,
                                const GateOptions& options) {
  // Profiling can take an hour, so whatever would waste it is found first.
  if (options.max_runs < 1) {
    fail(ErrorKind::InvalidArgument, "{}: give a number of runs, 1 or more",
         option_name("max_runs", std::to_string(options.max_runs)));
  }
  for (const std::string_view key : {analysis::kGateTag, analysis::kAcceptedTag}) {
    if (options.tags.contains(std::string(key)))
      fail(ErrorKind::InvalidArgument, "the tag '{}' is where the outcome is noted; choose another key", key);
  }
  if (options.against && !options.baseline.empty()) {
    fail(ErrorKind::InvalidArgument, "{} measures the baseline itself, so it takes no {}",
         option_name("against"), option_name("baseline"));
  }
  gating::check_outputs(database, options);
  db::Transaction(db::connection_of(database)).commit();
  return gating::Gate(database, options).run(profile);
}
