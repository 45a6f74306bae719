#include "analysis/timeline/traced_run.h"

#include "base/fail.h"
#include "db/store/runs.h"
#include "db/store/traits.h"

namespace profdb::analysis {

constexpr std::string_view kHowToTrace = "this needs a trace of Nsight Systems or PyTorch";

RunId traced_run(db::Connection& db, const std::string& name) {
  if (name.empty()) {
    const auto newest = db.find<RunId>(R"(
        SELECT run_id FROM runs u JOIN reports USING (run_id) JOIN formats USING (format)
        WHERE has_timeline ORDER BY u.time DESC, run_id DESC)");
    if (!newest) fail(ErrorKind::NotFound, "no run has a trace; {}", kHowToTrace);
    return *newest;
  }
  const RunId run = db::find_run(db, name);
  if (!db::is_traced(db, run))
    fail(ErrorKind::NotFound, "the run '{}' has no trace; {}", db::run_name(db, run), kHowToTrace);
  return run;
}

}  // namespace profdb::analysis
