#include "db/store/writer/metric_writer.h"

#include <algorithm>
#include <cmath>

#include "db/store/writer/row_batch.h"
#include "db/store/writer/value_digest.h"
#include "gpu/duration.h"

namespace profdb::db {
namespace {

constexpr std::string_view kDevicePrefix = "device__attribute_";
constexpr std::string_view kDurationMetric = "gpu__time_duration.sum";
constexpr std::size_t kMostRememberedTracedSets = 1 << 16;
constexpr std::size_t kMostRememberedCommonMetrics = 4096;
// A longer row of `_values` would take a page of its own.
constexpr std::size_t kLongestTextInValues = 900;

template <class Entries>
const Value& value_named(const Entries& entries, std::string_view name) {
  static const Value none;
  const auto found = std::find_if(entries.begin(), entries.end(),
                                  [&](const auto& entry) { return entry.metric->name == name; });
  return found == entries.end() ? none : found->metric->value;
}

bool repeats_in_every_launch(const Metric& metric) {
  return metric.instances.count == 0 &&
         (metric.name.starts_with(kDevicePrefix) || metric.name.starts_with("group:") ||
          metric.name.starts_with("breakdown:"));
}

/// Of the entries whose names start with `prefix`; nothing if there are none. The digests of the single
/// entries are combined by XOR, because their order differs between databases.
template <class Entries>
std::optional<Digest> digest_of_entries(const Entries& entries, std::string_view prefix) {
  std::optional<Digest> all;
  for (const auto& entry : entries) {
    const Metric& metric = *entry.metric;
    if (!metric.name.starts_with(prefix)) continue;
    Hasher hasher;
    hasher.field(metric.name);
    if (!entry.is_in_action) hash_value(hasher, metric.value);
    const Digest one = hasher.digest();
    auto& bytes = (all ? *all : all.emplace()).bytes;
    std::transform(bytes.begin(), bytes.end(), one.bytes.begin(), bytes.begin(), std::bit_xor<>());
  }
  return all;
}

/// Most doubles are whole numbers, which SQLite stores in 8 bytes as REAL, and in far fewer as INTEGER.
Param in_fewest_bytes(const Value& value) {
  const double* real = std::get_if<double>(&value);
  const bool is_whole =
      real != nullptr && !std::signbit(*real) && *real < 0x1p47 && *real == std::floor(*real);
  return is_whole ? Param(static_cast<std::int64_t>(*real)) : Param(value);
}

bool is_possible_duration(const Value& value) {
  const auto is_possible = []<class T>(const T& ns) {
    if constexpr (std::is_arithmetic_v<T>) return gpu::is_possible_duration(static_cast<double>(ns));
    return false;
  };
  return std::visit(is_possible, value);
}

bool is_plain_duration(const Metric& metric) {
  return metric.name == kDurationMetric && kind_of(metric.value) == ValueKind::DOUBLE && !metric.unit &&
         metric.instances.count == 0 && is_possible_duration(metric.value);
}

}  // namespace

MetricWriter::Stored MetricWriter::write(const Action& action, bool is_traced) {
  const auto write_all = [&](std::span<const Metric> all) {
    return is_traced ? write_traced(all) : write_sets(all, nullptr);
  };
  if (!action.common_metrics) return write_all(action.metrics);
  const auto write_joined = [&] {
    std::vector<Metric> all = *action.common_metrics;
    all.insert(all.end(), action.metrics.begin(), action.metrics.end());
    return write_all(all);
  };
  if (action.metrics.size() != 1 || !is_plain_duration(action.metrics.front())) return write_joined();

  auto known = by_common_metrics_.find(action.common_metrics);
  if (known == by_common_metrics_.end()) {
    Stored stored = write_joined();
    if (!stored.is_shared) return stored;
    if (by_common_metrics_.size() >= kMostRememberedCommonMetrics) by_common_metrics_.clear();
    known = by_common_metrics_.emplace(action.common_metrics, std::move(stored)).first;
  }
  known->second.duration_ns = action.metrics.front().value;
  return known->second;
}

MetricWriter::Stored MetricWriter::write_traced(std::span<const Metric> metrics) {
  const Metric* duration = nullptr;
  traced_key_.clear();
  for (const Metric& metric : metrics) {
    if (metric.unit || metric.instances.count > 0) return write_sets(metrics, nullptr);
    if (metric.name == kDurationMetric) {
      duration = &metric;
    } else {
      hash_value(traced_key_.field(metric.name), metric.value);
    }
  }
  if (duration == nullptr || !is_plain_duration(*duration)) return write_sets(metrics, nullptr);

  if (traced_.size() >= kMostRememberedTracedSets) traced_.clear();
  const auto [known, is_new] = traced_.try_emplace(traced_key_.digest());
  if (is_new) known->second = write_sets(metrics, duration);
  known->second.duration_ns = duration->value;
  return known->second;
}

MetricWriter::Stored MetricWriter::write_sets(std::span<const Metric> metrics,
                                              const Metric* traced_duration) {
  std::vector<Entry> entries;
  entries.reserve(metrics.size());
  for (const Metric& metric : metrics)
    entries.push_back({names_.id_of(metric), &metric, &metric == traced_duration});
  // Rows in key order only append to their B-tree. Of two with one name, the later comes first and is kept.
  std::sort(entries.begin(), entries.end(), [](const Entry& a, const Entry& b) {
    return a.metric_id != b.metric_id ? a.metric_id < b.metric_id : a.metric > b.metric;
  });
  const auto same_name = [](const Entry& a, const Entry& b) { return a.metric_id == b.metric_id; };
  entries.erase(std::unique(entries.begin(), entries.end(), same_name), entries.end());

  const auto own_end = std::stable_partition(entries.begin(), entries.end(), [](const Entry& entry) {
    return !repeats_in_every_launch(*entry.metric);
  });
  const std::span<const Entry> own(entries.begin(), own_end);
  const std::span<const Entry> repeated(own_end, entries.end());

  Stored stored;
  if (const std::optional<Digest> digest = digest_of_entries(repeated, "")) {
    stored.shared_set_id = share_set(repeated, *digest);
    const auto [device, is_new] = devices_.try_emplace(*stored.shared_set_id);
    if (is_new) device->second = write_device(repeated);
    stored.device_id = device->second;
  }
  const std::optional<Digest> own_digest =
      traced_duration != nullptr ? digest_of_entries(own, "") : std::nullopt;
  stored.is_shared = own_digest.has_value();
  stored.value_set_id = own_digest ? share_set(own, *own_digest) : write_set(own, std::nullopt);
  const auto duration =
      std::ranges::find(own, kDurationMetric, [](const Entry& entry) { return entry.metric->name; });
  if (duration != own.end() && !duration->metric->unit) {
    stored.has_bad_duration = !is_possible_duration(duration->metric->value);
    if (!stored.has_bad_duration) stored.duration_ns = duration->metric->value;
  }
  return stored;
}

std::int64_t MetricWriter::share_set(std::span<const Entry> entries, const Digest& digest) {
  return shared_.by_digest("_value_sets", digest, [&] { return write_set(entries, digest); });
}

std::int64_t MetricWriter::write_set(std::span<const Entry> entries, const std::optional<Digest>& digest) {
  const auto set = db_.insert("INSERT INTO _value_sets (digest) VALUES (?)", digest);
  RowBatch values(db_, "_values (value_set_id, metric_id, kind, value)");
  RowBatch instances(db_, "_instances (value_set_id, metric_id, count, id_list_id, kinds, json)");
  for (const auto& [id, metric, is_in_action] : entries) {
    const auto* text = std::get_if<std::string>(&metric->value);
    const bool is_long = text != nullptr && text->size() > kLongestTextInValues;
    values.add({set, id, is_in_action ? ValueKind::ANY : kind_of(metric->value),
                is_in_action || is_long ? Param() : in_fewest_bytes(metric->value)});
    if (is_long)
      db_.execute("INSERT INTO _long_texts (value_set_id, metric_id, text) VALUES (?, ?, ?)", set, id, *text);
    const PackedValues& packed = metric->instances;
    if (packed.count == 0) continue;
    instances.add({set, id, packed.count, metric->ids ? shared_.id_list(*metric->ids) : Param(), packed.kinds,
                   packed.json});
  }
  values.flush();
  instances.flush();
  return set;
}

std::optional<std::int64_t> MetricWriter::write_device(std::span<const Entry> repeated) {
  const std::optional<Digest> digest = digest_of_entries(repeated, kDevicePrefix);
  if (!digest) return std::nullopt;
  return shared_.by_digest("_devices", *digest, [&] {
    const auto attribute = [&](std::string_view name) -> const Value& {
      return value_named(repeated, std::string(kDevicePrefix).append(name));
    };
    return db_.insert(
        R"(
          INSERT INTO _devices (digest, name, ordinal, compute_capability, sm_count)
          VALUES (?, ?, ?, CAST(? AS INTEGER) || '.' || CAST(? AS INTEGER), ?))",
        digest, attribute("display_name"), attribute("device_index"), attribute("compute_capability_major"),
        attribute("compute_capability_minor"), attribute("multiprocessor_count"));
  });
}

}  // namespace profdb::db
