// From the rows of the kernels and totals to the verdict on the whole build.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "analysis/compare/stages.h"
#include "analysis/diff/explanation.h"
#include "analysis/noise/policy.h"
#include "base/ranges.h"
#include "base/text.h"
#include "base/units.h"

namespace profdb::analysis {
namespace {

std::string summary_of(std::span<const Kernel> kernels, const Comparison& result) {
  std::map<std::pair<Verdict, std::string>, std::size_t> counts;
  std::size_t untimed = 0;
  std::size_t rewritten = 0;
  for (const Kernel& kernel : kernels) {
    ++counts[{kernel.row.verdict, kernel.row.verdict == Verdict::Unchanged ? "" : kernel.row.excuse}];
    if (kernel.has_time() && kernel.lacks_a_time()) ++untimed;
    if (kernel.is_compiled() && kernel.row.verdict == Verdict::Unchanged && kernel.row.is_remarkable)
      ++rewritten;
  }
  std::vector<std::string> parts;
  for (const auto& [group, count] : counts) {
    parts.push_back(fmt::format("{} {}{}{}", count, name_of(group.first), group.second.empty() ? "" : " but ",
                                group.second));
  }
  if (parts.empty()) return "no kernels";
  const auto failed =
      static_cast<std::size_t>(std::ranges::count_if(result.totals, &TotalComparison::fails_gate));
  if (failed > 0) parts.insert(parts.begin(), count_of(failed, "total") + " regressed");
  const GpuTime& time = result.gpu_time;
  if (rewritten > 0)
    parts.back() += fmt::format(", of which {} other code", count_of(rewritten, "has", "have"));
  // The sum of unrelated benchmarks is nobody's time.
  if (!time.change || kernels.front().name().benchmark) return join(parts, ", ");
  return fmt::format("{}; GPU time {} → {} ({}){}, {:.0f}% of it paired", join(parts, ", "),
                     readable(time.baseline_ns, "ns"), readable(time.candidate_ns, "ns"),
                     signed_percent(*time.change),
                     untimed == 0 ? "" : fmt::format(" without {}", count_of(untimed, "unmeasured kernel")),
                     std::floor(100 * time.paired_share + 1e-6));
}

void withdraw_verdict(KernelComparison& kernel) {
  kernel.fails_gate = kernel.in_doubt = kernel.is_unsettled = false;
  kernel.excuse.clear();
  if (kernel.verdict == Verdict::Added || kernel.verdict == Verdict::Removed) return;
  kernel.verdict = Verdict::Inconclusive;
  for (MetricResult& metric : kernel.metrics) metric.verdict = Verdict::Inconclusive;
  kernel.reasons.insert(kernel.reasons.begin(), "the two sides cannot be compared");
  kernel.is_remarkable = false;
}

void conclude_kernel(const Context& context, Kernel& compared) {
  KernelComparison& kernel = compared.row;
  kernel.fails_gate |= kernel.excuse.empty() && context.settings.fail_on.contains(kernel.verdict) &&
                       kernel.verdict != Verdict::Regressed;
  if ((kernel.verdict == Verdict::Regressed || kernel.verdict == Verdict::Improved) && compared.is_paired() &&
      !compared.is_compiled() && !compared.name().benchmark && kernel.baseline->action &&
      kernel.candidate->action) {
    kernel.explanation = explain(context.db, *kernel.baseline->action, *kernel.candidate->action);
  }
}

Verdict overall_verdict(std::span<const Kernel> kernels, const Comparison& result, bool is_partial) {
  std::set<Verdict> seen;
  bool has_unmeasured = false;
  for (const Kernel& kernel : kernels) {
    const KernelComparison& row = kernel.row;
    if (!row.excuse.empty() || (row.verdict == Verdict::Regressed && !row.fails_gate)) continue;
    if (row.metrics.front().change || kernel.ambiguity || !kernel.facts.empty()) {
      seen.insert(row.verdict);
    } else {
      has_unmeasured |= row.verdict == Verdict::Inconclusive;
    }
  }
  for (const TotalComparison& total : result.totals) {
    if (total.excuse.empty() && (total.verdict != Verdict::Regressed || total.fails_gate))
      seen.insert(total.verdict);
  }
  const GpuTime& time = result.gpu_time;
  // Faster kernels are no improvement if added ones, which may do their work, take more than they save.
  const bool is_outgrown = seen.contains(Verdict::Improved) && time.change > kPolicy.assumed;
  if (is_partial || is_outgrown || time.unmeasured_share > kPolicy.large) seen.insert(Verdict::Inconclusive);
  for (const Verdict verdict : {Verdict::Regressed, Verdict::Inconclusive, Verdict::Improved}) {
    if (seen.contains(verdict)) return verdict;
  }
  return has_unmeasured || !compared_anything(kernels, result) ? Verdict::Inconclusive : Verdict::Unchanged;
}

/// The work of a removed kernel may be in an added one that has no time.
void share_out_doubt(std::span<const Kernel> kernels, GpuTime& shares) {
  const bool has_untimed_newcomer = std::ranges::any_of(
      kernels, [](const Kernel& it) { return it.baseline == nullptr && it.lacks_a_time(); });
  double all = 0;
  for (const Kernel& kernel : kernels) {
    if (kernel.is_beside_kernels) continue;
    const bool is_unknown =
        kernel.candidate != nullptr ? !kernel.row.candidate->total_ns : has_untimed_newcomer;
    const double time = kernel.baseline_ns() + (is_unknown ? kernel.baseline_ns() : kernel.candidate_ns());
    all += time;
    if (!kernel.row.excuse.empty()) continue;
    if (is_unknown) shares.unmeasured_share += time;
    if (is_unknown || (kernel.row.in_doubt && kernel.row.verdict == Verdict::Inconclusive))
      shares.doubtful_share += time;
  }
  if (all == 0) return;
  shares.unmeasured_share /= all;
  shares.doubtful_share /= all;
}

}  // namespace

bool compared_anything(std::span<const Kernel> kernels, const Comparison& result) {
  const auto has_change = [](const MetricResult& metric) { return metric.change.has_value(); };
  const auto has_any = [&](const Kernel& it) { return std::ranges::any_of(it.row.metrics, has_change); };
  if (std::ranges::any_of(kernels, has_any)) return true;
  // Two programs can share a helper's name and nothing else.
  double grouped = 0;
  for (const TotalComparison& total : result.totals) {
    if (total.kind == TotalKind::Variants && total.change) grouped += total.baseline_ns + total.candidate_ns;
  }
  return 2 * grouped > result.gpu_time.baseline_ns + result.gpu_time.candidate_ns;
}

void conclude(const Context& context, std::span<Kernel> kernels, bool is_partial, Comparison& result) {
  std::vector<Subject> subjects = describe(each_of(kernels, [](const Kernel& it) { return &it.identity(); }));
  for (std::size_t i = 0; i < kernels.size(); ++i) kernels[i].row.subject = std::move(subjects[i]);
  if (result.obstacles.empty()) {
    for (Kernel& kernel : kernels) conclude_kernel(context, kernel);
    share_out_doubt(kernels, result.gpu_time);
    result.verdict = overall_verdict(kernels, result, is_partial);
  } else {
    for (Kernel& kernel : kernels) withdraw_verdict(kernel.row);
    result.totals.clear();
    result.verdict = Verdict::CannotCompare;
  }
  const GpuTime& time = result.gpu_time;
  if (result.verdict == Verdict::Unchanged && time.change < -0.5 && time.paired_share < 0.5)
    result.notes.emplace_back("most of the baseline's time is in kernels that the candidate lacks");
  result.summary = summary_of(kernels, result);

  for (Kernel& kernel : kernels) result.kernels.push_back(std::move(kernel.row));
  std::ranges::stable_sort(result.kernels, {}, [](const KernelComparison& kernel) {
    return std::tuple(!kernel.fails_gate, !kernel.is_unsettled, kernel.verdict, !kernel.excuse.empty(),
                      -kernel.measured_ns.value_or(0), !(kernel.subject.is_compiled && kernel.is_remarkable),
                      -std::abs(kernel.metrics.front().change.value_or(0)));
  });
  const auto any_row = [&](const auto& condition) {
    return std::ranges::any_of(result.kernels, condition) || std::ranges::any_of(result.totals, condition);
  };
  result.fails_gate = !result.obstacles.empty() || any_row([](const auto& it) { return it.fails_gate; });
  result.in_doubt = any_row([](const auto& it) { return it.in_doubt; }) &&
                    !any_row([](const auto& it) { return it.fails_gate && !it.in_doubt; });
}

}  // namespace profdb::analysis
