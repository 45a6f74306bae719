#pragma once

#include <vector>

#include "compare/comparison.h"
#include "db/connection.h"

namespace profdb::compare {

/// The few that moved most: resources first, then work and traffic, then stalls.
std::vector<MovedMetric> moved_metrics(db::Connection& db, ActionId baseline, ActionId candidate);

}  // namespace profdb::compare
