#include "rules/sql_rule.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/ranges.h"
#include "base/text.h"
#include "base/utf8.h"
#include "db/rules/results.h"
#include "db/store/progress_handler.h"
#include "profdb/error.h"
#include "rules/sql_rule_rows.h"
#include "sql/tokens.h"

namespace profdb::rules {
namespace {

using Seconds = std::chrono::duration<double>;

// Enough for every thread to be in a run of its own.
constexpr std::size_t kMostKeptExecutions = 256;

void read_header_line(std::string_view line, LoadedRule& rule, bool& reads_only_previous_run) {
  RuleInfo& info = rule.info;
  const std::size_t colon = line.find(':');
  const std::string key = colon == std::string_view::npos ? "" : to_lower(trim(line.substr(0, colon)));
  if (key == "requires") {
    for (const std::string_view name : split(line.substr(colon + 1), ',')) {
      if (!trim(name).empty()) info.required_metrics.emplace_back(trim(name));
    }
  } else if (key == "section") {
    info.section = trim(line.substr(colon + 1));
  } else if (key == "reports") {
    rule.reports_changes = to_lower(trim(line.substr(colon + 1))) == "changes";
  } else if (key == "reads" && to_lower(trim(line.substr(colon + 1))) == "previous run") {
    reads_only_previous_run = true;
  } else if (key == "about" && to_lower(trim(line.substr(colon + 1))) == "runs") {
    rule.is_about_runs = true;
  } else if (key == "same cause as") {
    info.same_cause_as = trim(line.substr(colon + 1));
  } else if (info.title.empty()) {
    info.title = line;
  } else {
    info.description.append(info.description.empty() ? "" : " ").append(line);
  }
}

/// From the text, as a rule is loaded without a database, and so cannot be prepared.
SqlRule::Scope scope_of(std::string_view query) {
  SqlRule::Scope scope = SqlRule::Scope::Database;
  for (const std::string_view token : sql::tokens(query)) {
    if (!sql::is_parameter(token)) continue;
    if (token.substr(1) == "action_id") return SqlRule::Scope::Action;
    if (token.substr(1) == "run_id") scope = SqlRule::Scope::Run;
  }
  return scope;
}

bool names_results(std::string_view query) {
  constexpr std::string_view kViews[] = {"findings",       "rule_results",   "focus_metrics",
                                         "finding_tables", "source_markers", "rule_attachments",
                                         "run_findings"};
  return std::ranges::any_of(sql::tokens(query), [&](std::string_view token) {
    return std::ranges::count(kViews, to_lower(sql::unquoted(token))) > 0;
  });
}

}  // namespace

struct SqlRule::Execution {
  std::int64_t key = 0;  ///< The id of its run, or 0.
  std::mutex mutex;
  bool is_done = false;
  SqlRows rows;
  std::string failure;
};

// A query about one run or action is taken to look back only. Else each new run would redo all others.
SqlRule::SqlRule(std::string sql, bool reads_only_previous_run, bool is_about_runs)
    : sql_(std::move(sql)),
      scope_(is_about_runs ? Scope::WholeRun : scope_of(sql_)),
      reach_(reads_only_previous_run     ? Reach::PreviousRun
             : scope_ == Scope::Database ? Reach::AllRuns
                                         : Reach::EarlierRuns),
      reads_results_(names_results(sql_)) {}

void SqlRule::forget_executions() {
  const std::scoped_lock lock(mutex_);
  recent_.clear();
  without_rows_.clear();
}

/// Null where it is known to have no rows.
std::shared_ptr<SqlRule::Execution> SqlRule::execution_for(const Target& target) {
  if (scope_ == Scope::Action) return std::make_shared<Execution>();
  const std::int64_t key = scope_ == Scope::Database ? 0 : raw(target.run);
  const std::scoped_lock lock(mutex_);
  if (without_rows_.contains(key)) return nullptr;
  for (const auto& execution : recent_) {
    if (execution->key == key) return execution;
  }
  if (recent_.size() == kMostKeptExecutions) recent_.pop_back();
  recent_.push_front(std::make_shared<Execution>());
  recent_.front()->key = key;
  return recent_.front();
}

std::shared_ptr<const SqlRule::Execution> SqlRule::execute(db::Connection& db, const Target& target,
                                                           Seconds time_limit) {
  const std::shared_ptr<Execution> execution = execution_for(target);
  static const auto kEmpty = std::make_shared<const Execution>();
  if (!execution) return kEmpty;
  // Not std::call_once, which hangs on some systems once its function has thrown.
  const std::scoped_lock lock(execution->mutex);
  if (execution->is_done) return execution;
  std::optional<db::TimeLimit> limit;
  if (time_limit > Seconds::zero()) limit.emplace(db, time_limit);
  try {
    execution->rows = read_rows(db, sql_, scope_, target);
  } catch (const Error& error) {
    if (!limit || (!limit->is_over() && error.kind() == ErrorKind::Storage)) throw;
    execution->failure =
        limit->is_over()
            ? fmt::format("timed out: it did not finish within the time limit of {:g} s", time_limit.count())
            : error.what();
  }
  execution->is_done = true;
  if (scope_ != Scope::Action && execution->rows.empty() && execution->failure.empty()) {
    const std::scoped_lock lock_of_keys(mutex_);
    without_rows_.insert(execution->key);
  }
  return execution;
}

std::vector<ActionId> SqlRule::actions_named(db::Connection& db, const Target& target, Seconds time_limit) {
  return each_of(execute(db, target, time_limit)->rows, [](const auto& row) { return row.first; });
}

SqlRule::Outcome SqlRule::apply(db::Connection& db, const Target& target, Seconds time_limit,
                                IFrontend& frontend) {
  const auto execution = execute(db, target, time_limit);
  if (!execution->failure.empty()) return {{"failed", execution->failure}};
  for (auto [row, end] = execution->rows.equal_range(target.action); row != end; ++row)
    report(row->second, frontend);
  return {.rows_digest = digest_of_rows(execution->rows, target.action)};
}

bool SqlRule::says_the_same(db::Connection& db, RunId run, std::int64_t rule_id, Seconds time_limit) {
  const db::Transaction snapshot(db, db::Transaction::Kind::Snapshot);
  // A launch without a result is one of a trace, which had no rows or was skipped like its kernel's first.
  std::set<KernelId> skipped;
  return db::all_results(db, run, rule_id, kRowsKind, [&](const db::LaunchResult& stored) {
    if (stored.status == "failed") return false;
    if (stored.status == "skipped") skipped.insert(stored.kernel);
    if (stored.status == "done") skipped.erase(stored.kernel);
    if (skipped.contains(stored.kernel)) return true;
    const auto execution = execute(db, {stored.action, stored.report, run}, time_limit);
    return execution->failure.empty() && digest_of_rows(execution->rows, stored.action) == stored.attachment;
  });
}

SqlRule* as_sql_rule(const LoadedRule& rule) {
  const auto* sql = std::get_if<std::shared_ptr<SqlRule>>(&rule.body);
  return sql == nullptr ? nullptr : sql->get();
}

LoadedRule load_sql_rule(std::string identifier, std::string_view text) {
  text = without_byte_order_mark(text);

  LoadedRule rule{
      .info = {.identifier = std::move(identifier)}, .language = "sql", .version = digest_of(text)};
  bool reads_only_previous_run = false;
  for (const std::string_view line : split(text, '\n')) {
    if (!trim(line).empty() && !trim(line).starts_with("--")) break;
    const std::size_t start = line.find_first_not_of("- \t\r");
    if (start != std::string_view::npos)
      read_header_line(trim(line.substr(start)), rule, reads_only_previous_run);
  }
  rule.body = std::make_shared<SqlRule>(std::string(text), reads_only_previous_run, rule.is_about_runs);
  if (rule.is_about_runs && scope_of(text) != SqlRule::Scope::Run)
    rule.body = BrokenRule{"a rule about runs must use the parameter :run_id, and not :action_id"};
  if (rule.is_about_runs && (!rule.info.required_metrics.empty() || !rule.info.section.empty()))
    rule.body = BrokenRule{"only a rule about launches can have '-- requires:' or '-- section:'"};
  return rule;
}

}  // namespace profdb::rules
