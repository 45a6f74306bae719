#include "cli/report/content.h"

#include <algorithm>
#include <map>
#include <span>
#include <tuple>

#include "base/fail.h"
#include "compare/run_selection.h"

namespace profdb::cli::report {
namespace {

using compare::KernelComparison;
using compare::Verdict;

std::string latest_run(db::Connection& db, const std::string& branch) {
  const std::vector<compare::RunInfo> runs = compare::newest_runs(db, branch, 1);
  if (runs.empty())
    fail(ErrorKind::NotFound, "{} has no runs; `profdb ingest` adds some", db.path().string());
  return "run:" + runs.front().name;
}

std::optional<std::string> run_before(db::Connection& db, const std::string& side,
                                      const std::string& branch) {
  const std::vector<compare::RunInfo> runs = compare::find_sides(db, side, side).second.runs;
  if (runs.empty()) return std::nullopt;
  return db.find<std::string>(
      "SELECT 'run:' || name FROM runs WHERE (time, run_id) < (?1, ?2) AND (?3 IS NULL OR branch = ?3)"
      " ORDER BY time DESC, run_id DESC",
      runs.front().time, runs.front().id, db::unless_empty(branch));
}

bool has_changed(const KernelComparison& kernel) {
  return kernel.verdict == Verdict::Regressed || kernel.verdict == Verdict::Improved;
}

/// The comparison's kernels with their series, then the series of kernels that neither side has.
std::vector<Kernel> list_kernels(const compare::Comparison& comparison, const compare::History& history) {
  const auto key_of = [](const compare::Subject& it) {
    return std::tuple(it.is_event, it.signature, it.device, it.shape, it.nvtx_path);
  };
  std::multimap<decltype(key_of({})), std::size_t> unclaimed;
  for (std::size_t i = 0; i < history.series.size(); ++i) {
    if (!history.series[i].points.empty()) unclaimed.emplace(key_of(history.series[i].subject), i);
  }
  // Alike subjects differ in their profiler or machine code: the right one was measured in the side's run.
  const auto is_in = [&](const compare::Series& series, const compare::Side& side) {
    return std::ranges::any_of(series.points, [&](const compare::Point& point) {
      return std::ranges::count(side.runs, history.runs[point.run].id, &compare::RunInfo::id) > 0;
    });
  };

  std::vector<Kernel> kernels;
  for (const KernelComparison& compared : comparison.kernels) {
    Kernel& kernel = kernels.emplace_back(Kernel{.compared = kernels.size()});
    const compare::Side& side = compared.candidate ? comparison.candidate : comparison.baseline;
    const auto [first, last] = unclaimed.equal_range(key_of(compared.subject));
    const auto found =
        std::find_if(first, last, [&](auto& it) { return is_in(history.series[it.second], side); });
    if (found == last) continue;
    kernel.series = found->second;
    unclaimed.erase(found);
  }
  const std::size_t compared_count = kernels.size();
  for (const auto& [key, series] : unclaimed) kernels.push_back({.series = series});
  std::ranges::sort(std::span(kernels).subspan(compared_count), {}, &Kernel::series);
  return kernels;
}

/// For the kernels that changed, then for those that take most time.
void add_details(db::Connection& db, Content& content) {
  std::vector<std::pair<const KernelComparison*, Kernel*>> launched;
  for (Kernel& kernel : content.kernels) {
    if (!kernel.compared) continue;
    const KernelComparison& compared = content.comparison.kernels[*kernel.compared];
    if (compared.candidate && compared.candidate->action) launched.emplace_back(&compared, &kernel);
  }
  std::ranges::stable_sort(launched, std::greater(), [](const auto& it) {
    return std::pair(has_changed(*it.first), it.first->candidate->total_ns.value_or(0));
  });
  if (launched.size() > kMostDetailedKernels) {
    content.omissions.push_back(fmt::format(
        "Findings, roofline and source are for {} of {} kernels: those that changed or take most time.",
        kMostDetailedKernels, launched.size()));
    launched.resize(kMostDetailedKernels);
  }
  for (const auto& [compared, kernel] : launched) {
    const ActionId action = *compared->candidate->action;
    kernel->findings = read_findings(db, action);
    kernel->source = read_source(db, action);
    kernel->roofline = read_roofline(db, action);
    if (has_changed(*compared) && compared->baseline && compared->baseline->action) {
      kernel->baseline_roofline = read_roofline(db, *compared->baseline->action);
    }
  }
}

}  // namespace

Content gather(db::Connection& db, const Request& request, const compare::Settings& settings) {
  const std::string candidate =
      request.candidate.empty() ? latest_run(db, request.branch) : request.candidate;
  const std::optional<std::string> baseline =
      request.baseline.empty() ? run_before(db, candidate, request.branch) : request.baseline;
  const compare::HistoryQuery query{.metric = settings.gates.front().metric,
                                    .branch = request.branch,
                                    .last = static_cast<std::size_t>(request.last)};
  Content content{.title = request.title,
                  .has_baseline = baseline.has_value(),
                  .comparison = compare::compare_sides(db, baseline.value_or(candidate), candidate, settings),
                  .history = compare::read_history(db, query, settings)};

  const auto runs = db.find<std::int64_t>("SELECT count(*) FROM runs WHERE ?1 IS NULL OR branch = ?1",
                                          db::unless_empty(request.branch));
  if (request.last > 0 && runs > request.last) {
    content.omissions.push_back(fmt::format("History covers the last {} of {} runs.", request.last, *runs));
  }
  content.kernels = list_kernels(content.comparison, content.history);
  if (content.kernels.size() > kMostKernels) {
    content.omissions.push_back(fmt::format("{} of {} kernels are listed; the verdict is of all.",
                                            kMostKernels, content.kernels.size()));
    content.kernels.resize(kMostKernels);
  }
  add_details(db, content);
  return content;
}

}  // namespace profdb::cli::report
