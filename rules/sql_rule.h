#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "db/store/connection.h"
#include "rules/loaded_rule.h"
#include "rules/workbench.h"

namespace profdb::rules {

/// A query whose rows are findings; docs/rules.md has its columns. Several threads may apply it at once.
class SqlRule {
 public:
  /// What one execution of the query covers. It follows from the parameters that the query uses. With
  /// WholeRun, its rows are about the run itself, and stand under the action 0.
  enum class Scope { Action, Run, WholeRun, Database };

  /// Which runs it may read besides the one that it reports on.
  enum class Reach { PreviousRun, EarlierRuns, AllRuns };

  SqlRule(std::string sql, bool reads_only_previous_run, bool is_about_runs);

  Reach reach() const { return reach_; }
  /// Whether it names a view of what rules have found.
  bool reads_results() const { return reads_results_; }

  struct Outcome {
    Ending ending;
    std::string rows_digest;  ///< To be stored as an attachment of kRowsKind. Empty without rows.
  };

  /// Reports the rows about this action. The query is executed only for the first action of its scope. A
  /// storage error is not the rule's failure, and is thrown. With a time limit of zero there is none, and
  /// every error is thrown.
  Outcome apply(db::Connection& db, const Target& target, std::chrono::duration<double> time_limit,
                IFrontend& frontend);

  /// Whether the query still gives the rows from which the run's results with this rule_id were made.
  bool says_the_same(db::Connection& db, RunId run, std::int64_t rule_id,
                     std::chrono::duration<double> time_limit);

  /// The actions that its rows are about. It must not be executed for each action.
  std::vector<ActionId> actions_named(db::Connection& db, const Target& target,
                                      std::chrono::duration<double> time_limit);
  bool is_executed_for_each_action() const { return scope_ == Scope::Action; }

  /// For when the database has changed.
  void forget_executions();

 private:
  struct Execution;
  std::shared_ptr<Execution> execution_for(const Target& target);
  std::shared_ptr<const Execution> execute(db::Connection& db, const Target& target,
                                           std::chrono::duration<double> time_limit);

  std::string sql_;
  Scope scope_;
  Reach reach_;
  bool reads_results_;
  std::mutex mutex_;
  std::deque<std::shared_ptr<Execution>> recent_;
  std::set<std::int64_t> without_rows_;  ///< The keys of all such executions, however old.
};

inline constexpr std::string_view kRowsKind = "rows";

/// Null for another kind of rule.
SqlRule* as_sql_rule(const LoadedRule& rule);

/// Reads the comments at the head of the text:
///
///   -- The title
///   -- Any more lines are the description.
///   -- requires: a_metric, another
///   -- section: LaunchStats
///   -- reports: changes
///   -- reads: previous run
///   -- about: runs
///   -- same cause as: LowOccupancy
LoadedRule load_sql_rule(std::string identifier, std::string_view text);

}  // namespace profdb::rules
