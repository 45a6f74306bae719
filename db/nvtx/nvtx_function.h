#pragma once

struct sqlite3;

namespace profdb::sql {

/// Defines nvtx_match(action_id, filter): 1 if the action matches that one NVTX filter, else 0. Also the
/// private function that NvtxFilter uses for many names.
void add_nvtx_function(sqlite3* db);

}  // namespace profdb::sql
