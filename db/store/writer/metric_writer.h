#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "db/store/connection.h"
#include "db/store/writer/metric_names.h"
#include "db/store/writer/records.h"
#include "db/store/writer/shared_rows.h"
#include "db/store/writer/value_digest.h"

namespace profdb::db {

/// Stores the metrics of actions. Like SharedRows, it lives no longer than one transaction.
class MetricWriter {
 public:
  /// What the action's own row takes from its metrics.
  struct Stored {
    std::int64_t value_set_id = 0;
    std::optional<std::int64_t> device_id;
    std::optional<std::int64_t> shared_set_id;
    Value duration_ns;
    bool has_bad_duration = false;  ///< The metric is there, but is no time that a launch can take.
    bool is_shared = false;         ///< Other actions may have the same `value_set_id`.
  };

  MetricWriter(Connection& db, SharedRows& shared, MetricNames& names)
      : db_(db), shared_(shared), names_(names) {}

  /// A trace repeats a few kinds of launches many times, and only their durations differ. So those launches
  /// share one set of values, in which a row of kind 1 stands for the duration in each action's own row.
  Stored write(const Action& action, bool is_traced);

 private:
  struct Entry {
    std::int64_t metric_id;
    const Metric* metric;
    bool is_in_action = false;  ///< Its value is `_actions.duration_ns`.
  };

  Stored write_traced(std::span<const Metric> metrics);
  /// With a `traced_duration`, which is one of the `metrics`, the action's own set is shared too.
  Stored write_sets(std::span<const Metric> metrics, const Metric* traced_duration);
  std::int64_t share_set(std::span<const Entry> entries, const Digest& digest);
  std::int64_t write_set(std::span<const Entry> entries, const std::optional<Digest>& digest);
  std::optional<std::int64_t> write_device(std::span<const Entry> repeated);

  Connection& db_;
  SharedRows& shared_;
  MetricNames& names_;
  std::unordered_map<std::int64_t, std::optional<std::int64_t>> devices_;  ///< By shared set.
  std::unordered_map<Digest, Stored, DigestHash> traced_;  ///< By all metrics but the duration.
  /// The same, by `Action::common_metrics`, where those are all but the duration.
  std::unordered_map<std::shared_ptr<const std::vector<Metric>>, Stored> by_common_metrics_;
  FieldBuffer traced_key_;
};

}  // namespace profdb::db
