#pragma once

#include "db/store/connection.h"

namespace profdb::sql {

/// Defines nvtx_match(action_id, filter): 1 if the action matches that one NVTX filter, else 0. Also
/// _nvtx_selects(nvtx_state_id, packed filters), which NvtxFilter uses for many names.
void register_nvtx_functions(db::Connection& db);

}  // namespace profdb::sql
