#include "analysis/compare/exemptions.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/noise/policy.h"
#include "analysis/sides/branch.h"
#include "base/digest.h"

namespace profdb::analysis {
namespace {

bool is_open(const Acceptance& acceptance) { return acceptance.commit.empty() && acceptance.run.empty(); }

bool is_of(const Acceptance& acceptance, const RunInfo& run) {
  const bool same_commit = run.commit.starts_with(acceptance.commit) ||
                           (!run.commit.empty() && acceptance.commit.starts_with(run.commit));
  return same_commit && (acceptance.run.empty() || acceptance.run == run.name);
}

const RunInfo& run_of(const Context& context, const Observation& point) {
  return point.run < kFirstBaselineRun ? context.earlier[point.run].info
                                       : context.baseline.runs[point.run - kFirstBaselineRun];
}

/// The earlier runs, then the baseline's.
template <class SomeSamples>
auto points_of(SomeSamples& samples) {
  std::vector<decltype(&samples.baseline.front())> points;
  for (auto* runs : {&samples.earlier, &samples.baseline}) {
    for (auto& point : *runs) points.push_back(&point);
  }
  return points;
}

/// The places in points_of() from which the next few runs are all worse than the last few, by an amount that
/// the entry would have had to excuse.
std::vector<std::size_t> rises_within(const Acceptance& acceptance, const Samples& samples) {
  std::vector<double> values;
  for (const Observation* point : points_of(samples))
    values.push_back(samples.better == Better::Lower ? point->value : -point->value);
  std::vector<std::size_t> rises;
  for (std::size_t i = 1; i < values.size() && i <= samples.earlier.size(); ++i) {
    const auto before = std::span(values).first(i).last(std::min(i, kPolicy.confirming_runs));
    const auto after = std::span(values).subspan(i, std::min(values.size() - i, kPolicy.confirming_runs));
    const double from = std::ranges::max(before);
    const double rise = std::ranges::min(after) - from;
    if (rise > samples.floor.at(from) && rise <= *acceptance.up_to * std::abs(from)) rises.push_back(i);
  }
  return rises;
}

/// A gate notes which entries excused its build. Of runs that no gate made, only their times can tell.
std::string run_that_spent(const Context& context, const Acceptance& acceptance, const Samples& samples) {
  if (!is_open(acceptance)) return "";
  if (std::ranges::count(context.settings.spent, id_of(acceptance)) > 0) return "the merge base";
  if (!context.settings.uses_history) return "";
  if (const auto run = last_run_excused_by(context.db, id_of(acceptance), context.baseline.runs.back()))
    return "run " + run->name;
  const auto points = points_of(samples);
  for (const std::size_t rise : rises_within(acceptance, samples)) {
    const RunInfo& run = run_of(context, *points[rise]);
    if (gate_outcome_of(context.db, run.id).empty()) return "run " + run.name;
  }
  return "";
}

}  // namespace

bool is_muted(const Settings& settings, const KernelName& name) {
  return std::ranges::any_of(settings.muted, [&](const std::string& pattern) { return name.fits(pattern); });
}

std::string id_of(const Acceptance& acceptance) {
  constexpr std::size_t kDigits = 12;
  const auto& [pattern, metric, commit, run, up_to, reason] = acceptance;
  return digest_of(
             fmt::format("{}\n{}\n{}\n{}\n{}\n{}", pattern, metric, commit, run, up_to.value_or(0), reason))
      .hex()
      .substr(0, kDigits);
}

Excuse find_excuse(const Context& context, const KernelName& name, std::string_view metric, double loss,
                   const Samples& samples) {
  Excuse found;
  for (const Acceptance& it : context.settings.accepted) {
    const bool fits =
        name.fits(it.pattern) && (it.metric.empty() || usual_name(it.metric) == metric) &&
        std::ranges::all_of(context.candidate.runs, [&](const RunInfo& run) { return is_of(it, run); });
    if (!fits || (it.up_to && loss > *it.up_to)) continue;
    found = {&it, run_that_spent(context, it, samples)};
    if (found.holds()) break;
  }
  return found;
}

void mark_named_levels(const Context& context, const KernelName& name, Samples& samples) {
  for (const Acceptance& acceptance : context.settings.accepted) {
    if (is_open(acceptance) || !name.fits(acceptance.pattern)) continue;
    const auto points = points_of(samples);
    const auto first = std::ranges::find_if(
        points, [&](const Observation* it) { return is_of(acceptance, run_of(context, *it)); });
    if (first != points.end()) (*first)->is_accepted = true;
  }
}

void mark_accepted_levels(const Context& context, const KernelName& name, Samples& samples) {
  mark_named_levels(context, name, samples);
  for (const Acceptance& acceptance : context.settings.accepted) {
    if (!is_open(acceptance) || !name.fits(acceptance.pattern)) continue;
    const auto points = points_of(samples);
    for (const std::size_t rise : rises_within(acceptance, samples)) points[rise]->is_accepted = true;
  }
}

}  // namespace profdb::analysis
