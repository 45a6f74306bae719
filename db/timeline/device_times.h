#pragma once

#include <vector>

#include "db/store/connection.h"
#include "profdb/timeline.h"

namespace profdb::db {

/// By rank, then by trace and device. Empty for a run with no traced work on a GPU.
std::vector<DeviceTime> device_times(Connection& db, RunId run);

/// Without a GPU that did little beside the others: it would look idle for no fault.
std::vector<DeviceTime> working_devices(Connection& db, RunId run);

/// What a rule's speedup of a whole run is a percentage of: the mean span of those, else the time of its
/// launches.
double time_of_run(Connection& db, RunId run);

}  // namespace profdb::db
