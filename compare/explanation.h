#pragma once

#include "compare/comparison.h"
#include "db/connection.h"

namespace profdb::compare {

/// What differs between two launches of a kernel. It shows what moved together, which need not be a cause.
Explanation explain(db::Connection& db, ActionId baseline, ActionId candidate);

}  // namespace profdb::compare
