#include "ingest/run_clock.h"

#include "db/store/reports.h"

namespace profdb::ingest {

RunClock::RunClock(db::Connection& db, RunId run, db::ReportInfo& info) {
  if (!info.may_move_origin || !info.origin_ns || !info.rank) return;
  const std::optional<std::int64_t> origin = db::nearby_origin(db, run, info.format, *info.origin_ns);
  if (!origin) return;
  shift_ns_ = *info.origin_ns - *origin;
  info.origin_ns = origin;
}

void RunClock::adjust(db::Record& record) const {
  const auto shift = [&]<class Record>(Record& it) {
    if constexpr (requires { it.start_ns.has_value(); }) {
      if (it.start_ns) *it.start_ns += shift_ns_;
    } else if constexpr (std::is_same_v<Record, db::ApiCall>) {
      it.start_ns += shift_ns_;
    }
  };
  if (shift_ns_ != 0) std::visit(shift, record);
}

}  // namespace profdb::ingest
