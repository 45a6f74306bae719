#pragma once

#include <span>
#include <string>
#include <vector>

#include "db/store/connection.h"
#include "profdb/timeline.h"

namespace profdb::db {

/// By rank, then by trace and device. Empty for a run with no traced work on a GPU.
/// `communication` has the user's patterns for further kernels that communicate. A trace in which one of
/// them fits is read whole.
std::vector<DeviceTime> device_times(Connection& db, RunId run,
                                     std::span<const std::string> communication = {});

/// Without a GPU that did little beside the others: it would look idle for no fault.
std::vector<DeviceTime> working_devices(std::vector<DeviceTime> devices);

/// What a rule's speedup of a whole run is a percentage of: the mean length of those, else the time of its
/// launches.
double time_of_run(Connection& db, RunId run);

}  // namespace profdb::db
