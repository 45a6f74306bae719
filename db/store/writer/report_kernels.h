#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <tuple>

#include "db/store/connection.h"
#include "db/store/writer/records.h"
#include "profdb/ids.h"

namespace profdb::db {

/// Takes all actions of one report in their order, and writes its rows of `_report_kernels`, inside the
/// caller's transaction.
class KernelSummary {
 public:
  void add(std::int64_t kernel_id, std::optional<std::int64_t> device_id, const Value& duration_ns);
  void write(Connection& db, ReportId report) const;

 private:
  /// A kernel and its device.
  using Key = std::pair<std::int64_t, std::optional<std::int64_t>>;
  struct Launches {
    std::int64_t first = 0;
    std::int64_t count = 0;
    std::optional<double> total_ns;
  };

  std::map<Key, Launches> launches_;
  std::int64_t count_ = 0;
};

}  // namespace profdb::db
