#include "analysis/findings/problems.h"

#include <algorithm>
#include <map>
#include <tuple>

#include <utility>
#include "gpu/bottleneck.h"

namespace profdb::analysis {
namespace {

// Well beyond noise, and beyond what most findings promise.
constexpr double kLeastUncoveringSpeedup = 1.25;

std::optional<double> speedup_of_kernel(const Occurrences& now, const Occurrences& before) {
  if (now.times.empty() || before.times.empty()) return std::nullopt;
  const KernelTime& new_time = now.times.begin()->second.begin()->second;
  const KernelTime& old_time = before.times.begin()->second.begin()->second;
  if (new_time.longest.device != old_time.longest.device || new_time.total_ns <= 0) return std::nullopt;
  // Both, or more launches of a smaller size would pass for a speed-up.
  const double each = (old_time.total_ns / static_cast<double>(old_time.launches)) /
                      (new_time.total_ns / static_cast<double>(new_time.launches));
  const double speedup = std::min(each, old_time.total_ns / new_time.total_ns);
  return speedup >= kLeastUncoveringSpeedup ? std::optional(speedup) : std::nullopt;
}

/// As opposed to a user's policy, a rule's failure or a debug build.
bool is_tuning_advice(const Problem& problem) {
  if (!problem.is_fault() || problem.estimate.severity >= severity_of("error")) return false;
  return problem.author == RuleAuthor::Profdb
             ? problem.key.rule != gpu::kDebugBuildRule
             : problem.author == RuleAuthor::NsightCompute && problem.cause != nullptr;
}

/// The first run, from this place on, in which the rule would have seen the problem.
std::optional<std::size_t> next_check(const ProblemKey& key, const Occurrence& seen, const Occurrences& found,
                                      std::size_t from, Estimator& estimator) {
  const std::set<std::size_t>& checked = found.runs_checked(key.device, key.rule);
  const auto times = found.times.find(key.device);
  for (auto run = checked.lower_bound(from); run != checked.end(); ++run) {
    if (times == found.times.end() || estimator.has_evidence_of(seen, times->second.at(*run).longest.action))
      return *run;
  }
  return std::nullopt;
}

bool is_symptom_of(const Problem& symptom, const Problem& problem) {
  const auto is_advice = [](const Problem& it) {
    return it.cause != nullptr && it.is_fault() && it.author != RuleAuthor::User;
  };
  const auto place = [](const Problem& it) { return std::tie(it.key.device, it.run, it.status); };
  if (!is_advice(symptom) || !is_advice(problem) || problem.estimate.is_little ||
      place(symptom) != place(problem))
    return false;
  const auto& symptoms = problem.cause->symptoms;
  return symptom.cause->differs_by_topic
             ? symptoms.contains("stalls") || symptoms.contains(rules::stall_reason_in(symptom.key.topic))
             : symptoms.contains(symptom.cause->own_rule);
}

/// `problems` are those of one kernel, in the order of rank. A symptom goes to the first of its causes.
void fold_symptoms(std::vector<Problem>& problems) {
  for (auto symptom = problems.begin(); symptom != problems.end();) {
    const auto cause =
        std::ranges::find_if(problems, [&](const Problem& it) { return is_symptom_of(*symptom, it); });
    if (cause == problems.end()) {
      ++symptom;
      continue;
    }
    cause->weight_ns = std::max(cause->weight_ns, symptom->weight_ns);
    cause->fails_gate |= symptom->fails_gate;
    std::vector<Problem> others = std::exchange(symptom->same_cause, {});
    cause->same_cause.push_back(std::move(*symptom));
    std::ranges::move(others, std::back_inserter(cause->same_cause));
    symptom = problems.erase(symptom);
  }
}

auto rank_of(const Problem& problem) {
  const Estimate& estimate = problem.estimate;
  const double claimed = estimate.leading ? estimate.leading->speedup.value_or(0) : 0;
  return std::make_tuple(estimate.is_description, problem.status, -problem.weight_ns, -estimate.kernel_ns,
                         problem.subject, problem.author != RuleAuthor::Profdb, -estimate.severity, -claimed,
                         std::cref(problem.key));
}

}  // namespace

std::optional<Dates> dates_of(const ProblemKey& key, const Occurrences& history, Estimator& estimator) {
  const auto runs = history.problems.find(key);
  if (runs == history.problems.end()) return std::nullopt;
  const auto& [last, seen] = *runs->second.rbegin();
  return Dates{runs->second.begin()->first, last, next_check(key, seen, history, last + 1, estimator)};
}

Problem ProblemList::last_seen(const ProblemKey& key, const Occurrences& found) {
  const auto& [run, occurrence] = *found.problems.at(key).rbegin();
  const bool has_own_verdict =
      occurrence.cause != nullptr && found.runs_checked(key.device, occurrence.cause->own_rule).contains(run);
  Estimate estimate = estimator_->estimate(occurrence, has_own_verdict);
  const double weight_ns = estimate.weight_ns();
  return {.subject = subject_,
          .key = key,
          .run = run,
          .author = occurrence.author,
          .cause = occurrence.cause,
          .is_change = occurrence.is_change,
          .estimate = std::move(estimate),
          .weight_ns = weight_ns,
          .about_run = occurrence.about_run};
}

/// As other stalls go away, the share of the rest rises.
bool ProblemList::is_stall_that_fell(const Problem& problem, const Occurrences& before) {
  if (problem.cause == nullptr || !problem.cause->differs_by_topic || !problem.estimate.leading ||
      before.times.empty())
    return false;
  const std::string reason = rules::stall_reason_in(problem.key.topic);
  const auto now = estimator_->stall_ns(problem.estimate.leading->launch, reason);
  return now && now <= estimator_->stall_ns(before.times.begin()->second.begin()->second.longest, reason);
}

void ProblemList::finish_subject(const Occurrences& found) {
  for (const auto& [device, runs] : found.times) times.push_back({subject_, device, runs.rbegin()->second});
  for (const auto& [rule, run] : found.crashed) {
    const auto has_worked_since = [&](const auto& it) {
      return it.first.second == rule && *it.second.rbegin() > run;
    };
    if (std::ranges::none_of(found.checked, has_worked_since)) crashed_rules.insert(rule);
  }
  ++subject_;
}

void ProblemList::add(const Occurrences& history, bool is_whole_history) {
  for (const auto& [key, runs] : history.problems) {
    Problem& problem = problems.emplace_back(last_seen(key, history));
    if (!is_whole_history) continue;
    problem.dates = dates_of(key, history, *estimator_);
    if (problem.dates && problem.dates->gone_in)
      problem.status = problem.is_fault() ? FindingStatus::Fixed : FindingStatus::Past;
  }
  finish_subject(history);
}

void ProblemList::add(const Occurrences& now, const Occurrences& before,
                      const IsAgainstBaseline& is_against_baseline) {
  using enum FindingStatus;
  for (const auto& [key, runs] : now.problems) {
    Problem& problem = problems.emplace_back(last_seen(key, now));
    const std::optional<Problem> old =
        before.problems.contains(key) ? std::optional(last_seen(key, before)) : std::nullopt;
    if (problem.is_change && problem.estimate.leading && (!old || old->run != problem.run)) {
      problem.status = is_against_baseline(problem.estimate.leading->launch.action) ? New : Open;
    } else if (old) {
      const bool is_worse = problem.is_fault() && problem.estimate.severity > old->estimate.severity;
      problem.status = is_worse ? New : Persisting;
    } else {
      problem.status = problem.is_fault() ? New : Open;
    }
    if (problem.status == New && is_stall_that_fell(problem, before)) problem.status = Persisting;
    if (problem.status != New) continue;
    problem.baseline_unchecked = !next_check(key, runs.rbegin()->second, before, 0, *estimator_);
    if (is_tuning_advice(problem)) problem.uncovered_by = speedup_of_kernel(now, before);
  }
  for (const auto& [key, runs] : before.problems) {
    if (now.problems.contains(key)) continue;
    Problem problem = last_seen(key, before);
    problem.status = next_check(key, runs.rbegin()->second, now, 0, *estimator_) ? Fixed : Unchecked;
    if (problem.is_fault()) problems.push_back(std::move(problem));
  }
  finish_subject(now);
}

std::vector<Problem> merge_and_rank(std::vector<Problem> problems) {
  const auto by_rank = [](const Problem& a, const Problem& b) { return rank_of(a) < rank_of(b); };
  std::ranges::sort(problems, by_rank);
  // A built-in rule leads those with its cause, since its estimate is the one that counts.
  std::ranges::stable_partition(problems, [](const Problem& it) { return it.author == RuleAuthor::Profdb; });

  using Group =
      std::tuple<std::size_t, std::string, std::size_t, FindingStatus, bool, const Cause*, std::string>;
  std::map<Group, std::size_t> leaders;
  std::vector<Problem> merged;
  for (Problem& problem : problems) {
    if (problem.cause != nullptr) {
      const Group group(problem.subject, problem.key.device, problem.run, problem.status,
                        problem.estimate.is_description, problem.cause,
                        problem.cause->differs_by_topic ? rules::stall_reason_in(problem.key.topic) : "");
      const auto [leader, is_new] = leaders.try_emplace(group, merged.size());
      // Users must see the words of their own rule that fails their gate.
      if (!is_new && (!problem.fails_gate || problem.author != RuleAuthor::User)) {
        merged[leader->second].fails_gate |= problem.fails_gate;
        merged[leader->second].same_cause.push_back(std::move(problem));
        continue;
      }
    }
    merged.push_back(std::move(problem));
  }
  std::ranges::sort(merged, by_rank);

  std::map<std::size_t, std::vector<Problem>> by_subject;
  for (Problem& problem : std::exchange(merged, {}))
    by_subject[problem.subject].push_back(std::move(problem));
  for (auto& [subject, its] : by_subject) {
    fold_symptoms(its);
    std::ranges::move(its, std::back_inserter(merged));
  }
  std::ranges::sort(merged, by_rank);
  return merged;
}

}  // namespace profdb::analysis
