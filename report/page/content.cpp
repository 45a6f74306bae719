#include "report/page/content.h"

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <tuple>

#include "analysis/compare/comparison.h"
#include "analysis/history/history.h"
#include "analysis/settings/options.h"
#include "analysis/sides/run_selection.h"
#include "base/fail.h"
#include "base/option_name.h"
#include "base/text.h"
#include "db/objects/object_store.h"
#include "db/store/runs.h"

namespace profdb::report::page {
namespace {

constexpr std::size_t kMostKernels = 1000;
constexpr std::size_t kMostDetailedKernels = 100;
constexpr std::size_t kMostFindings = 200;

std::string latest_run(db::Connection& db, const std::string& branch) {
  const std::vector<RunInfo> runs = analysis::newest_runs(db, branch, 1);
  if (runs.empty())
    fail(ErrorKind::NotFound, "{} has no runs; `profdb ingest` adds some", db.path().string());
  return "run:" + runs.front().name;
}

/// Finds the series that a compared kernel is part of.
class SeriesIndex {
 public:
  explicit SeriesIndex(const History& history) {
    for (std::size_t i = 0; i < history.series.size(); ++i) {
      by_subject_.emplace(key_of(history.series[i].subject), i);
      for (const Point& point : history.series[i].points) {
        if (point.action) by_action_.emplace(*point.action, i);
      }
    }
  }

  /// A series has the name under which it was last seen, so a launch that both have is the surer link.
  std::optional<std::size_t> find(const KernelComparison& kernel) const {
    for (const auto& side : {kernel.candidate, kernel.baseline}) {
      if (side && side->action && by_action_.contains(*side->action)) return by_action_.at(*side->action);
    }
    const auto found = by_subject_.find(key_of(kernel.subject));
    return found == by_subject_.end() ? std::nullopt : std::optional(found->second);
  }

 private:
  using Key = std::array<std::string_view, 4>;
  static Key key_of(const Subject& it) { return {it.signature, it.device, it.shape, it.nvtx_path}; }

  std::map<ActionId, std::size_t> by_action_;
  std::map<Key, std::size_t> by_subject_;
};

double candidate_ns(const KernelComparison& kernel) {
  return kernel.candidate ? kernel.candidate->total_ns.value_or(0) : 0;
}

/// Those that fail the gate come first, so that no limit hides them.
void add_kernels(Content& content) {
  const std::vector<KernelComparison>& compared = content.comparison.kernels;
  const SeriesIndex index(content.history);
  for (std::size_t i = 0; i < compared.size(); ++i) {
    std::optional<std::size_t> series = index.find(compared[i]);
    if (series && content.history.series[*series].points.empty()) series.reset();
    content.kernels.push_back({.compared = i, .series = series});
  }
  std::ranges::stable_sort(content.kernels, std::greater(), [&](const Kernel& it) {
    return content.has_baseline ? static_cast<double>(compared[it.compared].fails_gate)
                                : candidate_ns(compared[it.compared]);
  });
  if (compared.size() <= kMostKernels) return;
  content.omissions.push_back(fmt::format(
      "{} of {} kernels are listed; the verdict and the totals are of all.", kMostKernels, compared.size()));
  content.kernels.resize(kMostKernels);
}

/// A finding is about all launches of a kernel on one GPU, so it belongs to each of its launch shapes.
void add_findings(const Database& database, Content& content) {
  const std::vector<RunInfo>& runs = content.comparison.candidate.runs;
  if (runs.empty()) return;
  const std::string& run = runs.back().name;
  content.findings = listed_findings(database, {.run = run, .limit = kMostFindings, .dates = false},
                                     content.options.comparing.matching);
  const std::vector<Finding>& listed = content.findings.findings;
  if (runs.size() > 1 && !listed.empty())
    content.findings.notes.push_back(fmt::format("These are of the candidate's newest run, {}.", run));

  std::map<std::pair<std::string, std::string>, std::vector<std::size_t>> of_kernel;
  for (std::size_t i = 0; i < listed.size(); ++i)
    of_kernel[{listed[i].kernel.stable_name, listed[i].kernel.device}].push_back(i);
  for (Kernel& kernel : content.kernels) {
    const KernelComparison& compared = content.comparison.kernels[kernel.compared];
    if (!compared.candidate) continue;
    const auto name = db::connection_of(database).find<std::string>(
        "SELECT stable_name FROM actions WHERE action_id = ?", compared.candidate->action);
    if (name) kernel.findings = of_kernel[{*name, compared.subject.device}];
  }
}

/// For the kernels that changed, then for those that take most time.
void add_launches(Content& content) {
  std::vector<std::pair<const KernelComparison*, Kernel*>> launched;
  for (Kernel& kernel : content.kernels) {
    const KernelComparison& compared = content.comparison.kernels[kernel.compared];
    if (compared.candidate && compared.candidate->action) launched.emplace_back(&compared, &kernel);
  }
  std::ranges::sort(launched, {}, [](const auto& it) {
    return std::tuple(!has_changed(*it.first), -candidate_ns(*it.first), it.second->compared);
  });
  if (launched.size() > kMostDetailedKernels) {
    content.omissions.push_back(fmt::format(
        "Bottleneck, roofline and source are for {} of {} kernels: those that changed or take most time.",
        kMostDetailedKernels, launched.size()));
    launched.resize(kMostDetailedKernels);
  }
  for (const auto& [compared, kernel] : launched) {
    kernel->launches = {*compared->candidate->action};
    for (const std::size_t finding : kernel->findings) {
      const std::optional<ActionId> action = content.findings.findings[finding].kernel.action;
      if (action && std::ranges::count(kernel->launches, *action) == 0) kernel->launches.push_back(*action);
    }
  }
}

bool shares_a_kernel(const Comparison& comparison) {
  return std::ranges::any_of(comparison.kernels,
                             [](const KernelComparison& it) { return it.baseline && it.candidate; });
}

/// Empty for a run that stands alone: the first one, or one that has no kernel in common with the run before.
std::optional<Comparison> compare_with_run_before(db::Connection& db, const Side& candidate,
                                                  const std::string& branch,
                                                  const analysis::Settings& settings) {
  if (candidate.runs.empty()) return std::nullopt;
  const std::optional<RunInfo> before = analysis::run_before(db, candidate.runs.front(), branch);
  if (!before) return std::nullopt;
  Comparison comparison =
      analysis::compare_sides(db, {{"run " + before->name, {*before}}}, candidate, settings);
  return shares_a_kernel(comparison) ? std::optional(std::move(comparison)) : std::nullopt;
}

}  // namespace

Findings listed_findings(const Database& database, FindingsOptions options, const MatchOptions& matching) {
  options.nvtx_include = matching.nvtx_include;
  options.nvtx_exclude = matching.nvtx_exclude;
  options.aliases = {matching.config, matching.aliases};
  Findings found = findings(database, options);
  std::erase_if(found.findings, [](const Finding& finding) { return finding.repeats_bottleneck; });
  // The page says in its own way that there are more.
  std::erase_if(found.notes, [](const std::string& note) { return contains(note, option_name("all")); });
  return found;
}

bool has_changed(const KernelComparison& kernel) {
  return kernel.verdict == Verdict::Regressed || kernel.verdict == Verdict::Improved;
}

Content gather(const Database& database, PageOptions options) {
  db::Connection& db = db::connection_of(database);
  const analysis::Settings settings = analysis::settings_from(options.comparing);
  const bool names_a_side = !options.baseline.empty() || !options.run.empty();
  const std::string branch = options.branch == kAllBranches ? "" : options.branch;
  if (!options.run.empty()) {
    if (!options.baseline.empty() || !options.candidate.empty()) {
      fail(ErrorKind::InvalidArgument, "{} is for one run alone, so it takes no baseline or candidate",
           option_name("run"));
    }
    options.candidate = "run:" + db::run_name(db, database.find_run(options.run));
  }
  if (options.candidate.empty()) options.candidate = latest_run(db, branch);

  std::optional<Comparison> comparison;
  if (!options.baseline.empty())
    comparison = analysis::compare_sides(db, options.baseline, options.candidate, settings);
  const Side candidate = comparison ? comparison->candidate
                                    : analysis::find_sides(db, options.candidate, options.candidate).second;
  if (!comparison && options.run.empty())
    comparison = compare_with_run_before(db, candidate, branch, settings);
  const bool has_baseline = comparison.has_value();
  if (!comparison) comparison = analysis::compare_sides(db, {candidate}, candidate, settings);

  const std::vector<RunInfo>& baseline = comparison->baseline.runs;
  if (names_a_side && options.branch.empty() && !baseline.empty()) options.branch = baseline.back().branch;
  return gather(database, options, settings, std::move(*comparison), has_baseline);
}

Content gather(const Database& database, const PageOptions& options, const analysis::Settings& settings,
               Comparison comparison, bool has_baseline) {
  if (options.last < 0) fail(ErrorKind::InvalidArgument, "{} cannot be negative", option_name("last"));
  db::Connection& db = db::connection_of(database);
  const analysis::HistoryQuery query{.metric = settings.gates.front().metric,
                                     .branch = options.branch,
                                     .last = static_cast<std::size_t>(options.last)};
  Content content{.options = options,
                  .has_baseline = has_baseline,
                  .comparison = std::move(comparison),
                  .history = analysis::read_history(db, query, settings)};

  const auto runs = db.find<std::int64_t>("SELECT count(*) FROM runs WHERE ?1 IS NULL OR branch = ?1",
                                          db::unless_empty(content.history.branch));
  if (options.last > 0 && runs > options.last) {
    content.omissions.push_back(fmt::format("History covers the last {} of {} runs.", options.last, *runs));
  }
  add_kernels(content);
  add_findings(database, content);
  add_launches(content);
  return content;
}

}  // namespace profdb::report::page
