#pragma once

#include <memory>
#include <string>

#include "db/objects/measurements.h"
#include "profdb/metric.h"

namespace profdb::db {

std::shared_ptr<IMetric> make_measured_metric(std::shared_ptr<Measurements> source,
                                              Measurements::Entry entry);

/// A metric in memory, with no value yet.
std::shared_ptr<IMutableMetric> make_added_metric(std::string name);

}  // namespace profdb::db
