#pragma once

#include <memory>

#include "db/objects/action_ref.h"
#include "db/store/writer/records.h"
#include "profdb/nvtx_state.h"

namespace profdb::db {

/// The whole state of a row of `_actions` or `_nvtx_states`, in one statement. Nothing where it has none.
std::optional<std::vector<NvtxDomain>> read_nvtx_domains(Connection& db, std::string_view table,
                                                         std::int64_t id);

/// Null where the action has none.
std::shared_ptr<INvtxState> read_nvtx_state(const ActionRef& action);

}  // namespace profdb::db
