#pragma once

// The table _launch_groups.

#include <optional>
#include <vector>

#include "db/store/connection.h"
#include "db/store/writer/records.h"
#include "db/summary/launch_groups.h"

namespace profdb::db {

/// Sums up a trace's launches while they are written.
class LaunchSummaryWriter {
 public:
  LaunchSummaryWriter(Connection& db, ReportId report) : db_(db), report_(report) {}

  struct Ids {
    std::size_t idx = 0;
    std::int64_t kernel = 0;
    std::optional<std::int64_t> device;
    std::optional<std::int64_t> process;
  };

  void add(const Action& action, std::optional<std::int64_t> start_ns, const Ids& ids,
           std::optional<double> duration_ns);
  void add(const Launch& launch);
  void finish();

 private:
  Connection& db_;
  ReportId report_;
  std::optional<LaunchGrouper> grouper_{std::in_place};  ///< Empty once it is sure to get no summary.
  std::size_t launches_ = 0;
};

/// For a database of format 1.
void summarize_all_launches(Connection& db);

/// A report's groups, or those of one kernel in it, in no order; empty if the report has no summary.
std::optional<std::vector<LaunchGroup>> read_launch_summary(Connection& db, ReportId report,
                                                            std::optional<KernelId> kernel);

}  // namespace profdb::db
