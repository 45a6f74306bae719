#pragma once

// The launches that findings can be about. A trace has millions, so of those only the ones with a result.

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <functional>
#include "db/nvtx/nvtx_filter.h"
#include "db/store/connection.h"
#include "profdb/ids.h"

namespace profdb::db {

struct JudgedLaunch {
  ActionId action{};
  KernelId kernel{};
  std::size_t run = 0;  ///< Its place in history.
  std::string device;
  double duration_ns = 0;
  std::optional<bool> debug_build;
  bool is_traced = false;
  std::string compute_capability;
  bool is_launch = true;  ///< And no benchmark result or compiled kernel.
  /// If not 0, it is the longest of so many traced launches that are alike, and `duration_ns` is their sum.
  std::size_t stands_for = 0;
};

class LaunchFinder {
 public:
  /// Given a launch or two, it knows only their runs, and so costs the same in any history.
  LaunchFinder(Connection& db, const sql::NvtxFilter& nvtx, std::optional<ActionId> one = {},
               std::optional<ActionId> other = {});

  /// In one run, else in all of history. For a trace, it adds one launch for each set of launches that the
  /// built-in rules cannot tell apart, unless `has_results` holds for the kernel's first launch.
  std::vector<JudgedLaunch> of_kernels(std::span<const KernelId> kernels, std::optional<RunId> run,
                                       const std::function<bool(ActionId)>& has_results);
  /// The places of the runs that have it.
  std::vector<std::size_t> runs_with(KernelId kernel);

  /// Throws if there is none. The filter does not apply.
  JudgedLaunch of_action(ActionId action);

  /// The `rule_id` of every result that is not a skip. The filter does not apply.
  std::vector<std::int64_t> applied_rules(std::optional<RunId> run);

  /// Oldest first.
  const std::vector<RunId>& runs() const { return runs_; }
  std::size_t place_of(RunId run) const { return places_.at(run); }
  const std::string& run_name(std::size_t place) const { return run_names_[place]; }

 private:
  struct StoredReport {
    ReportId id{};
    std::size_t run = 0;
    bool is_trace = false;
  };
  using ReportsOfKernels = std::map<KernelId, std::vector<StoredReport>>;

  const ReportsOfKernels& reports_in(std::optional<RunId> run);
  std::vector<JudgedLaunch> read(const StoredReport& report, std::string_view source,
                                 std::vector<Param> params);
  std::vector<JudgedLaunch> alike(const StoredReport& report, KernelId kernel);
  const std::vector<JudgedLaunch>& traced(const StoredReport& report, KernelId kernel);

  Connection* db_;
  sql::NvtxFilter filter_;
  sql::Condition nvtx_;
  std::vector<RunId> runs_;
  std::vector<std::string> run_names_;
  std::map<RunId, std::size_t> places_;
  std::map<std::optional<RunId>, ReportsOfKernels> reports_;
  std::map<ReportId, std::map<KernelId, std::vector<JudgedLaunch>>> traces_;
};

}  // namespace profdb::db
