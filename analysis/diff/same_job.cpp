#include "analysis/diff/same_job.h"

#include <cmath>

#include "analysis/diff/parts.h"

namespace profdb::analysis {
namespace {

AllLaunches launches_like(db::Connection& db, ActionId action) {
  return db
      .rows<AllLaunches, 2>(R"(
      SELECT count(*), total(a.duration_ns) FROM actions one CROSS JOIN actions a USING (report_id, kernel_id)
      WHERE one.action_id = ? AND a.duration_ns > 0)",
                            action)
      .front();
}

}  // namespace

JobMatch match_jobs(db::Connection& db, const ProfilePair& pair) {
  constexpr double kSameWork = 1.15;
  Explanation explanation;
  add_work(pair, explanation);
  JobMatch match{.is_other_problem = pair.before.debug_build != pair.after.debug_build};
  if (explanation.work.empty()) {
    match.is_other_problem |= !explanation.caveats.empty();
    return match;
  }
  const WorkDone& work = explanation.work.front();
  match.has_same_work = !work.differs;
  match.has_same_arithmetic = work.kind == WorkKind::Arithmetic && !work.differs;
  if (work.differs) {
    match.before = launches_like(db, pair.before.action->id());
    match.after = launches_like(db, pair.after.action->id());
    const double in_all = work.candidate * static_cast<double>(match.after.count) /
                          (work.baseline * static_cast<double>(match.before.count));
    match.is_shared_out =
        match.before.count != match.after.count && std::abs(std::log(in_all)) < std::log(kSameWork);
  }
  match.is_other_problem |= !explanation.caveats.empty() && !match.is_shared_out;
  return match;
}

}  // namespace profdb::analysis
