// Which operators, shapes and modules have the change of a traced run's time.

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/compare/checks.h"
#include "analysis/compare/stages.h"
#include "analysis/operators/operator_sites.h"
#include "base/ranges.h"
#include "db/kernels/pairing.h"

namespace profdb::analysis {
namespace {

/// Where the sides recorded different numbers of steps, the candidate's time is for as many calls as the
/// baseline's.
double candidate_weight(const Context& context, const Kernel& it) {
  return context.counts_are_comparable || !it.is_paired()
             ? 1
             : it.row.baseline->launches / it.row.candidate->launches;
}

/// `sign` is 1 to look for added time, and -1 for saved time.
void tally_change(const Context& context, const Kernel& it, double sign, OperatorSites& sites,
                  gpu::SiteTally& tally) {
  if (it.baseline != nullptr)
    sites.add_to(tally, each_of(context.baseline.runs, &RunInfo::id), identity_of(*it.baseline), -sign);
  if (it.candidate != nullptr) {
    sites.add_to(tally, each_of(context.candidate.runs, &RunInfo::id), identity_of(*it.candidate),
                 sign * candidate_weight(context, it));
  }
}

bool has_same_factors(const Kernel& it) {
  const std::string factors = kernels::factors_of(identity_of(*it.baseline));
  return !factors.empty() && factors == kernels::factors_of(identity_of(*it.candidate));
}

/// The inputs of one side's calls.
struct Inputs {
  double calls = 0;
  std::vector<double> size_sums;  ///< Of each size of each tensor, over those calls.

  void add(const Track& track, double more_calls) {
    const std::vector<double> sizes = gpu::all_sizes_in(identity_of(track).shape.inputs);
    size_sums.resize(calls == 0 ? sizes.size() : std::min(sizes.size(), size_sums.size()));
    for (std::size_t i = 0; i < size_sums.size(); ++i) size_sums[i] += more_calls * sizes[i];
    calls += more_calls;
  }

  /// In the sizes that both have: one side may lack shapes, or an `out=` tensor.
  bool differs_from(const Inputs& other, double tolerance) const {
    for (std::size_t i = 0; i < std::min(size_sums.size(), other.size_sums.size()); ++i) {
      const double mean = size_sums[i] / calls;
      if (std::abs(other.size_sums[i] / other.calls - mean) > tolerance * mean) return true;
    }
    return false;
  }
};

/// An operator with a partner, or all of one name that have none.
struct ChangedOperator {
  std::vector<const Kernel*> members;
  OperatorChange change;
  Inputs before;
  Inputs after;

  void add(const Context& context, const Kernel& it) {
    members.push_back(&it);
    change.name = it.name().function;
    if (it.baseline != nullptr) {
      change.baseline_shapes = change.baseline_ns > 0 ? "" : identity_of(*it.baseline).shape.inputs;
      before.add(*it.baseline, it.row.baseline->launches);
    }
    if (it.candidate != nullptr) {
      change.shapes = change.candidate_ns > 0 ? "" : identity_of(*it.candidate).shape.inputs;
      after.add(*it.candidate, it.row.candidate->launches);
    }
    change.baseline_ns += it.baseline_ns();
    change.candidate_ns += it.candidate_ns() * candidate_weight(context, it);
    change.kernels_changed = it.row.code_changed == true;
    // Sizes that vary from call to call have changed only if their mean has.
    constexpr double kArithmetic = 1e-9;
    change.shapes_changed =
        !(it.is_paired() && has_same_factors(it)) &&
        before.differs_from(after, members.size() > 2 ? kPolicy.assumed_traced : kArithmetic);
  }

  double growth() const { return change.candidate_ns - change.baseline_ns; }
};

std::vector<ChangedOperator> changed_operators(const Context& context, std::span<const Kernel> operators) {
  std::map<std::pair<const Kernel*, Key>, std::size_t> places;
  std::vector<ChangedOperator> all;
  for (const Kernel& it : operators) {
    if (it.name().part_kind != "operator" || is_communication(it) ||
        !(it.is_paired() || context.counts_are_comparable))
      continue;
    const auto [place, is_new] =
        places.try_emplace({it.is_paired() ? &it : nullptr, it.name().stable}, all.size());
    (is_new ? all.emplace_back() : all[place->second]).add(context, it);
  }
  return all;
}

}  // namespace

void locate_changes(const Context& context, std::span<Kernel> operators) {
  OperatorSites sites(context.db);
  for (Kernel& it : operators) {
    const bool is_slower = it.row.verdict == Verdict::Regressed;
    if (it.name().part_kind != "operator" || !it.is_paired() ||
        (!is_slower && it.row.verdict != Verdict::Improved))
      continue;
    gpu::SiteTally tally;
    tally_change(context, it, is_slower ? 1 : -1, sites, tally);
    if (const std::string place = gpu::place_text(tally.leader()); !place.empty())
      it.row.reasons.push_back("most of the change is" + place);
  }
}

void explain_by_operators(const Context& context, std::span<const Kernel> operators, Comparison& result) {
  constexpr std::size_t kMostListed = 5;
  constexpr double kLeastOfLargest = 0.1;
  if (result.verdict != Verdict::Regressed && result.verdict != Verdict::Improved) return;
  const double sign = result.verdict == Verdict::Regressed ? 1 : -1;
  std::vector<ChangedOperator> all = changed_operators(context, operators);
  const auto amount = [&](const ChangedOperator& it) { return sign * it.growth(); };
  std::ranges::stable_sort(all, std::greater(), amount);
  const double largest = all.empty() ? 0 : amount(all.front());
  if (largest <= kPolicy.floor_of_run / 10 * result.gpu_time.baseline_ns) return;

  OperatorSites sites(context.db);
  gpu::SiteTally whole;
  double reshaped = 0;
  for (ChangedOperator& it : all) {
    for (const Kernel* member : it.members) tally_change(context, *member, sign, sites, whole);
    reshaped += it.change.shapes_changed ? amount(it) : 0;
    if (result.operators.size() == kMostListed || amount(it) < kLeastOfLargest * largest) continue;
    gpu::SiteTally own;
    for (const Kernel* member : it.members) tally_change(context, *member, sign, sites, own);
    const gpu::CallSite site = own.leader();
    it.change.module = site.module;
    it.change.source = site.source();
    if (const Kernel& first = *it.members.front(); first.is_paired()) {
      it.change.baseline_precision =
          sites.precision_of(context.baseline.runs.back().id, identity_of(*first.baseline));
      it.change.precision =
          sites.precision_of(context.candidate.runs.back().id, identity_of(*first.candidate));
    }
    result.operators.push_back(it.change);
  }
  // Where as much was saved elsewhere, there is no whole to have most of.
  const double net = sum_of(all, amount);
  if (net < largest / 2) return;
  const std::string time = sign > 0 ? "most of the added GPU time is" : "most of the saved GPU time is";
  if (const std::string place = gpu::place_text(whole.leader()); !place.empty())
    result.notes.push_back(time + place);
  if (2 * reshaped > net)
    result.notes.push_back(time + " in operators whose shapes changed, so the sides did other work");
}

}  // namespace profdb::analysis
