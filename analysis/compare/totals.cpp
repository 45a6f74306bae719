#include "analysis/compare/totals.h"

#include <algorithm>
#include <functional>
#include <ranges>
#include <set>

#include "analysis/compare/checks.h"
#include "analysis/compare/exemptions.h"
#include "analysis/compare/floors.h"
#include "analysis/noise/policy.h"
#include "base/statistics.h"
#include "db/kernels/pairing.h"

namespace profdb::analysis {
namespace {

template <class Condition>
Members only(Members members, const Condition& condition) {
  std::erase_if(members, [&](const Kernel* kernel) { return !std::invoke(condition, *kernel); });
  return members;
}

template <class Condition>
bool any(const Members& members, const Condition& condition) {
  return std::ranges::any_of(members, [&](const Kernel* kernel) { return std::invoke(condition, *kernel); });
}

bool is_on_both_sides(const Kernel& kernel) { return kernel.is_paired() || kernel.ambiguity; }

/// Each run's sum over the members. A side's runs may be of different programs, as the shards of a CI job
/// are, so a family that a run lacks counts with its median.
template <class Time>
std::vector<Observation> sums_of(const Members& members, SideOfKernel side, const Time& time) {
  std::map<std::size_t, std::map<std::size_t, double>> families;
  for (const Kernel* kernel : members) {
    if (kernel->*side == nullptr) continue;
    for (const auto& [run, it] : *(kernel->*side)) {
      if (!it.durations.empty()) families[kernel->family][run] += time(*kernel, it);
    }
  }
  double usual = 0;
  std::map<std::size_t, double> deviations;
  for (const auto& [family, runs] : families) {
    const auto times = std::views::values(runs);
    const double middle = median({times.begin(), times.end()});
    usual += middle;
    for (const auto& [run, sum] : runs) deviations[run] += sum - middle;
  }
  std::vector<Observation> sums;
  for (const auto& [run, deviation] : deviations) sums.push_back({usual + deviation, run});
  if (sums.empty()) sums.push_back({0, side == &Kernel::baseline ? kFirstBaselineRun : kFirstCandidateRun});
  return sums;
}

}  // namespace

Families::Families(const Context& context, Members kernels)
    : context_(&context), kernels_(std::move(kernels)) {
  // An ambiguous group, and a kernel that was renamed, join the families of their names.
  std::map<Key, std::size_t> by_name;
  std::map<std::size_t, Key> name_of_group;
  Members sorted = kernels_;
  std::ranges::stable_partition(sorted, [](const Kernel* it) { return is_on_both_sides(*it); });
  for (Kernel* kernel : sorted) {
    Key name = family_of(kernel->identity());
    if (kernel->ambiguity) name = name_of_group.try_emplace(*kernel->ambiguity, name).first->second;
    const std::size_t family = by_name.try_emplace(name, families_.size()).first->second;
    if (kernel->is_paired()) by_name.try_emplace(family_of(identity_of(*kernel->baseline)), family);
    if (family == families_.size()) families_.emplace_back();
    families_[family].push_back(kernel);
    kernel->family = family;
  }

  const Kernel& like = *kernels_.front();
  for (std::size_t run = 0; run < context.earlier.size(); ++run) {
    for (const Measurement& it : context.earlier[run].measurements) {
      if (it.identity.profiler == like.identity().profiler && it.identity.gpu->may_be(*like.gpu))
        earlier_ns_[family_of(it.identity)][run] += total_time_of(it).value_or(0);
    }
  }
  const Members compute = only(kernels_, std::not_fn(is_communication));
  const double before = time_of(compute, &Kernel::baseline);
  const double after = time_of(compute, &Kernel::candidate);
  run_ = {like.is_traced() ? before : 0, after < (1 - kPolicy.assumed_traced) * before};
}

Surroundings Families::surroundings_of(const Kernel& kernel) const {
  return {run_.compute_ns, run_.run_is_faster, families_[kernel.family].size() > 1};
}

double Families::time_of(const Members& members, SideOfKernel side) const {
  const auto time = [](const Kernel& kernel, const Measurement& it) {
    return kernel.lacks_a_time() ? 0 : *total_time_of(it);
  };
  return median_of(sums_of(members, side, time));
}

/// A suite of benchmarks may grow. An application that launches more is slower.
std::vector<Total> Families::totals() const {
  if (std::ranges::none_of(context_->metrics, &Metric::is_duration)) return {};
  const bool is_trace = kernels_.front()->is_traced();
  const GroupBy by = context_->settings.by;
  const std::string noun = by == GroupBy::Kernel     ? "kernels"
                           : by == GroupBy::Operator ? "operators"
                                                     : "modules";
  std::vector<Total> totals;
  Members replaced;
  for (const Members& family : families_) {
    if (!any(family, is_on_both_sides)) {
      replaced.insert(replaced.end(), family.begin(), family.end());
    } else if (family.size() > 1 && !family.front()->name().benchmark) {
      double gained = 0;
      for (const Kernel* it : only(family, &Kernel::is_paired))
        gained += it->row.candidate->launches - it->row.baseline->launches;
      // Launches that left one variant count where they went.
      const KernelName& name = family.front()->name();
      totals.push_back(total_of(
          TotalKind::Variants,
          name.part_kind == "module" ? "all of " + name.stable_name : "all variants of " + name.function,
          family, is_trace || gained < 0 ? family : only(family, is_on_both_sides)));
    }
  }
  const Members removed = only(replaced, [](const Kernel& it) { return it.candidate == nullptr; });
  if (removed.size() < replaced.size() && (is_trace || time_of(removed, &Kernel::baseline) > 0)) {
    // One algorithm of an exchange waits as much at random as another.
    const bool waits = any(removed, is_communication);
    totals.push_back(total_of(TotalKind::Replaced, (removed.empty() ? "added " : "removed and added ") + noun,
                              replaced, waits ? only(replaced, std::not_fn(is_communication)) : replaced));
  }
  totals.push_back(total_of(
      TotalKind::Run, kernels_.front()->name().benchmark ? "all benchmarks" : "all " + noun, kernels_,
      only(kernels_,
           [&](const Kernel& it) { return (is_trace || is_on_both_sides(it)) && !is_communication(it); })));
  return totals;
}

Total Families::total_of(TotalKind kind, std::string label, const Members& members, Members counted) const {
  const Settings& settings = context_->settings;
  // A kernel that is judged by other floors, or by its cycles, has answered for its time.
  const auto answers_elsewhere = [&](const Kernel* kernel) {
    const auto has_other_clock = [](const Question& it) {
      return it.evidence.clock && std::abs(it.evidence.clock->change()) >= kPolicy.floor;
    };
    return is_muted(settings, kernel->name()) ||
           (kernel->is_paired() &&
            (kernel->lacks_a_time() || own_floors(settings, kDuration, kernel->name()) ||
             std::ranges::any_of(kernel->questions, has_other_clock)));
  };
  std::erase_if(counted, answers_elsewhere);
  Total total{.members = members,
              .counted = counted,
              .row = {.kind = kind,
                      .label = std::move(label),
                      .device = kernels_.front()->gpu->description(),
                      .baseline_ns = time_of(members, &Kernel::baseline),
                      .candidate_ns = time_of(members, &Kernel::candidate)}};
  if (total.row.baseline_ns > 0 && total.row.candidate_ns > 0)
    total.row.change = relative_change(total.row.baseline_ns, total.row.candidate_ns);
  const auto is_timed_in_candidate = [](const Kernel& it) { return it.candidate_ns() > 0; };
  if (!any(counted, is_timed_in_candidate)) return total;

  const auto gate = static_cast<std::size_t>(std::ranges::find_if(context_->metrics, &Metric::is_duration) -
                                             context_->metrics.begin());
  const Members paired = only(counted, &Kernel::is_paired);
  const bool has_unpaired = paired.size() < counted.size();
  const bool has_new_count = any(paired, &Kernel::has_new_count);
  const auto is_one_launch = [](const Kernel* it) { return check_one_launch(*it, kPolicy.floor); };
  total.question = {
      .gate = gate,
      .is_total = true,
      .must_matter_to_run = run_.compute_ns > 0,
      .samples = samples_of(counted, kind, gate),
      .evidence = {.is_one_launch = !has_unpaired && std::ranges::all_of(paired, is_one_launch),
                   .is_count = context_->counts_are_comparable && !has_unpaired && has_new_count,
                   .is_waiting = kind == TotalKind::Variants && is_communication(*counted.front()) &&
                                 !any(paired, std::not_fn(check_waiting)),
                   .is_taken_over = run_.run_is_faster && (kind == TotalKind::Replaced || has_new_count),
                   .is_incomparable = has_unpaired && (!context_->counts_are_comparable ||
                                                       any(counted, &Kernel::lacks_a_time))}};
  return total;
}

Samples Families::samples_of(const Members& counted, TotalKind kind, std::size_t gate) const {
  double launches = 0;
  double rounding = 0;
  for (const Kernel* kernel : counted) {
    if (kernel->row.baseline)
      launches += kernel->row.baseline->launches /
                  static_cast<double>(kernel->is_paired() ? 1 : context_->baseline.runs.size());
    for (const Track* side : {kernel->baseline, kernel->candidate}) {
      if (side != nullptr)
        rounding += side->back().measurement.duration_rounding_ns *
                    static_cast<double>(side->back().measurement.launches);
    }
  }
  launches = std::max(launches, 1.0);
  Samples samples = samples_for(*context_, gate, *counted.front(),
                                {launches, launches, run_.compute_ns, kind != TotalKind::Variants});
  const auto time = [&](const Kernel& kernel, const Measurement& it) {
    const bool keeps_count = context_->counts_are_comparable || !kernel.is_paired();
    return keeps_count ? *total_time_of(it) : *mean_of(it) * kernel.row.baseline->launches;
  };
  samples.baseline = sums_of(counted, &Kernel::baseline, time);
  samples.candidate = sums_of(counted, &Kernel::candidate, time);
  samples.earlier = earlier_sums(counted, median_of(samples.baseline));
  samples.rounding = rounding;
  samples.is_sum = true;
  samples.code_changed = kind == TotalKind::Replaced ||
                         any(counted, [](const Kernel& it) { return it.row.code_changed == true; });

  // A sum begins a new level wherever one of its terms does.
  std::map<std::size_t, Observation> marks;
  for (const Kernel* kernel : counted) {
    for (const Question& question : kernel->questions | std::views::take(1)) {
      for (const auto* runs : {&question.samples.earlier, &question.samples.baseline}) {
        for (const Observation& it : *runs) marks[it.run].is_new_build |= it.is_new_build || it.is_accepted;
      }
    }
    if (kernel->is_paired() || kernel->baseline == nullptr) continue;
    for (const Observation& it : observations_of(kernel->earlier, mean_of))
      marks[it.run].is_new_build |= it.is_new_build;
  }
  for (auto* runs : {&samples.earlier, &samples.baseline}) {
    for (Observation& it : *runs) it.is_new_build = marks[it.run].is_new_build;
  }
  for (const Kernel* kernel : counted) mark_named_levels(*context_, kernel->name(), samples);
  return samples;
}

/// Shapes may differ from run to run, so whole families stand in for the members, scaled to their time. Only
/// a run that has all of those families is of the same program.
std::vector<Observation> Families::earlier_sums(const Members& counted, double baseline_ns) const {
  std::set<Key> names;
  for (const Kernel* kernel : counted) {
    if (kernel->baseline != nullptr) names.insert(family_of(identity_of(*kernel->baseline)));
  }
  const Members whole = only(kernels_, [&](const Kernel& it) {
    return it.baseline != nullptr && names.contains(family_of(identity_of(*it.baseline)));
  });
  const auto time = [](const Kernel& /*kernel*/, const Measurement& it) { return *total_time_of(it); };
  const double whole_ns = median_of(sums_of(whole, &Kernel::baseline, time));
  std::map<std::size_t, std::pair<double, std::size_t>> runs;
  for (const Key name : names) {
    const auto found = earlier_ns_.find(name);
    if (found == earlier_ns_.end()) return {};
    for (const auto& [run, ns] : found->second) runs[run] = {runs[run].first + ns, runs[run].second + 1};
  }
  std::vector<Observation> sums;
  for (const auto& [run, sum] : runs) {
    if (sum.second == names.size() && whole_ns > 0) sums.push_back({sum.first * baseline_ns / whole_ns, run});
  }
  return sums;
}

}  // namespace profdb::analysis
