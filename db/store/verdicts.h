#pragma once

#include "db/store/connection.h"
#include "profdb/comparison.h"

namespace profdb::db {

/// With the candidate's last run, if it has any, in place of earlier ones. It has a transaction of its own.
void store_verdicts(Connection& db, const Comparison& comparison);

}  // namespace profdb::db
