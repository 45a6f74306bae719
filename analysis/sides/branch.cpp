#include "analysis/sides/branch.h"

#include <algorithm>
#include <cstdint>
#include <map>

#include "analysis/sides/run_selection.h"
#include "base/time.h"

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
class Collector {
 public:
  explicit Collector(db::Connection& db) : db_(db) {}

  template <class Predicate>
  void take(const Runs& commit, const Predicate& is_wanted) {
    Runs taken;
    for (const RunInfo& run : commit) {
      const Models models(db_, run);
      if (is_wanted(models) && !served_.overlaps(models)) taken.push_back(run);
    }
    for (const RunInfo& run : without_failed_attempts(db_, taken)) {
      served_.add(db_, run);
      runs_.insert(std::ranges::upper_bound(runs_, run, is_older), run);
    }
  }

  const Models& served() const { return served_; }
  const Runs& runs() const { return runs_; }

 private:
  db::Connection& db_;
  Models served_;
  Runs runs_;
};

}  // namespace

std::string gate_outcome_of(db::Connection& db, RunId run) { return tags_of(db, run)[std::string(kGateTag)]; }

Tags own_tags_of(db::Connection& db, RunId run) {
  Tags tags = tags_of(db, run);
  std::erase_if(tags, [](const auto& tag) { return tag.first == kGateTag || tag.first == kAcceptedTag; });
  return tags;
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
  Collector collector(db);
  collector.take(commits.back(), [](const Models& /*models*/) { return true; });
  // Older commits must not stand in for a newest one that measured no kernel.
  if (!collector.served().has_gpu()) return collector.runs();

  const std::int64_t oldest = parse_time(commits.back().front().time) - kRetiredAfterSeconds;
  for (auto commit = commits.rbegin() + 1; commit != commits.rend(); ++commit) {
    if (parse_time(commit->back().time) < oldest) continue;
    collector.take(*commit, [](const Models& models) { return models.has_gpu(); });
  }
  return collector.runs();
}

Runs newest_runs_on(db::Connection& db, const Commits& commits, const Models& wanted) {
  Collector collector(db);
  for (auto commit = commits.rbegin(); commit != commits.rend() && !collector.served().covers(wanted);
       ++commit) {
    collector.take(*commit, [&](const Models& models) { return wanted.overlaps(models); });
  }
  return collector.runs();
}

}  // namespace profdb::analysis
