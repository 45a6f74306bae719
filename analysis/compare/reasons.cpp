#include "analysis/compare/reasons.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/noise/policy.h"
#include "base/statistics.h"
#include "base/text.h"
#include "base/units.h"

namespace profdb::analysis {
namespace {

std::string origin_of_threshold(const Question& question) {
  const Movement& it = question.estimate;
  const Samples& samples = question.samples;
  const std::string runs = it.basis == Basis::History
                               ? count_of(it.earlier_runs, "earlier run")
                               : fmt::format("{} and {} repeats", samples.baseline.size(), it.runs);
  if (it.threshold > it.floor)
    return it.earlier_runs + samples.baseline.size() + it.runs == 2 ? "from the other kernels' noise"
                                                                    : "from the noise in " + runs;
  const Floor& floor = it.is_measured ? samples.floor : samples.assumed;
  const bool is_absolute = floor.absolute > floor.relative * std::abs(it.level);
  std::string origin = fmt::format("the {} floor", is_absolute ? "absolute" : "relative");
  if (is_absolute && floor.absolute == samples.floor.absolute && question.must_matter_to_run) {
    origin = fmt::format("which would add {} to the run", readable_percent(kPolicy.floor_of_run));
  } else if (!samples.is_exact) {
    origin += it.is_measured ? ", which is above the noise in " + runs
                             : ", which is assumed while too few runs show the noise";
  }
  return origin + (samples.rounding > 0 ? ", plus the rounding of the file" : "");
}

std::string against_threshold(std::string_view what, std::string_view unit, const Question& question) {
  constexpr double kVisible = 0.005;
  const Movement& it = question.estimate;
  const double before = median_of(question.samples.baseline);
  const double after = median_of(question.samples.candidate);
  const double change = relative_change(before, after);
  std::string details = signed_percent(change);
  if (std::abs(net_change(question) - change) >= kVisible) {
    details += fmt::format("; {}{}{}", it.runs > 1 ? "at least " : "", signed_percent(net_change(question)),
                           it.earlier_runs > 0 ? " from its usual level" : "");
    if (it.runs > 1) details += fmt::format(" in {} runs", it.runs);
  }
  if (question.samples.better == Better::Higher) details += "; higher is better";
  const bool is_past =
      it.loss > it.threshold || question.decision.verdict == Verdict::Improved || it.gain > it.threshold;
  return fmt::format("{} {} → {} ({}) is {} the threshold of {}, {}", what, readable(before, unit),
                     readable(after, unit), details, is_past ? "past" : "within",
                     it.level != 0 ? readable_percent(it.share(it.threshold)) : readable(it.threshold, unit),
                     origin_of_threshold(question));
}

std::string about_clock(const Evidence::Clock& clock) {
  return fmt::format("the clock went from {} to {}, and cycles moved {}", readable(clock.before * 1e9, "hz"),
                     readable(clock.after * 1e9, "hz"), signed_percent(clock.cycles()));
}

std::string about_cause(const Question& question) {
  switch (question.decision.cause) {
    case Why::Clock:
      return "a clock change, not a change of the kernel: " + about_clock(*question.evidence.clock);
    case Why::FasterClock:
      return "a faster clock may hide a slowdown: " + about_clock(*question.evidence.clock);
    case Why::Waiting:
      return "it mostly waits for other GPUs, and too few runs show how much that varies";
    case Why::TakenOver:
      return "the run is faster, so the new launches may have taken work over from others";
    case Why::Absorbed:
      return "it may have the work of a module inside it that is gone, so only the total is judged";
    case Why::Usual:
      return "earlier runs were often as slow";
    case Why::Disagreement:
      return "most runs were much slower, but not all";
    case Why::OneLaunch:
      return "one launch accounts for the change of the total time, and may be a warm-up";
    case Why::Count:
      return "too few runs show whether the launch count is steady";
    case Why::Incomparable:
      return "the two sides did not record or time the same launches";
    case Why::Direction:
      return "it moved, and its unit does not tell which way is better; say that with `better` in a "
             "[[kernel]] of "
             "the settings";
    case Why::Threshold:
      break;
  }
  return "";
}

std::vector<std::string> reasons_of(std::string_view what, std::string_view unit, const Question& question) {
  const Decision& decision = question.decision;
  std::vector<std::string> reasons = {against_threshold(what, unit, question)};
  if (decision.cause != Why::Threshold)
    reasons.insert(decision.is_large ? reasons.end() : reasons.begin(), about_cause(question));
  if (decision.is_large) {
    reasons.push_back(
        fmt::format("a slowdown of more than {:.0f}% does not pass, even unproven", 100 * kPolicy.large));
  }
  const auto& clock = question.evidence.clock;
  if (clock && decision.cause == Why::Threshold && std::abs(clock->change()) >= kPolicy.floor)
    reasons.push_back(about_clock(*clock));
  return reasons;
}

std::string names_of(Members kernels) {
  std::ranges::stable_sort(kernels, std::greater(),
                           [](const Kernel* it) { return it->baseline_ns() + it->candidate_ns(); });
  const std::string& first = kernels.front()->name().function;
  return kernels.size() == 1 ? first : fmt::format("{} and {}", first, count_of(kernels.size() - 1, "other"));
}

}  // namespace

double net_change(const Question& question) {
  const Movement& it = question.estimate;
  const double middle = relative_change(it.level, median_of(question.samples.candidate));
  if (it.loss <= it.ordinary && it.gain <= it.ordinary && std::abs(middle) <= it.share(it.threshold))
    return middle;
  return it.share(it.loss - it.gain) * (question.samples.better == Better::Lower ? 1 : -1);
}

std::vector<std::string> reasons_for(const MetricResult& result, const Kernel& kernel,
                                     const Question* question) {
  if (question != nullptr) {
    const std::string& statistic = question->statistic;
    const bool is_plain =
        statistic == "median" || kernel.row.baseline->launches + kernel.row.candidate->launches == 2;
    return reasons_of(is_plain ? result.metric : fmt::format("{}, as the {},", result.metric, statistic),
                      result.unit, *question);
  }
  if (!kernel.is_paired()) {
    if (result.baseline || result.candidate) return {};
    return {"unmeasured: it has no " + result.metric};
  }
  const std::string_view lack = result.baseline    ? "the candidate has no"
                                : result.candidate ? "the baseline has no"
                                                   : "neither side has a";
  return {fmt::format("unmeasured: {} {}", lack, result.metric)};
}

std::vector<std::string> reasons_for(const Total& total) {
  std::vector<std::string> reasons =
      total.question
          ? reasons_of(
                total.counted.size() == total.members.size() ? "the time" : "the time that can be compared,",
                "ns", *total.question)
          : std::vector<std::string>{"none of its time can be compared, so each kernel's own verdict stands"};
  if (total.row.kind == TotalKind::Replaced) {
    Members removed;
    Members added;
    for (Kernel* kernel : total.members) (kernel->candidate == nullptr ? removed : added).push_back(kernel);
    reasons.push_back(removed.empty()
                          ? names_of(added) + " came"
                          : fmt::format("{} left, and {} came", names_of(removed), names_of(added)));
  }
  const auto ambiguous = std::ranges::find_if(total.members, &Kernel::is_ambiguous);
  if (total.row.kind == TotalKind::Variants && ambiguous != total.members.end())
    reasons.push_back((*ambiguous)->row.reasons.front());
  return reasons;
}

void add_circumstances(Kernel& kernel) {
  KernelComparison& row = kernel.row;
  if (!kernel.facts.empty()) {
    row.is_remarkable |= row.verdict != Verdict::Unchanged;
    return;
  }
  const Presence& before = *row.baseline;
  const Presence& after = *row.candidate;
  std::vector<std::string>& reasons = row.reasons;
  row.is_remarkable =
      row.verdict != Verdict::Unchanged || std::ranges::any_of(kernel.questions, [](const Question& it) {
        return it.decision.cause != Why::Threshold && it.decision.cause != Why::Usual;
      });
  const bool is_kernel = kernel.name().part_kind.empty();
  if (row.code_changed == true)
    reasons.emplace_back(is_kernel ? "the machine code changed" : "it runs other kernels");
  if (is_kernel && row.code_changed == false && row.verdict != Verdict::Unchanged)
    reasons.emplace_back(
        "the machine code is identical, so any cause is in the launch, its inputs or the machine");
  if (kernel.has_new_shape())
    reasons.push_back(fmt::format("the {} changed: {} → {}",
                                  is_kernel ? "launch shape" : "shapes of its inputs", before.shape,
                                  after.shape));
  if (kernel.has_new_count() && !kernel.name().benchmark) {
    reasons.push_back(fmt::format("the {} changed: {} → {}, with a total time of {} → {}",
                                  kernel.name().is_event() || !is_kernel ? "count" : "launch count",
                                  readable(before.launches), readable(after.launches),
                                  readable(before.total_ns.value_or(NAN), "ns"),
                                  readable(after.total_ns.value_or(NAN), "ns")));
  }
  const Measurement& newest = kernel.newest();
  if (newest.overlap_ns > kPolicy.floor * newest.durations.total())
    reasons.emplace_back(
        "it overlaps the kernel before it on its stream, so only its time after that one's end counts");
  if (!newest.durations.empty() && newest.durations.count() < newest.launches) {
    reasons.push_back(fmt::format("{} of {} unmeasured in the candidate",
                                  newest.launches - newest.durations.count(),
                                  count_of(newest.launches, "launch", "launches")));
  }
  const std::string& old_name = identity_of(*kernel.baseline).name->function;
  if (old_name != kernel.name().function) reasons.push_back("in the baseline it is called " + old_name);
}

std::string reason_for(const Excuse& excuse) {
  const std::string& why = excuse.acceptance->reason;
  if (excuse.holds()) return "accepted in the settings" + (why.empty() ? "" : ": " + why);
  return fmt::format(
      "the [[accept]] for '{}' is spent, as the baseline has a slowdown of its size from {}; to accept this "
      "one too, name its commit or run there",
      excuse.acceptance->pattern, excuse.spent_by);
}

std::string reason_to_blame(const TotalComparison& total) {
  return fmt::format("it adds to the time of {}, which {}", total.label,
                     total.verdict == Verdict::Regressed ? "regressed" : "may have regressed");
}

std::optional<std::string> note_on_few_runs(std::span<Question* const> questions) {
  const Movement* weakest = nullptr;
  for (const Question* it : questions) {
    if (it->decision.verdict == Verdict::Unchanged || it->estimate.loss == 0 || it->estimate.has_enough_runs)
      continue;
    if (weakest == nullptr || it->estimate.chance < weakest->chance) weakest = &it->estimate;
  }
  if (weakest == nullptr) return std::nullopt;
  if (weakest->basis == Basis::Floors)
    return "too few runs to know the false alarm rate, so the floors apply";
  return fmt::format(
      "too few runs to keep to the false alarm rate: a change near its threshold can be noise in up to 1 of "
      "{:.0f} builds",
      1 / weakest->chance);
}

}  // namespace profdb::analysis
