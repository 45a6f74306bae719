#include "db/store/writer/metric_writer.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "db/store/writer/row_batch.h"
#include "gpu/duration.h"

namespace profdb::db {
namespace {

constexpr std::string_view kDevicePrefix = "device__attribute_";
constexpr std::string_view kDurationMetric = "gpu__time_duration.sum";
constexpr std::size_t kMostRememberedSetups = 1 << 16;
// A longer row of `_values` would take a page of its own.
constexpr std::size_t kLongestTextInValues = 900;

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

/// NaN for text, and for no value.
double as_number(const Value& value) {
  const auto convert = []<class T>(const T& content) {
    if constexpr (std::is_arithmetic_v<T>) return static_cast<double>(content);
    return std::numeric_limits<double>::quiet_NaN();
  };
  return std::visit(convert, value);
}

/// Every format's launches have these under Nsight Compute's names, so that one query serves all formats.
std::vector<Metric> metrics_of_fields(const Action& action, std::optional<double> duration_ns) {
  std::vector<Metric> metrics;
  if (action.has_all_metrics) return metrics;
  const auto count = [&](std::string_view name, std::optional<std::uint64_t> value) {
    if (value) metrics.push_back({.name = name, .value = *value});
  };
  const auto product = [](const std::optional<Dim3>& size) {
    return size ? std::optional((*size)[0] * (*size)[1] * (*size)[2]) : std::nullopt;
  };
  if (duration_ns) metrics.push_back({.name = kDurationMetric, .value = *duration_ns});
  count("launch__grid_size", product(action.grid));
  count("launch__block_size", product(action.block));

  const Resources& resources = action.resources;
  if (resources.cluster) {
    count("launch__cluster_dim_x", (*resources.cluster)[0]);
    count("launch__cluster_dim_y", (*resources.cluster)[1]);
    count("launch__cluster_dim_z", (*resources.cluster)[2]);
    count("launch__cluster_size", product(resources.cluster));
  }
  count("launch__registers_per_thread", resources.registers);
  count("launch__shared_mem_per_block", resources.shared_bytes);
  count("launch__shared_mem_per_block_static", resources.static_shared_bytes);
  count("launch__shared_mem_per_block_dynamic", resources.dynamic_shared_bytes);
  count("launch__shared_mem_config_size", resources.shared_config_bytes);

  if (!action.device) return metrics;
  const Device& device = *action.device;
  if (!device.name.empty())
    metrics.push_back({.name = "device__attribute_display_name", .value = device.name});
  count("device__attribute_device_index", device.ordinal);
  count("device__attribute_compute_capability_major", device.major);
  count("device__attribute_compute_capability_minor", device.minor);
  count("device__attribute_multiprocessor_count", device.sm_count);
  return metrics;
}

/// The first that is given and possible, else the vendor's usual one; 0 if that is unknown too.
std::int64_t warp_size_of(const Device& device, const Value& attribute) {
  for (const double size : {as_number(attribute), static_cast<double>(device.warp_size.value_or(0))}) {
    if (size >= 1 && size <= 1024) return static_cast<std::int64_t>(size);
  }
  // AMD's Instinct GPUs are of generation 9. The Radeons from 10 on have narrower wavefronts.
  if (device.vendor == kAmd) return device.major >= 10 ? 32 : 64;
  return device.vendor == kNvidia ? 32 : 0;
}

}  // namespace

MetricWriter::Stored MetricWriter::write(const Action& action, std::optional<double> duration_ns) {
  // Most compiled kernels are as they were in the build before.
  if (action.workload == Workload::Compiled) return write_sets(action, duration_ns, true);
  if (!action.metrics.empty() || !gpu::is_possible_duration(duration_ns.value_or(-1)))
    return write_sets(action, duration_ns, false);

  const auto setup = std::tie(action.grid, action.block, action.resources, action.device);
  auto known = by_setup_.find(setup);
  if (known == by_setup_.end()) {
    if (by_setup_.size() >= kMostRememberedSetups) by_setup_.clear();
    known = by_setup_.emplace(setup, write_sets(action, duration_ns, true)).first;
  }
  known->second.duration_ns = duration_ns;
  return known->second;
}

MetricWriter::Stored MetricWriter::write_sets(const Action& action, std::optional<double> duration_ns,
                                              bool is_shared) {
  const std::vector<Metric> of_fields = metrics_of_fields(action, duration_ns);
  std::vector<Entry> entries;
  entries.reserve(of_fields.size() + action.metrics.size());
  for (const auto* metrics : {&of_fields, &action.metrics}) {
    for (const Metric& metric : *metrics)
      entries.push_back(
          {names_.id_of(metric), entries.size(), &metric, is_shared && metric.name == kDurationMetric});
  }
  // Rows in key order only append to their B-tree. Of two with one name, the later comes first and is kept.
  std::sort(entries.begin(), entries.end(), [](const Entry& a, const Entry& b) {
    return a.metric_id != b.metric_id ? a.metric_id < b.metric_id : a.position > b.position;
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
    static const Device unknown;
    const Device& device = action.device ? *action.device : unknown;
    const auto [known, is_new] =
        devices_.try_emplace({*stored.shared_set_id, device.vendor, device.warp_size});
    if (is_new) known->second = write_device(device, repeated);
    stored.device_id = known->second;
  }
  const std::optional<Digest> own_digest = is_shared ? digest_of_entries(own, "") : std::nullopt;
  stored.value_set_id = own_digest ? share_set(own, *own_digest) : write_set(own, std::nullopt);
  const auto duration =
      std::ranges::find(own, kDurationMetric, [](const Entry& entry) { return entry.metric->name; });
  if (duration != own.end() && !duration->metric->unit) {
    const double ns = as_number(duration->metric->value);
    stored.has_bad_duration = !gpu::is_possible_duration(ns);
    if (!stored.has_bad_duration) stored.duration_ns = ns;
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
  for (const auto& [id, position, metric, is_in_action] : entries) {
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

std::optional<std::int64_t> MetricWriter::write_device(const Device& device,
                                                       std::span<const Entry> repeated) {
  const std::optional<Digest> attributes = digest_of_entries(repeated, kDevicePrefix);
  if (!attributes) return std::nullopt;
  const auto attribute = [&](std::string_view name) {
    const auto found = std::ranges::find(repeated, std::string(kDevicePrefix).append(name),
                                         [](const Entry& entry) { return entry.metric->name; });
    return found == repeated.end() ? Value() : found->metric->value;
  };
  const std::int64_t warp_size = warp_size_of(device, attribute("warp_size"));
  const Digest digest = digest_of_device(attributes->view(), device.vendor, warp_size);
  return shared_.by_digest("_devices", digest, [&] {
    return db_.insert(R"(
        INSERT INTO _devices (digest, name, ordinal, compute_capability, sm_count, vendor, warp_size)
        VALUES (?, ?, ?, CAST(? AS INTEGER) || '.' || CAST(? AS INTEGER), ?, ?, nullif(?, 0)))",
                      digest, attribute("display_name"), attribute("device_index"),
                      attribute("compute_capability_major"), attribute("compute_capability_minor"),
                      attribute("multiprocessor_count"), unless_empty(device.vendor), warp_size);
  });
}

}  // namespace profdb::db
