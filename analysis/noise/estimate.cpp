#include "analysis/noise/estimate.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "analysis/noise/permutation.h"
#include "analysis/noise/policy.h"
#include "analysis/noise/steps.h"
#include "base/statistics.h"

namespace profdb::analysis {
namespace {

using Values = std::vector<double>;
using Observations = std::span<const Observation>;

Observations newest(Observations runs, std::size_t most) { return runs.last(std::min(runs.size(), most)); }

/// Noise grows with the level, so the work is done on logarithms, in which higher is worse. Below the
/// absolute floor this scale turns linear, and so takes zero and negative values too.
class LogScale {
 public:
  explicit LogScale(const Samples& samples) : sign_(samples.better == Better::Lower ? 1 : -1) {
    constexpr double kTiny = 1e-9;
    const double size = std::abs(samples.baseline.back().value) + std::abs(samples.candidate.back().value);
    unit_ = std::max(samples.floor.absolute, size > 0 ? kTiny * size : kTiny);
  }

  double of(double value) const { return std::asinh(sign_ * value / unit_); }
  double value_at(double log) const { return sign_ * std::sinh(log) * unit_; }
  /// How much worse the value at `to` is than that at `from`.
  double loss(double from, double to) const { return (std::sinh(to) - std::sinh(from)) * unit_; }
  /// The distance from `log` to a value that is this much worse.
  double distance(double log, double amount) const { return of(value_at(log) + sign_ * amount) - log; }

  std::vector<Observation> of(Observations runs) const {
    std::vector<Observation> logs(runs.begin(), runs.end());
    for (Observation& run : logs) run.value = of(run.value);
    return logs;
  }

 private:
  double sign_;
  double unit_ = 1;
};

/// One series on its way to an estimate.
class Trial {
 public:
  explicit Trial(const Samples& samples)
      : samples_(&samples),
        scale_(samples),
        baseline_runs_(std::min(samples.baseline.size(), kPolicy.most_earlier_runs)),
        candidate_(scale_.of(newest(samples.candidate, kMostPooledRuns - kPolicy.most_earlier_runs - 1))) {
    Values sorted = values_of(candidate_);
    std::ranges::sort(sorted);
    best_ = sorted[sorted.size() - quorum_of(sorted.size())];
    worst_ = sorted[quorum_of(sorted.size()) - 1];
  }

  Reference reference() const {
    constexpr double kLeastFloor = 1e-6;
    const std::size_t room = samples_->is_exact ? 0 : kPolicy.most_earlier_runs + 1 - baseline_runs_;
    std::vector<Observation> runs = scale_.of(newest(samples_->earlier, room));
    for (const Observation& run : scale_.of(newest(samples_->baseline, baseline_runs_))) runs.push_back(run);
    const double log = runs.back().value;
    const double floor = samples_->floor.at(scale_.value_at(log)) + samples_->rounding;
    return {std::move(runs), std::max(scale_.distance(log, floor), kLeastFloor), baseline_runs_,
            samples_->is_sum};
  }

  /// Takes that reference back, without its steps, and finds all that needs no other series.
  void locate(Reference reference) {
    reference_ = std::move(reference);
    const Observations baseline = newest(reference_.runs, baseline_runs_);
    level_ = median_of(baseline);
    if (is_misleading(earlier())) reference_ = {{baseline.begin(), baseline.end()}, reference_.floor};
    const Values values = values_of(reference_.runs);
    has_history_ = values.size() >= kPolicy.history_runs + reference_.steps;
    const double usual = has_history_ ? median(values) : level_;
    own_spread_ = has_history_ ? spread_of(values, values.size()) : 0;
    if (has_history_ && !baseline_just_rose()) level_ = usual;

    // Arithmetic on logarithms must not carry a change of exactly the floor past it.
    constexpr double kArithmetic = 1e-12;
    Movement& it = estimate_;
    it.runs = candidate_.size();
    it.earlier_runs = earlier().size();
    it.is_measured = has_history_ || std::min(baseline_runs_, it.runs) >= kPolicy.confirming_runs;
    it.level = has_history_ ? scale_.value_at(level_) : median_of(newest(samples_->baseline, baseline_runs_));
    it.loss = std::max(scale_.loss(level_, best_ - kArithmetic), 0.0);
    it.typical_loss = std::max(scale_.loss(level_, median_of(candidate_) - kArithmetic), it.loss);
    it.gain = std::max(scale_.loss(worst_ + kArithmetic, std::min(level_, usual)), 0.0);
    it.floor = (it.is_measured ? samples_->floor : samples_->assumed).at(it.level) + samples_->rounding;
    const double ordinary = std::min(level_ + kPolicy.ordinary_spreads * own_spread_,
                                     std::ranges::max(values) + reference_.floor);
    it.ordinary = std::max(samples_->floor.at(it.level) + samples_->rounding, scale_.loss(level_, ordinary));
    // Confirmed runs that the test cannot tell from a rare time are no sign of a slowdown either.
    const double slow = quantile(values, 1 - kPolicy.slow_runs / (it.runs < kPolicy.confirming_runs ? 1 : 2));
    it.is_usual = has_history_ && slow > level_ + reference_.floor && best_ <= slow + reference_.floor;
  }

  /// About a fraction. Empty unless a history has measured it.
  std::optional<double> own_spread() const {
    return has_history_ ? std::optional(own_spread_) : std::nullopt;
  }

  /// Series are tested together where they have the same runs. New code is a far likelier cause than noise,
  /// so the outliers of old code do not count against it.
  auto group() const {
    std::vector<std::size_t> runs;
    for (const Observations part : {Observations(reference_.runs), Observations(candidate_)}) {
      for (const Observation& point : part) runs.push_back(point.run);
    }
    return std::tuple(samples_->code_changed, candidate_.size(), std::move(runs));
  }

  /// Each run's excess over the centre, in spreads. Both come from the pooled runs, whichever are the
  /// candidate's, and mostly from the lower ones, so that a real slowdown does not widen its own yardstick.
  Values scores() {
    const std::size_t count = reference_.runs.size();
    Values pooled = values_of(reference_.runs);
    // A real gain would make the reference look like a slowdown that chance had brought.
    const bool has_gained =
        count >= candidate_.size() && worst_ < std::ranges::min(pooled) - reference_.floor;
    const double shift = has_gained ? level_ - median_of(candidate_) : 0;
    for (const Observation& run : candidate_) pooled.push_back(run.value + shift);

    centre_ = quantile(pooled, static_cast<double>(count - 1) / 2 / static_cast<double>(pooled.size() - 1));
    spread_ = spread_of(pooled, count) + kPolicy.least_spread * reference_.floor;
    for (double& value : pooled) value = value - centre_ > reference_.floor ? (value - centre_) / spread_ : 0;
    return pooled;
  }

  /// A series that is too new to show its noise is taken to have the typical spread of the others.
  Movement finish(const CriticalScore& critical, double rate, double typical_spread) const {
    constexpr double kTie = 1e-9;
    Movement it = estimate_;
    const bool is_confirmed = it.runs >= kPolicy.confirming_runs || ends_a_climb();
    const double score = critical.score * (is_confirmed ? 1 : kPolicy.unconfirmed_margin);
    double noise = score == 0 ? level_ : centre_ + score * spread_ + kTie;
    if (!it.is_measured && !samples_->code_changed)
      noise = std::max(noise, level_ + kPolicy.borrowed_spreads * typical_spread);
    it.threshold = std::max({it.floor, it.ordinary, samples_->is_exact ? 0 : scale_.loss(level_, noise)});
    it.chance = samples_->is_exact ? 0 : critical.chance;
    it.has_enough_runs = it.chance <= rate;
    if (!samples_->is_exact && (it.is_measured || it.threshold > it.floor))
      it.basis = it.earlier_runs > 0 || baseline_runs_ + it.runs == 2 ? Basis::History : Basis::Repeats;
    return it;
  }

 private:
  Observations earlier() const {
    return Observations(reference_.runs).first(reference_.runs.size() - baseline_runs_);
  }

  /// In one or two earlier runs, a step cannot be told from noise. And runs are of an older, slower kernel if
  /// they are all worse than both sides, or if the series has since fallen far below them.
  bool is_misleading(Observations runs) const {
    if (runs.empty()) return false;
    if (runs.size() < kPolicy.confirming_runs) return true;
    if (std::max(level_, worst_) < std::ranges::min(values_of(runs)) - reference_.floor) return true;
    const double recent = std::ranges::max(values_of(newest(reference_.runs, kPolicy.confirming_runs)));
    return median_of(runs) - recent > std::max(neighbour_spread(), 2 * reference_.floor);
  }

  /// Like the spread for noise, but far less for a series that drifts.
  double neighbour_spread() const {
    return 2 * quantile(differences_of(values_of(reference_.runs)), 1 - kPolicy.spread_from);
  }

  /// It may be an outlier or a step. A candidate at its level must pass either way.
  bool baseline_just_rose() const {
    if (earlier().empty()) return false;
    const double recent = median_of(newest(earlier(), kPolicy.settling_runs));
    const double slow = quantile(values_of(earlier()), 1 - kPolicy.slow_runs);
    const bool is_like_old_spike =
        worst_ < level_ - reference_.floor && std::ranges::max(values_of(earlier())) > worst_;
    return level_ - std::max(recent, slow) > reference_.floor && !is_like_old_spike;
  }

  /// In a slow drift, the runs just before the candidate confirm it.
  bool ends_a_climb() const {
    const Values last = values_of(newest(reference_.runs, kPolicy.confirming_runs));
    return has_history_ && std::ranges::min(last) > level_ + reference_.floor / 2;
  }

  /// Of the `count` lowest values at most. A series that drifts is only as noisy as its neighbours differ.
  double spread_of(const Values& values, std::size_t count) const {
    const double last =
        static_cast<double>(count - 1) / std::max(static_cast<double>(values.size() - 1), 1.0);
    const double spread = quantile(values, std::min(kPolicy.spread_to, last)) -
                          quantile(values, std::min(kPolicy.spread_from, last));
    if (!has_history_) return spread;
    return std::min(spread, neighbour_spread());
  }

  const Samples* samples_;
  LogScale scale_;
  std::size_t baseline_runs_;
  std::vector<Observation> candidate_;
  double best_ = 0;  ///< Of a quorum of the candidate's runs.
  double worst_ = 0;
  Reference reference_;
  bool has_history_ = false;
  double level_ = 0;
  double own_spread_ = 0;
  double centre_ = 0;  ///< Of the pooled runs.
  double spread_ = 0;  ///< Likewise.
  Movement estimate_;
};

}  // namespace

std::vector<Movement> estimate_movements(std::span<const Samples* const> all, double false_alarm_rate) {
  std::vector<Trial> trials;
  std::vector<Reference> references;
  for (const Samples* samples : all) references.push_back(trials.emplace_back(*samples).reference());
  take_out_steps(references);

  std::map<decltype(trials.front().group()), std::vector<std::size_t>> groups;
  std::map<bool, double> series_by_code;
  Values spreads;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    trials[i].locate(std::move(references[i]));
    groups[trials[i].group()].push_back(i);
    ++series_by_code[all[i]->code_changed];
    if (const auto spread = trials[i].own_spread()) spreads.push_back(*spread);
  }
  const double typical_spread = median_if_any(std::move(spreads)).value_or(0);

  std::vector<Movement> estimates(all.size());
  for (const auto& [group, members] : groups) {
    const auto& [code_changed, chosen, runs] = group;
    // Old and new code share the rate equally, and each group has its series' part of that.
    double rate = false_alarm_rate / static_cast<double>(series_by_code.size()) *
                  static_cast<double>(members.size()) / series_by_code[code_changed];
    // With so few runs no earlier look can have ended a gate, so this one has their share too.
    if (combinations(runs.size(), chosen) * kPolicy.false_alarm_rate * kPolicy.share_of_early_looks < 2)
      rate *= kPolicy.few_runs_factor;
    std::vector<Values> scores;
    for (const std::size_t i : members)
      scores.push_back(all[i]->is_exact ? Values(runs.size()) : trials[i].scores());
    const CriticalScore critical = critical_score(scores, chosen, rate);
    for (const std::size_t i : members) estimates[i] = trials[i].finish(critical, rate, typical_spread);
  }
  return estimates;
}

}  // namespace profdb::analysis
