#include "analysis/findings/occurrences.h"

#include <algorithm>
#include <iterator>

#include "db/kernels/namesakes.h"
#include "db/store/traits.h"
#include "db/timeline/device_times.h"
#include "rules/run_pass.h"

namespace profdb::analysis {
namespace {

bool are_alike(const std::vector<std::int64_t>& a, const std::vector<std::int64_t>& b) {
  std::vector<std::int64_t> shared;
  std::ranges::set_intersection(a, b, std::back_inserter(shared));
  return 2 * shared.size() >= std::max(a.size(), b.size());
}

}  // namespace

std::vector<std::vector<RunId>> traced_programs(db::Connection& db) {
  std::vector<std::vector<RunId>> programs;
  std::vector<std::vector<std::int64_t>> last_kernels;
  for (const RunId run : db.list<RunId>("SELECT run_id FROM runs ORDER BY time, run_id")) {
    if (!db::is_traced(db, run) && db::messages_about(db, run).empty()) continue;
    auto kernels = kernels::families_of(db, run);
    std::size_t program = programs.size();
    while (program > 0 && !are_alike(last_kernels[program - 1], kernels)) --program;
    if (program == 0) {
      programs.emplace_back();
      last_kernels.emplace_back();
      program = programs.size();
    }
    programs[program - 1].push_back(run);
    last_kernels[program - 1] = std::move(kernels);
  }
  return programs;
}

Occurrences read_run_findings(db::ObjectStore& store, const LaunchFinder& finder, const FindingFilter& filter,
                              std::span<const RunId> runs) {
  Occurrences found;
  if (!filter.takes_origin("rerun")) return found;
  for (const RunId run : runs) {
    const std::size_t place = finder.place_of(run);
    const rules::RunResults results =
        rules::results_of_run(store, run, db::device_times(store.db(), run, filter.communication));
    for (const std::string& rule : results.done) found.checked[{"", rule}].insert(place);
    for (const std::string& rule : results.failed) {
      if (filter.takes_rule(rule)) found.crashed[rule] = place;
    }
    for (const RunFinding& it : results.findings) {
      if (!filter.takes_rule(it.rule) || !filter.takes_type(it.type)) continue;
      // A built-in rule has one thing to say, under a title that goes with the details.
      ProblemKey key{"", it.rule, it.author == RuleAuthor::Profdb ? "" : topic_of(it.title, it.message)};
      while (found.problems[key].contains(place)) ++key.ordinal;
      found.problems[key][place] = {.author = it.author, .about_run = it};
    }
  }
  return found;
}

}  // namespace profdb::analysis
