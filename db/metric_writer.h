#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "db/connection.h"
#include "db/records.h"
#include "db/shared_rows.h"

namespace profdb::db {

/// Stores the metrics of actions. Like SharedRows, it lives no longer than one transaction.
class MetricWriter {
 public:
  /// What the action's own row takes from its metrics.
  struct Stored {
    std::int64_t value_set_id = 0;
    std::optional<std::int64_t> device_id;
    std::optional<std::int64_t> device_set_id;
    Value duration_ns;
  };

  MetricWriter(Connection& db, SharedRows& shared) : db_(db), shared_(shared) {}

  Stored write(std::span<const Metric> metrics);

 private:
  struct Entry {
    std::int64_t metric_id;
    const Metric* metric;
  };
  struct TextHash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  std::int64_t metric_id(const Metric& metric);
  std::int64_t find_or_insert_name(const Metric& metric);
  std::int64_t write_set(std::span<const Entry> entries, const std::optional<Digest>& digest);
  std::optional<std::int64_t> write_device(std::span<const Entry> repeated);

  Connection& db_;
  SharedRows& shared_;
  std::unordered_map<std::string, std::int64_t, TextHash, std::equal_to<>> metric_ids_;
  std::unordered_map<std::int64_t, std::optional<std::int64_t>> devices_;  ///< By shared set.
};

}  // namespace profdb::db
