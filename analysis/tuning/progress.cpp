#include "analysis/tuning/progress.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/diff/same_job.h"
#include "analysis/launch/launch.h"
#include "base/statistics.h"
#include "base/text.h"
#include "base/units.h"
#include "db/store/runs.h"
#include "profdb/diff.h"

namespace profdb::analysis {
namespace {

JobMatch match_steps(db::ObjectStore& store, const TunedKernel& before, const TunedKernel& after) {
  return match_jobs(store.db(), ProfilePair(store, before.longest, after.longest));
}

struct LinkedStep {
  const TunedKernel* kernel = nullptr;
  JobMatch to_next;
  double factor = 1;  ///< By which the time has changed since.
  bool is_of_all_launches = false;

  /// Only the program's name links it to the next step.
  bool is_guess() const { return kernel->is_named_otherwise && !to_next.has_same_arithmetic; }
};

/// The newest first, and none before a guess.
std::vector<LinkedStep> link_steps(db::ObjectStore& store, const TunedKernel& now,
                                   const std::vector<TunedKernel>& earlier) {
  std::vector<LinkedStep> steps;
  LinkedStep next{&now};
  for (const TunedKernel& kernel : earlier) {
    const JobMatch match = match_steps(store, kernel, *next.kernel);
    const auto time = match.is_shared_out ? &TunedKernel::total_ns : &TunedKernel::duration_ns;
    next = steps.emplace_back(LinkedStep{&kernel, match, next.factor * (next.kernel->*time / kernel.*time),
                                         next.is_of_all_launches || match.is_shared_out});
    if (next.is_guess()) break;
  }
  return steps;
}

/// Only the same code shows a change of problem, so the steps between two such changes stand or fall
/// together.
std::vector<const LinkedStep*> of_same_problem(db::ObjectStore& store, const TunedKernel& now,
                                               const std::vector<LinkedStep>& steps) {
  std::vector<const LinkedStep*> fair;
  for (auto first = steps.begin(); first != steps.end();) {
    const auto end = std::find_if(std::next(first), steps.end(),
                                  [](const LinkedStep& it) { return it.to_next.is_other_problem; });
    const bool follows_fair = first == steps.begin() || (!fair.empty() && fair.back() == &*std::prev(first));
    const auto differs = [&](const LinkedStep& it) {
      return !it.is_of_all_launches && match_steps(store, *it.kernel, now).is_other_problem;
    };
    const auto is_like_now = [&](const LinkedStep& it) {
      return match_steps(store, *it.kernel, now).has_same_work;
    };
    const bool was_undone = end != steps.end() && is_like_now(*end) && !is_like_now(*std::prev(end));
    const bool is_fair = !(follows_fair && first->to_next.is_other_problem) && !was_undone &&
                         std::none_of(first, end, differs);
    for (; first != end; ++first) {
      if (is_fair && !first->is_guess()) fair.push_back(&*first);
    }
  }
  return fair;
}

EarlierStep earlier_step(db::Connection& db, const LinkedStep& step, const TunedKernel& now) {
  return {describe_launch(db, step.kernel->longest, now.longest),
          step.is_of_all_launches ? step.kernel->total_ns : step.kernel->duration_ns, step.factor - 1,
          step.is_of_all_launches};
}

void add_why(const Database& database, const LinkedStep& step, const TunedKernel& now, Tuning& tuning) {
  constexpr std::size_t kMostReasons = 3;
  if (step.is_of_all_launches) {
    tuning.why = {fmt::format("launches that share the work: {} → {}", step.kernel->launches, now.launches)};
    return;
  }
  const Explanation explanation =
      diff(database, std::to_string(raw(step.kernel->longest)), std::to_string(raw(now.longest))).explanation;
  std::ranges::copy(explanation.caveats, std::back_inserter(tuning.warnings));
  for (const MovedMetric& metric : explanation.metrics) {
    if (!metric.opposes && tuning.why.size() < kMostReasons) tuning.why.push_back(metric.text);
  }
  if (step.kernel->launches != now.launches && std::ranges::any_of(explanation.work, &WorkDone::differs)) {
    tuning.warnings.push_back(fmt::format(
        "its launches went from {} to {}, and their time from {} to {} in all", step.kernel->launches,
        now.launches, readable(step.kernel->total_ns, "ns"), readable(now.total_ns, "ns")));
  }
}

/// Work that moves to another kernel or comes from one, as when they are fused, is no gain or loss. Empty
/// unless the total tells another story than the kernel's own `change`.
std::string warning_about_total(db::Connection& db, const TunedKernel& now, RunId earlier, double change) {
  const auto own_launches = [&](RunId run) {
    std::pair<std::size_t, double> sum;
    for (const TunedKernel& it : kernels_by_time(db, run)) {
      if (can_be_edited(it) && it.program == now.program) sum = {sum.first + 1, sum.second + it.total_ns};
    }
    return sum;
  };
  const auto [count_before, before] = own_launches(earlier);
  const auto [count, after] = own_launches(now.run);
  if (count == count_before || count == 0 || count_before == 0) return {};
  if (std::abs(change) < kSameTime || (change < 0) == (after < before)) return {};
  return fmt::format("{} had {} in place of {}; in all, their time went from {} to {} ({})",
                     db::run_name(db, earlier), count_of(count_before, "kernel"), count,
                     readable(before, "ns"), readable(after, "ns"),
                     signed_percent(relative_change(before, after)));
}

}  // namespace

void add_progress(const Database& database, const TunedKernel& kernel,
                  const std::vector<TunedKernel>& earlier, Tuning& tuning) {
  db::ObjectStore& store = db::store_of(database);
  const std::vector<LinkedStep> steps = link_steps(store, kernel, earlier);
  if (steps.empty()) return;
  const LinkedStep& last = steps.front();
  tuning.previous = earlier_step(store.db(), last, kernel);
  add_why(database, last, kernel, tuning);
  if (std::string warning = warning_about_total(store.db(), kernel, last.kernel->run, last.factor - 1);
      !warning.empty())
    return tuning.warnings.push_back(std::move(warning));

  const std::vector<const LinkedStep*> fair = of_same_problem(store, kernel, steps);
  if (last.is_guess()) {
    tuning.warnings.push_back(
        fmt::format("this takes {} for a new version of {}, only because the program is the same",
                    kernel.name, last.kernel->name));
  } else if (!last.to_next.is_other_problem && (fair.empty() || fair.front() != &last)) {
    tuning.warnings.emplace_back(
        "the step before probably solved a problem of another size, as an earlier one did");
  }
  if (!fair.empty())
    tuning.best = earlier_step(store.db(), *std::ranges::max(fair, {}, &LinkedStep::factor), kernel);
}

}  // namespace profdb::analysis
