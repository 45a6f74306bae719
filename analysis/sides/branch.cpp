#include "analysis/sides/branch.h"

#include <algorithm>
#include <cstdint>
#include <map>

#include "base/git.h"
#include "base/time.h"
#include "db/store/runs.h"

namespace profdb::analysis {
namespace {

constexpr std::int64_t kRetiredAfterSeconds = std::int64_t{30} * 24 * 3600;

/// A job that failed its gate and passed when it was tried again had a bad machine the first time. Those slow
/// runs would outvote the good one. Jobs are the same if their GPU and their other tags are.
Runs without_failed_attempts(db::Connection& db, const Runs& runs) {
  struct Job {
    Models models;
    Tags tags;
    std::string outcome;
  };
  std::vector<Job> jobs;
  for (const RunInfo& run : runs)
    jobs.push_back({Models(db, run), own_tags_of(db, run.id), gate_outcome_of(db, run.id)});
  Runs kept;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const auto passed_instead = [&](const Job& other) {
      return other.outcome == kGatePassed && other.tags == jobs[i].tags &&
             other.models.covers(jobs[i].models);
    };
    const bool has_failed = jobs[i].outcome == kGateFailed || jobs[i].outcome == kGateUndecided;
    if (!has_failed || std::ranges::none_of(jobs, passed_instead)) kept.push_back(runs[i]);
  }
  return kept;
}

/// Takes commits from the newest to the oldest. A GPU that has run one of them is served.
struct NewestRuns {
  db::Connection& db;
  Models served;
  Runs runs;

  template <class Predicate>
  void take(const Runs& commit, const Predicate& is_wanted) {
    Runs taken;
    for (const RunInfo& run : commit) {
      const Models models(db, run);
      if (is_wanted(models) && !served.overlaps(models)) taken.push_back(run);
    }
    for (const RunInfo& run : without_failed_attempts(db, taken)) {
      served.add(db, run);
      runs.insert(std::ranges::upper_bound(runs, run, is_older), run);
    }
  }
};

}  // namespace

std::string gate_outcome_of(db::Connection& db, RunId run) {
  return db::find_tag(db, run, kGateTag).value_or("");
}

Tags own_tags_of(db::Connection& db, RunId run) {
  return db.list<std::string>(
      "SELECT key || '=' || value FROM run_tags WHERE run_id = ? AND key NOT IN (?, ?) ORDER BY key", run,
      kGateTag, kAcceptedTag);
}

bool is_set_aside(db::Connection& db, const RunInfo& run) {
  const std::string outcome = gate_outcome_of(db, run.id);
  return outcome == kGateFailed || outcome == kGateUnfinished || outcome == kGateAgainst;
}

std::optional<RunInfo> last_run_excused_by(db::Connection& db, std::string_view acceptance,
                                           const RunInfo& until) {
  const Runs runs = select_runs(db, R"(
      WHERE run_id IN (SELECT run_id FROM run_tags WHERE key = ? AND instr(value, ?))
        AND coalesce(branch, '') = ? AND (time, run_id) <= (?, ?))",
                                kAcceptedTag, acceptance, until.branch, until.time, until.id);
  return runs.empty() ? std::nullopt : std::optional(runs.back());
}

std::vector<std::string> main_branch_names(const std::string& default_branch) {
  if (!default_branch.empty()) return {default_branch, "main", "master"};
  constexpr std::string_view kOrigin = "origin/";
  const std::string head =
      git({"symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD"}).value_or("");
  if (head.starts_with(kOrigin)) return {head.substr(kOrigin.size()), "main", "master"};
  return {"main", "master"};
}

std::optional<std::string> main_branch(db::Connection& db, const std::string& default_branch) {
  for (const std::string& name : main_branch_names(default_branch)) {
    if (db.find<bool>("SELECT 1 FROM runs WHERE branch = ?", name)) return name;
  }
  return std::nullopt;
}

Commits group_by_commit(const Runs& runs) {
  Commits commits;
  std::map<std::string, std::vector<std::size_t>> by_start;
  for (const RunInfo& run : runs) {
    if (run.commit.empty()) {
      commits.push_back({run});
      continue;
    }
    std::vector<std::size_t>& similar = by_start[run.commit.substr(0, kShortestAbbreviation)];
    const auto same = std::ranges::find_if(
        similar, [&](std::size_t i) { return is_same_commit(commits[i].front().commit, run.commit); });
    if (same != similar.end()) {
      commits[*same].push_back(run);
    } else {
      similar.push_back(commits.size());
      commits.push_back({run});
    }
  }
  return commits;
}

Runs newest_runs_on_each_gpu(db::Connection& db, const Commits& commits) {
  if (commits.empty()) return {};
  NewestRuns newest{db};
  newest.take(commits.back(), [](const Models& /*models*/) { return true; });
  // Older commits must not stand in for a newest one that measured no kernel.
  if (!newest.served.has_gpu()) return newest.runs;

  const std::int64_t oldest = parse_time(commits.back().front().time) - kRetiredAfterSeconds;
  for (auto commit = commits.rbegin() + 1; commit != commits.rend(); ++commit) {
    if (parse_time(commit->back().time) < oldest) continue;
    newest.take(*commit, [](const Models& models) { return models.has_gpu(); });
  }
  return newest.runs;
}

Runs newest_runs_on(db::Connection& db, const Commits& commits, const Models& wanted) {
  NewestRuns newest{db};
  for (auto commit = commits.rbegin(); commit != commits.rend() && !newest.served.covers(wanted); ++commit)
    newest.take(*commit, [&](const Models& models) { return wanted.overlaps(models); });
  return newest.runs;
}

}  // namespace profdb::analysis
