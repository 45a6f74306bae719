#include "db/store/writer/metric_names.h"

#include <algorithm>
#include <utility>

#include "gpu/metric_attributes.h"

namespace profdb::db {

void MetricNames::revalidate() {
  const auto version = db_.data_version();
  const bool others_wrote = std::exchange(data_version_, version) != version;
  if (others_wrote || db_.find<std::int64_t>("SELECT max(metric_id) FROM _metric_names") < highest_id_) {
    ids_.clear();
    highest_id_ = 0;
  }
}

std::int64_t MetricNames::id_of(const Metric& metric) {
  std::string with_unit;
  if (metric.unit) with_unit.append(metric.name).append(1, '\0').append(*metric.unit);
  const std::string_view key = metric.unit ? with_unit : metric.name;
  auto found = ids_.find(key);
  if (found == ids_.end()) {
    found = ids_.emplace(key, find_or_insert(metric)).first;
    highest_id_ = std::max(highest_id_, found->second);
  }
  return found->second;
}

std::int64_t MetricNames::find_or_insert(const Metric& metric) {
  const gpu::MetricAttributes implied = gpu::attributes_of(metric.name);
  const std::string_view unit = metric.unit.value_or(implied.unit);
  const auto id = db_.find<std::int64_t>("SELECT metric_id FROM _metric_names WHERE name = ? AND unit = ?",
                                         metric.name, unit);
  return id ? *id
            : db_.insert(
                  "INSERT INTO _metric_names (name, unit, type, subtype, rollup, better) VALUES (?, ?, ?, ?, "
                  "?, ?)",
                  metric.name, unit, implied.type, unless_empty(implied.subtype),
                  unless_empty(implied.rollup), metric.better);
}

}  // namespace profdb::db
