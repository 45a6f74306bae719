#include "analysis/findings/findings.h"

#include <algorithm>
#include <numeric>

#include "analysis/findings/details.h"
#include "analysis/findings/search.h"
#include "base/fail.h"
#include "base/option_name.h"
#include "base/text.h"
#include "db/query/action_selection.h"
#include "gpu/setup_kernels.h"
#include "rules/builtin/builtin.h"

namespace profdb::analysis {
namespace {

/// Makes the result out of the problems: the gate, the limit, the kernels' summaries and the notes.
class FindingListing {
 public:
  FindingListing(db::ObjectStore& store, const FindingsOptions& options, const Settings& settings,
                 Changes changes)
      : store_(store),
        db_(store.db()),
        options_(options),
        settings_(settings),
        search_(store, options, settings, changes),
        estimator_(store),
        details_(db_, search_.finder(), search_.reader(), estimator_),
        limit_(options.limit ? static_cast<std::size_t>(*options.limit) : SIZE_MAX) {}

  Findings make(const std::set<KernelId>& only) {
    ProblemList list = search_.find(estimator_, only);
    for (const SubjectTime& time : list.times) times_[{time.subject, time.device}] = time.time;
    for (Problem& problem : list.problems) problem.fails_gate = fails_gate(problem);
    std::vector<Problem> problems = merge_and_rank(std::move(list.problems));
    for (Problem& problem : problems) {
      problem.repeats_bottleneck = !is_narrowed() && problem.estimate.is_description &&
                                   problem.cause != nullptr && !problem.fails_gate &&
                                   summary_of({problem.subject, problem.key.device});
      if (!problem.repeats_bottleneck) ++result_.counts[problem.status];
    }
    add_notes(problems);
    judge(problems, list.crashed_rules);

    keep_first(problems);
    if (options_.dates && !options_.action) search_.add_dates(problems, estimator_);
    for (const Problem& problem : problems) {
      result_.findings.push_back(details_.finding(problem));
      result_.findings.back().summary = list_summary({problem.subject, problem.key.device});
    }
    if (!is_narrowed()) list_other_summaries(list.times);
    details_.add_labels(store_, result_);
    return std::move(result_);
  }

 private:
  using Subject = std::pair<std::size_t, std::string>;  ///< With its device.

  bool is_narrowed() const { return !options_.rules.empty() || !options_.types.empty(); }
  bool has_baseline() const { return !options_.baseline.empty() || options_.baseline_action; }
  FindingStatus gated_status() const { return has_baseline() ? FindingStatus::New : FindingStatus::Open; }

  bool fails_gate(const Problem& problem) const {
    if (options_.fail_on.empty() || problem.status != gated_status() || problem.uncovered_by) return false;
    return problem.estimate.severity >=
           severity_of(options_.fail_on == "new" ? "optimization" : options_.fail_on);
  }

  std::string lack_of_results() const {
    return fmt::format(
        "no rule {}has been applied without being skipped; `profdb rules run` applies yours, and "
        "`profdb query rule-problems` explains skips",
        options_.rules.empty() && options_.origin.empty() ? "" : "that was asked for ");
  }

  bool has_results() {
    const auto needs_no_results = [&](const auto& rule) {
      return std::ranges::count(options_.rules, rule->info().identifier) > 0;
    };
    return std::ranges::any_of(rules::builtin_run_rules(), needs_no_results) || search_.has_applied_rules();
  }

  void judge(const std::vector<Problem>& problems, const std::set<std::string>& crashed_rules) {
    if (options_.fail_on.empty()) return;
    const auto failing = std::ranges::count_if(problems, &Problem::fails_gate);
    result_.fails_gate = failing > 0 || !crashed_rules.empty();
    if (!crashed_rules.empty()) {
      result_.notes.push_back(fmt::format(
          "{}: failed, as {} crashed and so checked nothing; `profdb query rule-problems` says why.",
          option_name("fail_on", options_.fail_on),
          join(std::vector(crashed_rules.begin(), crashed_rules.end()), " and ")));
    }
    if (failing > 0) {
      result_.notes.push_back(
          fmt::format("{}: failed for {}.", option_name("fail_on", options_.fail_on),
                      count_of(failing, fmt::format("{} finding", name_of(gated_status())))));
    } else if (!result_.fails_gate && !has_results()) {
      fail(ErrorKind::NotFound, "{} has nothing to judge, as {}", option_name("fail_on"), lack_of_results());
    }
  }

  std::string why_empty() {
    if (const auto why = db::why_nothing_matches(db_, {.run = search_.run(), .nvtx = settings_.nvtx}))
      return *why;
    return has_results() ? "No findings." : fmt::format("No findings, as {}.", lack_of_results());
  }

  /// "8 findings: 2 new, 5 persisting, 1 fixed."
  void add_counts() {
    std::size_t total = 0;
    std::vector<std::string> parts;
    for (const auto& [status, count] : result_.counts) {
      total += count;
      parts.push_back(fmt::format("{} {}", count, name_of(status)));
    }
    if (total == 0) return result_.notes.push_back(why_empty());
    if (total <= limit_ && !has_baseline()) return;
    result_.notes.push_back(fmt::format(
        "{}: {}.{}", count_of(total, "finding"), join(parts, ", "),
        total > limit_
            ? fmt::format(" These are the first {}; {} lists the rest.", limit_, option_name("all"))
            : ""));
  }

  void add_notes(const std::vector<Problem>& problems) {
    if (options_.action) return;
    add_counts();
    if (const auto doubtful = std::ranges::count_if(problems, &Problem::baseline_unchecked)) {
      result_.notes.push_back(fmt::format(
          "For {} of the new ones, {} lacks the kernel or a result of the rule. {} pairs a renamed kernel.",
          doubtful, options_.baseline, option_name("alias")));
    }
    if (db_.find<int>("SELECT 1 FROM timeline_devices WHERE run_id = ?", search_.run())) {
      result_.notes.emplace_back(
          "`profdb timeline` adds what Nsight Compute found in this trace's kernels, or how to profile "
          "them.");
    }
    for (const std::string_view library : search_.reader().closed_libraries()) {
      result_.notes.push_back(
          fmt::format("Advice to edit the kernels of {} is left out; {} shows what a rule says about them.",
                      library, option_name("rule")));
    }
    if (search_.reader().has_unmeasured()) {
      result_.notes.push_back(fmt::format(
          "Some launches have no measurements, so the report's rules failed on them; {} shows how.",
          option_name("type", "error")));
    }
    if (const auto run = search_.run()) {
      if (std::string warning = warning_about_setup(db_, *run); !warning.empty())
        result_.notes.insert(result_.notes.begin(), "warning: " + warning);
    }
  }

  /// Against a baseline, what changed says more than what persists.
  void keep_first(std::vector<Problem>& problems) const {
    const auto is_difference = [&](const Problem& problem) {
      return has_baseline() &&
             (problem.status == FindingStatus::New || problem.status == FindingStatus::Fixed);
    };
    std::vector<std::size_t> order(problems.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_partition(order, [&](std::size_t i) { return !problems[i].repeats_bottleneck; });
    std::ranges::stable_partition(order, [&](std::size_t i) { return is_difference(problems[i]); });
    order.resize(std::min(order.size(), limit_));
    std::ranges::sort(order);
    std::vector<Problem> kept;
    kept.reserve(order.size());
    for (const std::size_t i : order) kept.push_back(std::move(problems[i]));
    problems = std::move(kept);
  }

  const std::optional<KernelSummary>& summary_of(const Subject& subject) {
    const auto [entry, is_new] = summaries_.try_emplace(subject);
    if (is_new && times_.contains(subject)) entry->second = details_.summary(times_.at(subject));
    return entry->second;
  }

  std::optional<std::size_t> list_summary(const Subject& subject) {
    const std::optional<KernelSummary>& summary = summary_of(subject);
    if (!summary) return std::nullopt;
    const auto [entry, is_new] = listed_.try_emplace(subject, result_.kernels.size());
    if (is_new) result_.kernels.push_back(*summary);
    return entry->second;
  }

  void list_other_summaries(std::vector<SubjectTime>& times) {
    std::ranges::stable_sort(times, std::greater(), [](const SubjectTime& it) { return it.time.total_ns; });
    for (const SubjectTime& time : times) {
      if (result_.kernels.size() >= limit_) break;
      list_summary({time.subject, time.device});
    }
  }

  db::ObjectStore& store_;
  db::Connection& db_;
  const FindingsOptions& options_;
  const Settings& settings_;
  ProblemSearch search_;
  Estimator estimator_;
  Details details_;
  std::size_t limit_;
  std::map<Subject, KernelTime> times_;
  std::map<Subject, std::optional<KernelSummary>> summaries_;
  std::map<Subject, std::size_t> listed_;
  Findings result_;
};

}  // namespace

std::string warning_about_setup(db::Connection& db, RunId run) {
  return gpu::warning_about_setup_kernels(db.list<std::string>(R"(
      SELECT DISTINCT demangled_name FROM reports CROSS JOIN formats USING (format) CROSS JOIN actions USING (report_id)
      WHERE reports.run_id = ? AND has_counters)",
                                                               run));
}

Findings list_findings(db::ObjectStore& store, const FindingsOptions& options, const Settings& settings,
                       Changes changes, const std::set<KernelId>& only) {
  return FindingListing(store, options, settings, changes).make(only);
}

}  // namespace profdb::analysis
