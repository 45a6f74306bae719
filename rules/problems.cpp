#include "rules/problems.h"

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <tuple>

namespace profdb::rules {
namespace {

const std::set<std::size_t>& runs_checked(const Sightings& sightings, const ProblemKey& key) {
  static const std::set<std::size_t> none;
  const auto found = sightings.checked.find({key.device, key.rule});
  return found == sightings.checked.end() ? none : found->second;
}

/// Returns whether the problem is gone.
bool set_dates(Problem& problem, const Sightings& history, const SightingReader& reader) {
  const auto& runs = history.problems.at(problem.key);
  problem.first_seen = reader.run_name(runs.begin()->first);
  problem.last_seen = reader.run_name(runs.rbegin()->first);
  const std::set<std::size_t>& checked = runs_checked(history, problem.key);
  const auto next = checked.upper_bound(runs.rbegin()->first);
  if (next == checked.end()) return false;
  if (!problem.sighting.is_change) problem.fixed_in = reader.run_name(*next);
  return true;
}

void add_from_history(SightingReader& reader, const ProblemQuery& query, std::size_t family,
                      std::vector<Problem>& problems) {
  const Sightings history = reader.read(query.families[family]);
  for (const auto& [key, runs] : history.problems) {
    const auto& [run, sighting] = *runs.rbegin();
    Problem& problem =
        problems.emplace_back(Problem{family, key, ProblemStatus::Open, reader.run_name(run), sighting});
    if (set_dates(problem, history, reader)) {
      problem.status = sighting.is_change ? ProblemStatus::Past : ProblemStatus::Fixed;
    }
  }
}

void add_from_runs(SightingReader& reader, const ProblemQuery& query, std::size_t family,
                   std::vector<Problem>& problems) {
  const std::array ids = {*query.run, query.baseline.value_or(*query.run)};
  const Sightings sightings = reader.read(query.families[family], ids);
  const std::size_t run = reader.place_of(ids[0]);
  const std::size_t baseline = reader.place_of(ids[1]);

  for (const auto& [key, runs] : sightings.problems) {
    const std::size_t shown = runs.contains(run) ? run : baseline;
    Problem problem{family, key, ProblemStatus::Open, reader.run_name(shown), runs.at(shown)};
    const std::set<std::size_t>& checked = runs_checked(sightings, key);
    if (shown != run) {
      if (problem.sighting.is_change) continue;
      problem.status = checked.contains(run) ? ProblemStatus::Fixed : ProblemStatus::Unchecked;
    } else if (query.baseline) {
      const bool persists = run == baseline || (runs.contains(baseline) && !problem.sighting.is_change);
      problem.status = persists ? ProblemStatus::Persisting : ProblemStatus::New;
      problem.baseline_unchecked = !persists && !checked.contains(baseline);
    }
    problems.push_back(std::move(problem));
  }
}

auto rank_of(const Problem& problem) {
  const Sighting& seen = problem.sighting;
  return std::make_tuple(problem.status, -seen.at_stake_ns.value_or(0), -seen.kernel_ns, -seen.gravity(),
                         problem.family, std::cref(problem.key));
}

}  // namespace

std::string_view name_of(ProblemStatus status) {
  constexpr std::array kNames = {"new", "persisting", "open", "fixed", "unchecked", "past"};
  return kNames.at(static_cast<std::size_t>(status));
}

std::vector<Problem> find_problems(db::Connection& db, const ProblemQuery& query) {
  SightingReader reader(db, query.filter);
  std::vector<Problem> problems;
  for (std::size_t family = 0; family < query.families.size(); ++family) {
    (query.run ? add_from_runs : add_from_history)(reader, query, family, problems);
  }
  std::sort(problems.begin(), problems.end(),
            [](const Problem& a, const Problem& b) { return rank_of(a) < rank_of(b); });
  return problems;
}

void add_dates(db::Connection& db, const ProblemQuery& query, std::span<Problem> problems) {
  std::map<std::size_t, std::vector<Problem*>> by_family;
  for (Problem& problem : problems) {
    if (problem.first_seen.empty()) by_family[problem.family].push_back(&problem);
  }
  SightingReader reader(db, query.filter);
  for (const auto& [family, undated] : by_family) {
    const Sightings history = reader.read(query.families[family]);
    for (Problem* problem : undated) set_dates(*problem, history, reader);
  }
}

}  // namespace profdb::rules
