#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <tuple>

#include "db/store/connection.h"
#include "db/store/writer/metric_names.h"
#include "db/store/writer/records.h"
#include "db/store/writer/shared_rows.h"

namespace profdb::db {

/// Stores the metrics of actions. Like SharedRows, it lives no longer than one transaction.
class MetricWriter {
 public:
  /// What the action's own row takes from its metrics.
  struct Stored {
    std::int64_t value_set_id = 0;
    std::optional<std::int64_t> device_id;
    std::optional<std::int64_t> shared_set_id;
    std::optional<double> duration_ns;
    bool has_bad_duration = false;  ///< The metric is there, but is no time that a launch can take.
  };

  MetricWriter(Connection& db, SharedRows& shared, MetricNames& names)
      : db_(db), shared_(shared), names_(names) {}

  /// A trace repeats a few kinds of launches many times, and only their durations differ. So those launches
  /// share one set of values, in which a row of kind 1 stands for the duration in each action's own row.
  Stored write(const Action& action, std::optional<double> duration_ns);

 private:
  /// All that tells the metrics of such launches apart.
  using Setup =
      std::tuple<std::optional<Dim3>, std::optional<Dim3>, Resources, std::shared_ptr<const Device>>;
  /// A shared set, and the device's vendor and warp size.
  using DeviceKey = std::tuple<std::int64_t, std::string_view, std::optional<std::int64_t>>;

  struct Entry {
    std::int64_t metric_id;
    std::size_t position;
    const Metric* metric;
    bool is_in_action = false;  ///< Its value is `_actions.duration_ns`.
  };

  /// With `is_shared`, the action's own set is shared too.
  Stored write_sets(const Action& action, std::optional<double> duration_ns, bool is_shared);
  std::int64_t share_set(std::span<const Entry> entries, const Digest& digest);
  std::int64_t write_set(std::span<const Entry> entries, const std::optional<Digest>& digest);
  std::optional<std::int64_t> write_device(const Device& device, std::span<const Entry> repeated);

  Connection& db_;
  SharedRows& shared_;
  MetricNames& names_;
  std::map<DeviceKey, std::optional<std::int64_t>> devices_;
  std::map<Setup, Stored, std::less<>> by_setup_;
};

}  // namespace profdb::db
