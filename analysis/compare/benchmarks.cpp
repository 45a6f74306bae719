// What only benchmarks have: cases without a result, and machines that nobody has named.

#include <fmt/ranges.h>

#include <algorithm>

#include "analysis/compare/stages.h"
#include "analysis/sides/runs.h"
#include "base/option_name.h"
#include "base/text.h"

namespace profdb::analysis {
namespace {

struct Absence {
  std::string status;  ///< "failed" or "skipped"; empty for a case that has a result, or is not there.
  std::string reason;

  std::string text() const {
    return fmt::format("it {} in the candidate{}{}", status == "failed" ? "failed" : "was skipped",
                       reason.empty() ? "" : ": ", reason);
  }
};

/// A failure in any run counts. A skip counts only in all.
Absence absence_in(db::Connection& db, const Track* track) {
  if (track == nullptr) return {};
  Absence found;
  std::size_t skips = 0;
  for (const auto& [run, measurement] : *track) {
    for (const auto& [report, idx] : measurement.firsts) {
      const auto absence = db.row<Absence, 2>(R"(
          SELECT p.name, p.value FROM main.actions a CROSS JOIN main.action_properties p USING (action_id)
          WHERE a.report_id = ? AND a.idx = ? AND p.name IN ('failed', 'skipped'))",
                                              report, idx);
      if (absence && absence->status == "failed") return *absence;
      if (absence) found = *absence;
      skips += absence && std::ranges::none_of(measurement.values, &std::optional<double>::has_value);
    }
  }
  return skips >= track->size() ? found : Absence();
}

void check_machines(const Context& context, Obstacles& obstacles) {
  constexpr std::string_view kHosts = R"(
      SELECT coalesce(host, '') FROM reports CROSS JOIN report_properties p USING (report_id)
      WHERE run_id = ? AND p.name = 'gpu_unknown')";
  const auto before = values_in<std::string>(context.db, context.baseline.runs, kHosts);
  const auto after = values_in<std::string>(context.db, context.candidate.runs, kHosts);
  if (before.empty() && after.empty()) return;
  const std::string remedy = fmt::format("{} names it when results are stored", option_name("device"));
  if (obstacles.met.contains(ObstacleKind::Gpu)) {
    obstacles.result.notes.push_back("some of these files name no GPU; " + remedy);
  } else if (before.contains("") || after.contains("")) {
    obstacles.result.notes.push_back("nothing tells whether the two sides ran on the same kind of machine; " +
                                     remedy);
  } else if (!before.empty() && !after.empty() && std::ranges::find_first_of(before, after) == before.end()) {
    obstacles.meet(
        ObstacleKind::Gpu,
        fmt::format(
            "another machine: the baseline ran on {} and the candidate on {}, and the files name no GPU; {}",
            fmt::join(before, " and "), fmt::join(after, " and "), remedy));
  }
}

/// Some suites number their cases, and have the parameters only in the label.
void check_labels(const Context& context, std::span<const Kernel> kernels, Obstacles& obstacles) {
  const auto label_of = [&](const Presence& side) {
    return context.db.find<std::string>(
        "SELECT value FROM main.action_properties WHERE action_id = ? AND name = 'label'", side.action);
  };
  for (const Kernel& kernel : kernels) {
    if (!kernel.name().benchmark || !kernel.is_paired()) continue;
    const auto before = label_of(*kernel.row.baseline);
    const auto after = label_of(*kernel.row.candidate);
    if (!before || !after || before == after) continue;
    obstacles.is_partial = true;
    return obstacles.result.notes.push_back(fmt::format(
        "the label of {} went from '{}' to '{}', so cases of one name may measure different things",
        kernel.name().function, *before, *after));
  }
}

/// Returns whether the comparison has nothing to say of it.
bool check_case(const Context& context, Kernel& kernel, Obstacles& obstacles) {
  const Absence before = absence_in(context.db, kernel.baseline);
  const Absence after = absence_in(context.db, kernel.candidate);
  if ((kernel.baseline == nullptr || before.status == "skipped") &&
      (kernel.candidate == nullptr || after.status == "skipped"))
    return true;
  const bool had_result = kernel.baseline != nullptr && before.status.empty();
  obstacles.is_partial |= !after.status.empty() || kernel.candidate == nullptr;
  if (after.status.empty()) {
    if (!had_result && kernel.is_paired()) {
      kernel.baseline = nullptr;
      kernel.row = {.verdict = Verdict::Added,
                    .candidate = kernel.row.candidate,
                    .reasons = {before.status == "failed" ? "it failed in the baseline"
                                                          : "it was skipped in the baseline"}};
    }
    return false;
  }

  const Metric& metric = kernel.metrics.front();
  MetricResult result{metric.name, metric.unit, metric.better};
  if (had_result)
    result.baseline = median_of(*kernel.baseline, [](const Measurement& it) { return it.values.front(); });
  result.verdict = had_result && after.status == "failed" ? Verdict::Regressed : Verdict::Inconclusive;
  kernel.row.reasons.clear();
  kernel.facts.push_back({result, {after.text()}});
  return false;
}

}  // namespace

void check_benchmarks(const Context& context, std::vector<Kernel>& kernels, Obstacles& obstacles) {
  if (std::ranges::none_of(kernels, [](const Kernel& it) { return it.name().benchmark.has_value(); })) return;
  check_machines(context, obstacles);
  check_labels(context, kernels, obstacles);

  std::vector<Kernel> kept;
  std::size_t gone = 0;
  for (Kernel& kernel : kernels) {
    if (kernel.name().benchmark && check_case(context, kernel, obstacles)) continue;
    gone += kernel.name().benchmark && kernel.candidate == nullptr && kernel.gpu != nullptr;
    kept.push_back(std::move(kernel));
  }
  std::vector<std::string>& notes = obstacles.result.notes;
  if (gone > 0 && obstacles.result.obstacles.empty()) {
    notes.push_back(fmt::format("the candidate lacks {} of the baseline; {} fails on that",
                                count_of(gone, "case"), option_name("fail_on", "removed")));
  }
  if (kept.size() < kernels.size())
    notes.push_back(fmt::format("not listed: {} that neither side ran",
                                count_of(kernels.size() - kept.size(), "skipped case")));
  kernels = std::move(kept);
}

}  // namespace profdb::analysis
