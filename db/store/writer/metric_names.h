#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/text_map.h"
#include "db/store/connection.h"
#include "db/store/writer/records.h"

namespace profdb::db {

/// The ids of metric names, which are stored when first seen. Reports repeat each other's thousand names, so
/// one of these can serve a series of transactions.
class MetricNames {
 public:
  explicit MetricNames(Connection& db) : db_(db) {}

  /// At the start of a transaction: forgets the ids if a rollback, or another process, may have voided them.
  void revalidate();

  std::int64_t id_of(const Metric& metric);

 private:
  std::int64_t find_or_insert(const Metric& metric);

  Connection& db_;
  TextMap<std::int64_t> ids_;
  std::int64_t highest_id_ = 0;
  std::optional<std::int64_t> data_version_;
};

}  // namespace profdb::db
