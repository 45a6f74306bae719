#include "db/metric_writer.h"

#include <algorithm>
#include <array>

#include "db/metric_attributes.h"
#include "db/row_batch.h"
#include "db/value_digest.h"

namespace profdb::db {
namespace {

constexpr std::string_view kDevicePrefix = "device__attribute_";

template <class Entries>
const Value& value_named(const Entries& entries, std::string_view name) {
  static const Value none;
  const auto found = std::find_if(entries.begin(), entries.end(),
                                  [&](const auto& entry) { return entry.metric->name == name; });
  return found == entries.end() ? none : found->metric->value;
}

/// Combines by XOR, because the order of the entries differs between databases.
template <class Entries>
Digest unordered_digest(const Entries& entries) {
  Digest all;
  for (const auto& entry : entries) {
    Hasher hasher;
    hash_value(hasher.field(entry.metric->name), entry.metric->value);
    const Digest one = hasher.digest();
    std::transform(all.bytes.begin(), all.bytes.end(), one.bytes.begin(), all.bytes.begin(),
                   std::bit_xor<>());
  }
  return all;
}

}  // namespace

MetricWriter::Stored MetricWriter::write(std::span<const Metric> metrics) {
  std::vector<Entry> entries;
  entries.reserve(metrics.size());
  for (const Metric& metric : metrics) entries.push_back({metric_id(metric), &metric});
  // Rows in key order only append to their B-tree. Of two with one name, the later comes first and is kept.
  std::sort(entries.begin(), entries.end(), [](const Entry& a, const Entry& b) {
    return a.metric_id != b.metric_id ? a.metric_id < b.metric_id : a.metric > b.metric;
  });
  const auto same_name = [](const Entry& a, const Entry& b) { return a.metric_id == b.metric_id; };
  entries.erase(std::unique(entries.begin(), entries.end(), same_name), entries.end());

  const auto own_end = std::stable_partition(entries.begin(), entries.end(), [](const Entry& entry) {
    return !entry.metric->name.starts_with(kDevicePrefix) || entry.metric->instances.count > 0;
  });
  const std::span<const Entry> own(entries.begin(), own_end);
  const std::span<const Entry> attributes(own_end, entries.end());

  Stored stored;
  if (!attributes.empty()) {
    stored.device_id = write_device(attributes);
    stored.device_set_id =
        db_.find<std::int64_t>("SELECT value_set_id FROM _devices WHERE device_id = ?", stored.device_id);
  }
  stored.value_set_id = write_set(own);
  const Value& duration = value_named(own, "gpu__time_duration.sum");
  const bool is_in_ns = std::ranges::none_of(own, [](const Entry& entry) {
    return entry.metric->unit && entry.metric->name == "gpu__time_duration.sum";
  });
  if (is_in_ns && kind_of(duration) != ValueKind::STRING) stored.duration_ns = duration;
  return stored;
}

std::int64_t MetricWriter::metric_id(const Metric& metric) {
  std::string with_unit;
  if (metric.unit) with_unit.append(metric.name).append(1, '\0').append(*metric.unit);
  const std::string_view key = metric.unit ? with_unit : metric.name;
  auto found = metric_ids_.find(key);
  if (found == metric_ids_.end()) found = metric_ids_.emplace(key, find_or_insert_name(metric)).first;
  return found->second;
}

std::int64_t MetricWriter::find_or_insert_name(const Metric& metric) {
  const MetricAttributes implied = attributes_of(metric.name);
  const std::string_view unit = metric.unit.value_or(implied.unit);
  const auto id = db_.find<std::int64_t>("SELECT metric_id FROM _metric_names WHERE name = ? AND unit = ?",
                                         metric.name, unit);
  return id ? *id
            : db_.insert("INSERT INTO _metric_names VALUES (NULL, ?, ?, ?, ?, ?)", metric.name, unit,
                         implied.type, unless_empty(implied.subtype), unless_empty(implied.rollup));
}

std::int64_t MetricWriter::write_set(std::span<const Entry> entries) {
  const auto set = db_.insert("INSERT INTO _value_sets VALUES (NULL)");
  RowBatch values(db_, "_values");
  RowBatch instances(db_, "_instances");
  for (const auto& [id, metric] : entries) {
    values.add({set, id, kind_of(metric->value), metric->value});
    const PackedValues& packed = metric->instances;
    if (packed.count == 0) continue;
    instances.add({set, id, packed.count, metric->ids ? shared_.id_list(*metric->ids) : Param(), packed.kinds,
                   packed.json});
  }
  values.flush();
  instances.flush();
  return set;
}

std::int64_t MetricWriter::write_device(std::span<const Entry> attributes) {
  const Digest digest = unordered_digest(attributes);
  return shared_.by_digest("_devices", digest, [&] {
    const auto attribute = [&](std::string_view name) -> const Value& {
      return value_named(attributes, std::string(kDevicePrefix).append(name));
    };
    return db_.insert(
        "INSERT INTO _devices VALUES (NULL, ?, ?, ?, CAST(? AS INTEGER) || '.' || CAST(? AS INTEGER), ?, ?)",
        digest, attribute("display_name"), attribute("device_index"), attribute("compute_capability_major"),
        attribute("compute_capability_minor"), attribute("multiprocessor_count"), write_set(attributes));
  });
}

}  // namespace profdb::db
