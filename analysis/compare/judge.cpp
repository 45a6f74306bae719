// From paired kernels to verdicts.

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <set>
#include <tuple>

#include "analysis/compare/exemptions.h"
#include "analysis/compare/reasons.h"
#include "analysis/compare/stages.h"
#include "analysis/compare/totals.h"
#include "analysis/noise/policy.h"
#include "base/ranges.h"
#include "base/statistics.h"

namespace profdb::analysis {
namespace {

/// Of several verdicts, the one that comes first speaks for all.
int rank_of(Verdict verdict) {
  return verdict == Verdict::Regressed      ? 0
         : verdict == Verdict::Inconclusive ? 1
         : verdict == Verdict::Improved     ? 2
                                            : 3;
}

auto rank_of(const Decision& it) {
  return std::tuple(rank_of(it.verdict), !it.is_large, it.cause == Why::Threshold);
}

bool stops_build(const Decision& it) { return it.fails() || it.is_large; }

void answer(const Context& context, const std::vector<Question*>& questions) {
  const Settings& settings = context.settings;
  const bool is_early_look = context.candidate.runs.size() < settings.max_runs;
  // Looks before the confirming runs end no gate, and so spend nothing.
  const double early_looks =
      std::max(static_cast<double>(settings.max_runs) - static_cast<double>(kPolicy.confirming_runs), 2.0);
  const double share =
      is_early_look ? kPolicy.share_of_early_looks / early_looks : kPolicy.share_of_last_look;

  const auto samples = each_of(questions, [](const Question* it) { return &it->samples; });
  const std::vector<Movement> estimates = estimate_movements(samples, share * settings.false_alarm_rate);
  for (std::size_t i = 0; i < questions.size(); ++i) {
    Question& it = *questions[i];
    it.estimate = estimates[i];
    it.decision = decide(it.estimate, it.evidence, it.samples.assumed.relative, settings.max_runs > 0);
  }
}

std::optional<double> median_launch(const Track* track, std::size_t gate) {
  return track == nullptr ? std::nullopt
                          : median_of(*track, [&](const Measurement& it) { return it.values[gate]; });
}

/// The median launch, unless another statistic of a launch decided and tells another story.
MetricResult result_of(const Metric& metric, const Kernel& kernel, std::size_t gate,
                       const Question* question) {
  MetricResult result{metric.name, metric.unit, metric.better, median_launch(kernel.baseline, gate),
                      median_launch(kernel.candidate, gate)};
  if (!kernel.is_paired()) result.verdict = kernel.row.verdict;
  if (question == nullptr) return result;
  const Movement& estimate = question->estimate;
  result.change = relative_change(*result.baseline, *result.candidate);
  result.verdict = question->decision.verdict;
  result.basis = estimate.basis;
  const double before = median_of(question->samples.baseline);
  const double after = median_of(question->samples.candidate);
  if (result.verdict != Verdict::Unchanged && !question->is_total &&
      std::abs(relative_change(before, after) - *result.change) > kPolicy.floor) {
    result.baseline = before;
    result.candidate = after;
    result.change = relative_change(before, after);
    result.statistic = question->statistic;
  }
  if (estimate.level == 0) return result;
  constexpr double kVisible = 0.0005;
  result.threshold = estimate.share(estimate.threshold);
  if (std::abs(net_change(*question) - *result.change) >= kVisible) result.net_change = net_change(*question);
  return result;
}

class Judge {
 public:
  Judge(const Context& context, Judgement& result) : context_(context), result_(result) {}

  void conclude(Kernel& kernel) {
    KernelComparison& row = kernel.row;
    add_results(kernel);
    row.verdict = row.metrics.front().verdict;
    if (kernel.is_paired() || !kernel.facts.empty()) add_circumstances(kernel);

    if (is_muted(context_.settings, kernel.name())) {
      row.excuse = "muted";
      row.reasons.emplace_back("muted in the settings");
      return;
    }
    bool is_certain = false;
    bool is_excused = false;
    for (const Question& it : kernel.questions) {
      if (stops_build(it.decision) && excuse(kernel, it)) {
        is_excused = true;
        continue;
      }
      charge(row, it.decision);
      is_certain |= it.decision.verdict == Verdict::Regressed && !it.decision.in_doubt;
    }
    for (const Fact& it : kernel.facts) {
      if (it.result.verdict != Verdict::Regressed) continue;
      // What appears from nothing, or is gone, counts as a change of 100%.
      const double change = std::abs(it.result.change.value_or(1));
      const bool holds = excuse(kernel, it.result.metric, std::isinf(change) ? 1 : change, {});
      is_excused |= holds;
      row.fails_gate |= !holds;
    }
    row.in_doubt &= !is_certain;
    if (!is_excused || row.fails_gate || row.is_unsettled) return;
    row.excuse = "accepted";
    row.in_doubt = false;
  }

  void conclude(Total& total) {
    TotalComparison& row = total.row;
    row.verdict = total.question ? total.question->decision.verdict : Verdict::Unchanged;
    row.reasons = reasons_for(total);
    row.is_remarkable = row.kind != TotalKind::Run && row.verdict != Verdict::Unchanged &&
                        !std::ranges::all_of(total.members, &Kernel::is_paired);
    if (!total.question) return;
    const Question& question = *total.question;
    if (question.estimate.level > 0) row.threshold = question.estimate.share(question.estimate.threshold);
    for (Kernel* kernel : total.members) {
      // Only their time can be added up.
      if (row.kind != TotalKind::Variants || !kernel->ambiguity || kernel->row.metrics.size() > 1) continue;
      kernel->row.verdict = kernel->row.metrics.front().verdict = row.verdict;
      kernel->row.is_remarkable = false;
    }
    const auto is_excused = [](const Kernel* it) { return !it->row.excuse.empty(); };
    if (!stops_build(question.decision)) {
      row.in_doubt = question.decision.in_doubt && std::ranges::none_of(total.counted, is_excused);
    } else if (std::ranges::none_of(total.members, [](const Kernel* it) { return it->row.fails_gate; })) {
      blame(total);
    }
  }

 private:
  static void charge(KernelComparison& row, const Decision& decision) {
    row.fails_gate |= decision.fails();
    row.is_unsettled |= decision.is_large && decision.verdict != Verdict::Regressed;
    row.in_doubt |= decision.in_doubt;
  }

  /// One for each gate and each fact, the deciding one first.
  void add_results(Kernel& kernel) const {
    std::vector<std::pair<int, Fact>> ranked;
    for (const Fact& it : kernel.facts) ranked.emplace_back(2 * rank_of(it.result.verdict), it);
    for (std::size_t gate = 0; gate < kernel.metrics.size(); ++gate) {
      const Question* worst = nullptr;
      for (const Question& it : kernel.questions) {
        if (it.gate == gate && (worst == nullptr || rank_of(it.decision) < rank_of(worst->decision)))
          worst = &it;
      }
      if (!kernel.metrics[gate].applies_to(kernel.name()) || kernel.has_facts_for(context_.metrics[gate]))
        continue;
      const MetricResult result = result_of(kernel.metrics[gate], kernel, gate, worst);
      // A gate that measured nothing yields to any that saw a change.
      ranked.emplace_back(worst != nullptr ? 2 * rank_of(result.verdict) : 2 * rank_of(Verdict::Improved) + 1,
                          Fact{result, reasons_for(result, kernel, worst)});
    }
    std::ranges::stable_sort(ranked, {}, &std::pair<int, Fact>::first);
    for (auto& [rank, fact] : ranked) {
      std::ranges::move(fact.reasons, std::back_inserter(kernel.row.reasons));
      kernel.row.metrics.push_back(std::move(fact.result));
    }
  }

  bool excuse(Kernel& kernel, const Question& question) {
    return excuse(kernel, kernel.metrics[question.gate].name,
                  question.estimate.share(question.estimate.typical_loss), question.samples);
  }

  bool excuse(Kernel& kernel, std::string_view metric, double loss, const Samples& samples) {
    const Excuse found = find_excuse(context_, kernel.name(), metric, loss, samples);
    if (found.acceptance == nullptr) return false;
    const std::string reason = reason_for(found);
    if (std::ranges::count(kernel.row.reasons, reason) == 0) kernel.row.reasons.push_back(reason);
    if (found.holds()) result_.acceptances.insert(id_of(*found.acceptance));
    return found.holds();
  }

  /// The fewest kernels that make up most of a total's added time answer for it, and can be accepted by name.
  void blame(Total& total) {
    constexpr double kMost = 0.8;
    const Question& question = *total.question;
    const auto growth = [](const Kernel* it) { return it->candidate_ns() - it->baseline_ns(); };
    Members causes = total.counted;
    std::erase_if(causes, [&](const Kernel* it) { return growth(it) <= 0; });
    std::ranges::stable_sort(causes, std::greater(), growth);
    const double all = sum_of(causes, growth);

    TotalComparison& row = total.row;
    bool is_excused = !causes.empty();
    for (double blamed = 0; Kernel* kernel : causes) {
      if (blamed >= kMost * all) break;
      blamed += growth(kernel);
      if (kernel->row.excuse.empty() && excuse(*kernel, question)) kernel->row.excuse = "accepted";
      if (!kernel->row.excuse.empty()) continue;
      is_excused = false;
      charge(kernel->row, question.decision);
      kernel->row.reasons.push_back(reason_to_blame(row));
    }
    if (is_excused) row.excuse = "accepted";
    row.fails_gate = !is_excused && row.verdict == Verdict::Regressed;
    row.in_doubt = !is_excused && question.decision.in_doubt;
    row.is_remarkable |= !is_excused;
  }

  const Context& context_;
  Judgement& result_;
};

/// By their classes: all that contain a module which only the baseline has.
std::set<std::string> modules_around_removed(const Members& members) {
  std::set<std::string> around;
  for (const Kernel* it : members) {
    if (it->candidate != nullptr || it->name().part_kind != "module") continue;
    const std::string& path = it->name().stable_name;
    for (std::size_t end = path.find('/'); end != std::string::npos; end = path.find('/', end + 1))
      around.insert(path.substr(0, end));
  }
  return around;
}

}  // namespace

std::optional<std::string> judge(const Context& context, std::span<Kernel> kernels, Judgement& result) {
  std::map<Gpu, Members> by_gpu;
  for (Kernel& kernel : kernels) {
    // One case of a benchmark never takes over the work of another.
    if (kernel.gpu != nullptr && kernel.has_time() && (kernel.is_paired() || !kernel.name().benchmark)) {
      by_gpu[*kernel.gpu].push_back(&kernel);
    } else if (kernel.is_paired()) {
      kernel.questions = questions_about(context, kernel, {});
    }
  }
  std::vector<Total> totals;
  GpuTime& time = result.gpu_time;
  double paired_ns = 0;
  for (auto& [gpu, members] : by_gpu) {
    const Families families(context, members);
    time.baseline_ns += families.time_of(members, &Kernel::baseline);
    time.candidate_ns += families.time_of(members, &Kernel::candidate);
    const auto has_absorbed = modules_around_removed(members);
    std::erase_if(members, std::not_fn(&Kernel::is_paired));
    paired_ns += families.time_of(members, &Kernel::baseline) + families.time_of(members, &Kernel::candidate);
    for (Kernel* kernel : members) {
      kernel->questions = questions_about(context, *kernel, families.surroundings_of(*kernel));
      for (Question& it : kernel->questions)
        it.evidence.has_absorbed = has_absorbed.contains(kernel->name().stable_name);
    }
    std::ranges::move(families.totals(), std::back_inserter(totals));
  }
  if (time.baseline_ns > 0 && time.candidate_ns > 0)
    time.change = relative_change(time.baseline_ns, time.candidate_ns);
  if (paired_ns > 0) time.paired_share = std::min(paired_ns / (time.baseline_ns + time.candidate_ns), 1.0);

  // Muted kernels are tested apart, so that their noise does not raise the others' thresholds.
  std::vector<Question*> questions;
  std::vector<Question*> muted;
  for (Kernel& kernel : kernels) {
    const bool is_apart = is_muted(context.settings, kernel.name());
    for (Question& question : kernel.questions) (is_apart ? muted : questions).push_back(&question);
  }
  for (Total& total : totals) {
    if (total.question) questions.push_back(&*total.question);
  }
  answer(context, questions);
  answer(context, muted);

  Judge judge(context, result);
  for (Kernel& kernel : kernels) judge.conclude(kernel);
  for (Total& total : totals) {
    judge.conclude(total);
    result.totals.push_back(std::move(total.row));
  }
  std::ranges::stable_sort(result.totals, {}, &TotalComparison::verdict);
  return note_on_few_runs(questions);
}

}  // namespace profdb::analysis
