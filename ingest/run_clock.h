#pragma once

#include "db/store/connection.h"
#include "db/store/writer/records.h"

namespace profdb::ingest {

/// Puts the trace of a rank on the clock of those that its run has already.
class RunClock {
 public:
  /// Moves the report's origin to theirs.
  RunClock(db::Connection& db, RunId run, db::ReportInfo& info);

  void adjust(db::Record& record) const;

 private:
  std::int64_t shift_ns_ = 0;
};

}  // namespace profdb::ingest
