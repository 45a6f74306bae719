#pragma once

// Digests that tell cheaply whether work that was done on a run still holds.

#include <string>
#include <vector>

#include "db/store/connection.h"
#include "profdb/ids.h"

namespace profdb::db {

struct RunIdentity {
  RunId run{};
  std::string uid;  ///< Random bytes, which its copies in other databases share.
  bool has_reports = false;
};

/// In the order of history.
std::vector<RunIdentity> run_identities(Connection& db);

/// No run has ever had a higher id in this database.
RunId highest_run_id(Connection& db);

/// Of its fields, its tags and which reports it has.
Digest digest_of_run(Connection& db, RunId run);

/// Changes whenever its rows in any view do: also when it is recorded into or thinned, or when rules run. It
/// reads no values of metrics.
Digest digest_of_rows_in_run(Connection& db, RunId run);

/// Of the results in all runs, but for those that `rules run` stored for this rule.
Digest digest_of_other_results(Connection& db, const std::string& rule);

}  // namespace profdb::db
