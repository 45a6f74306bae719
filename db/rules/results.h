#pragma once

// Reading what rules have said. db/store/writer/rule_result.h writes it.

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "db/nvtx/nvtx_filter.h"
#include "db/store/connection.h"
#include "profdb/ids.h"
#include "profdb/rule_results.h"

namespace profdb::db {

struct StoredResult {
  std::int64_t id = 0;
  std::string title;
  std::string section;
  std::string version;
  std::string status;
  std::string attachment;  ///< Of the kind that was asked for.
};

/// What `rules run` has stored for an action, by the identifier of the rule.
std::map<std::string, StoredResult> rerun_results_of(Connection& db, ActionId action,
                                                     std::string_view kind = "");

struct LaunchResults {
  ActionId action{};
  std::int64_t results = 0;
  std::int64_t failures = 0;
};

/// A report's launches in their order, each with the number of its results of these versions of rules.
void count_results(Connection& db, ReportId report, const sql::Condition& on_nvtx_state,
                   std::span<const std::int64_t> rule_ids,
                   const std::function<void(const LaunchResults&)>& take);

/// The results `x` between the first and the last launch of a report, whose ids rise with their order. SQL.
std::string results_within(std::string_view report);

// In a trace, these two cost as much as it has results, and not launches. A few can be of other reports.
std::vector<ActionId> launches_with_results(Connection& db, ReportId report);
std::vector<ActionId> launches_with_failures(Connection& db, ReportId report,
                                             std::span<const std::int64_t> rule_ids);

/// Empty unless the result has this attachment.
std::string status_with_attachment(Connection& db, ActionId action, std::int64_t rule_id,
                                   std::string_view kind, std::string_view content);

struct LaunchResult {
  ActionId action{};
  ReportId report{};
  KernelId kernel{};
  std::string status;  ///< Empty without a result.
  std::string attachment;
};

/// Whether `test` holds for each launch of a run, in their order, with its result of one version of a rule.
bool all_results(Connection& db, RunId run, std::int64_t rule_id, std::string_view kind,
                 const std::function<bool(const LaunchResult&)>& test);

/// A result that is no skip, with one of its findings if it has any.
struct Message {
  std::int64_t rule_id = 0;
  bool is_done = false;
  std::string type;  ///< Empty without a finding.
  std::string title;
  std::string message;  ///< About an action, only its beginning.
  bool is_global = true;
  bool is_change = false;
  std::optional<double> speedup;
  std::optional<std::int64_t> finding_id;  ///< Empty for a run.
};

std::vector<Message> messages_about(Connection& db, ActionId action);
std::vector<Message> messages_about(Connection& db, RunId run);

/// A rule that has come to be about runs, or has ceased to be, loses what it said as the other kind.
void forget_other_kind(Connection& db, std::string_view identifier, bool is_about_runs,
                       std::optional<RunId> run);

/// Erases every result that `rules run` stored for these rules, and returns their number. Throws, and erases
/// nothing, if one of them has none.
std::size_t forget_rules(Connection& db, std::span<const std::string> identifiers);

}  // namespace profdb::db
