#include "analysis/findings/traced_programs.h"

#include <algorithm>
#include <iterator>

#include "analysis/timeline/run_rules.h"
#include "db/store/traits.h"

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
  for (const RunId run : db.list<RunId>("SELECT run_id FROM _runs ORDER BY time, run_id")) {
    if (!db::is_traced(db, run)) continue;
    auto kernels =
        db.list<std::int64_t>("SELECT DISTINCT family FROM _run_kernels WHERE run_id = ? ORDER BY 1", run);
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

Occurrences read_run_findings(db::Connection& db, const LaunchFinder& finder, const FindingFilter& filter,
                              std::span<const RunId> runs) {
  Occurrences found;
  if (!filter.takes_type("optimization") || !filter.takes_origin("rerun")) return found;
  for (const RunId run : runs) {
    if (!db::is_traced(db, run)) continue;
    const std::size_t place = finder.place_of(run);
    for (const std::string_view rule : kRunRules) found.checked[{"", std::string(rule)}].insert(place);
    for (const RunFinding& finding : run_findings(db, run)) {
      if (filter.takes_rule(finding.rule)) found.problems[{"", finding.rule}][place].about_run = finding;
    }
  }
  return found;
}

}  // namespace profdb::analysis
