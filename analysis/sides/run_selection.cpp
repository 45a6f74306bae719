#include "analysis/sides/run_selection.h"

#include <algorithm>
#include <iterator>
#include <tuple>

#include "analysis/sides/ancestors.h"
#include "base/fail.h"
#include "base/text.h"
#include "db/kernels/predecessors.h"

namespace profdb::analysis {
namespace {

/// "commit 4f2a9c1", "commits 4f2a9c1 and 77b01e3", "5 commits"; empty unless every run has one.
std::string commits_text(const Runs& runs) {
  constexpr std::size_t kMostNamed = 3;
  std::vector<std::string> commits;
  for (const Runs& commit : group_by_commit(runs)) commits.push_back(commit.front().short_commit());
  if (commits.empty() || std::ranges::count(commits, "") > 0) return "";
  if (commits.size() > kMostNamed) return count_of(commits.size(), "commit");
  return (commits.size() > 1 ? "commits " : "commit ") + join(commits, " and ");
}

Baseline side_of(const NamedRuns& named, Runs runs) {
  std::vector<std::string> details;
  if (named.kind != "run") {
    details.push_back(runs.size() == 1 ? "run " + runs.front().name : count_of(runs.size(), "run"));
  }
  if (std::string commits = commits_text(runs); named.kind != "commit" && !commits.empty()) {
    details.push_back(std::move(commits));
  }
  return {{named.description() + (details.empty() ? "" : fmt::format(" ({})", join(details, ", "))),
           std::move(runs)},
          named.later,
          named.caveat};
}

Runs all_runs(const NamedRuns& named) { return named.commits.empty() ? Runs() : named.commits.back(); }

/// A job that is tried again must not be compared with its own first try, where there is anything else.
void erase_own_commits(NamedRuns& branch, const Runs& candidate) {
  NamedRuns others = branch;
  others.erase_if([&](const RunInfo& run) {
    return std::ranges::any_of(candidate, [&](const RunInfo& own) {
      return own.branch == run.branch && is_same_commit(own.commit, run.commit);
    });
  });
  if (!others.commits.empty()) branch = std::move(others);
}

/// Without a GPU in common, the runs of the other GPUs, so that the comparison can name them.
Runs runs_to_compare_with(db::Connection& db, const NamedRuns& named, const Runs& candidate) {
  const Models wanted(db, candidate);
  Runs runs;
  if (named.kind == "branch") {
    runs = newest_runs_on(db, named.commits, wanted);
  } else {
    std::ranges::copy_if(all_runs(named), std::back_inserter(runs),
                         [&](const RunInfo& run) { return wanted.overlaps(Models(db, run)); });
  }
  return runs.empty() ? all_runs(named) : runs;
}

/// Where whole fleets are compared, a GPU that only the baseline has is worth a word.
void add_other_gpus(db::Connection& db, const NamedRuns& named, Runs& runs) {
  const Models present(db, runs);
  for (const RunInfo& run : all_runs(named)) {
    if (!has_run(runs, run.id) && !present.overlaps(Models(db, run))) runs.push_back(run);
  }
  std::ranges::sort(runs, is_older);
}

}  // namespace

Baseline find_baseline(db::Connection& db, NamedRuns named, const Runs& candidate, Scope scope) {
  const auto is_candidate = [&](const RunInfo& run) { return has_run(candidate, run.id); };
  if (named.kind != "run" && named.erase_if(is_candidate) > 0 && named.commits.empty()) {
    return {named.description() + " without the candidate"};
  }
  if (named.kind == "branch") erase_own_commits(named, candidate);
  Runs runs = runs_to_compare_with(db, named, candidate);
  if (scope == Scope::Fleet) add_other_gpus(db, named, runs);
  return side_of(named, std::move(runs));
}

std::pair<Baseline, Side> find_sides(db::Connection& db, std::string_view baseline,
                                     std::string_view candidate) {
  NamedRuns before = find_named_runs(db, baseline);
  const NamedRuns after = find_named_runs(db, candidate);
  Side side =
      side_of(after, after.kind == "branch" ? newest_runs_on_each_gpu(db, after.commits) : all_runs(after));
  // A branch moves, so naming it twice is no wish to compare its runs with themselves.
  if (baseline == candidate && before.kind != "branch") return {{side}, side};
  if (!side.runs.empty())
    keep_ancestors(before, side.runs.back().commit, side.runs.back().branch, WithoutAncestor::KeepAll);
  Baseline other =
      find_baseline(db, std::move(before), side.runs, after.kind == "run" ? Scope::Job : Scope::Fleet);
  return {std::move(other), std::move(side)};
}

std::optional<RunInfo> run_before(db::Connection& db, const RunInfo& run, std::string_view branch) {
  Runs runs;
  for (const RunId previous : Predecessors(db, {}).previous_runs(run.id)) {
    std::ranges::move(
        select_runs(db, "WHERE run_id = ? AND ? IN ('', branch)", previous, std::string(branch)),
        std::back_inserter(runs));
  }
  if (runs.empty()) {
    runs = select_runs(
        db, "WHERE (time, run_id) < (?, ?) AND ? IN ('', branch) ORDER BY time DESC, run_id DESC LIMIT 1",
        run.time, run.id, std::string(branch));
  }
  if (runs.empty()) return std::nullopt;
  return std::ranges::max(
      runs, {}, [&](const RunInfo& it) { return std::tuple(it.branch == run.branch, it.time, it.id); });
}

std::vector<RunInfo> newest_runs(db::Connection& db, std::string_view branch, std::size_t last) {
  std::vector<RunInfo> runs =
      select_runs(db, "WHERE ?1 IN ('', branch) ORDER BY time DESC, run_id DESC LIMIT ?2",
                  std::string(branch), last == 0 ? -1 : static_cast<std::int64_t>(last));
  if (runs.empty() && !branch.empty()) {
    fail(ErrorKind::NotFound, "no run is of the branch '{}'; `profdb runs` lists them", branch);
  }
  return runs;
}

std::optional<std::string> main_line(db::Connection& db) {
  if (!db.find<bool>("SELECT 1 FROM runs WHERE branch <> ''")) return std::nullopt;
  if (auto main = main_branch(db, "")) return main;
  return db.find<std::string>(R"(
      SELECT coalesce(branch, '') FROM runs
      WHERE branch <> '' OR run_id NOT IN (SELECT run_id FROM run_tags WHERE key = ?)
      GROUP BY 1 ORDER BY julianday(max(time)) - julianday(min(time)) DESC, count(*) DESC)",
                              kGateTag);
}

Runs runs_of_line(db::Connection& db, const std::optional<std::string>& branch, std::size_t last) {
  return select_runs(db, R"(
      WHERE (?1 IS NULL OR coalesce(branch, '') = ?1) AND (branch <> '' OR NOT EXISTS (
        SELECT 1 FROM run_tags t WHERE t.run_id = runs.run_id AND key = ?3 AND (?1 NOT NULL OR value = ?4)))
      ORDER BY time DESC, run_id DESC LIMIT ?2)",
                     branch, last == 0 ? -1 : static_cast<std::int64_t>(last), kGateTag, kGateAgainst);
}

}  // namespace profdb::analysis
