#include "db/metric_attributes.h"

namespace profdb::db {

MetricAttributes attributes_of(std::string_view metric_name) {
  return {.unit = metric_name.starts_with("gpu__time_duration") ? "ns" : ""};
}

}  // namespace profdb::db
