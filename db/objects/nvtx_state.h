#pragma once

#include <memory>

#include "db/objects/action_ref.h"
#include "profdb/nvtx_state.h"

namespace profdb::db {

/// The whole state, in one statement. Null where the action has none.
std::shared_ptr<INvtxState> read_nvtx_state(const ActionRef& action);

}  // namespace profdb::db
