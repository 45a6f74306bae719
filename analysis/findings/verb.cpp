#include <algorithm>
#include <array>

#include "analysis/findings/findings.h"
#include "analysis/settings/options.h"
#include "base/fail.h"
#include "base/option_name.h"
#include "base/text.h"
#include "db/query/kernel_names.h"
#include "db/rules/versions.h"
#include "db/store/runs.h"
#include "rules/load.h"

namespace profdb {
namespace {

void require_one_of(std::string_view option, const std::string& value,
                    const std::vector<std::string>& choices) {
  if (std::ranges::count(choices, value) == 0)
    fail(ErrorKind::InvalidArgument, "{}: give one of {}", option_name(option, value), join(choices, ", "));
}

void check(const FindingsOptions& options) {
  if (options.limit && *options.limit < 0)
    fail(ErrorKind::InvalidArgument, "{} cannot be negative", option_name("limit"));
  for (const std::string& type : options.types)
    require_one_of("type", type, {"none", "ok", "optimization", "warning", "error"});
  if (!options.origin.empty()) require_one_of("origin", options.origin, {"report", "rerun"});
  if (!options.fail_on.empty())
    require_one_of("fail_on", options.fail_on, {"optimization", "warning", "error", "new"});
  if (options.fail_on == "new" && options.baseline.empty() && !options.baseline_action)
    fail(ErrorKind::InvalidArgument, "{} needs {}", option_name("fail_on", "new"),
         option_name("baseline", "RUN"));
  if (options.baseline_action && !options.action)
    fail(ErrorKind::InvalidArgument, "{} needs {}", option_name("baseline_action"), option_name("action"));
  const bool selects_more = !options.run.empty() || !options.baseline.empty() || !options.kernels.empty() ||
                            !options.nvtx_include.empty() || !options.nvtx_exclude.empty();
  if (options.action && selects_more) {
    fail(ErrorKind::InvalidArgument, "{} names one launch, so it goes with no run, kernel or NVTX filter",
         option_name("action"));
  }
}

void require_known_rules(db::Connection& db, const std::vector<std::string>& rules) {
  if (rules.empty()) return;
  auto known = db::stored_rule_names(db);
  const rules::RuleSet builtin = rules::load_rules({});
  for (const auto& rule : builtin.rules()) known.push_back(rule.info.identifier);
  for (const std::string& rule : rules) {
    if (std::ranges::count(known, rule) > 0) continue;
    fail(ErrorKind::NotFound, "no rule '{}' has been applied; {}", rule,
         did_you_mean(rule, known, "`profdb rules run` applies rules"));
  }
}

/// What users' rules have not seen of a run, they cannot have found.
bool has_unseen_reports(db::Connection& db, RunId run) {
  return db.find<bool>(R"(
      SELECT count(DISTINCT EXISTS (
        SELECT 1 FROM rule_results x WHERE x.action_id = a.action_id AND origin = 'rerun' AND author <> 'profdb')) > 1
      FROM reports r CROSS JOIN actions a ON a.report_id = r.report_id AND a.idx = 0 WHERE r.run_id = ?)",
                       run) == true;
}

}  // namespace

std::string_view name_of(FindingStatus status) {
  constexpr std::array kNames = {"new", "persisting", "open", "fixed", "unchecked", "past"};
  return kNames.at(static_cast<std::size_t>(status));
}

Findings findings(const Database& database, const FindingsOptions& options) {
  check(options);
  analysis::Settings settings = analysis::settings_from(options.aliases);
  settings.nvtx = sql::NvtxFilter::parse(options.nvtx_include, options.nvtx_exclude);
  db::Connection& db = db::connection_of(database);
  const db::Transaction snapshot(db, db::Transaction::Kind::Snapshot);
  require_known_rules(db, options.rules);
  Findings found = analysis::list_findings(db::store_of(database), options, settings);
  std::vector<std::string> warnings = db::alias_warnings(db, settings.aliases);
  if (!options.run.empty() || !options.baseline.empty()) {
    const RunId run = db::find_run(db, options.run.empty() ? "latest" : options.run);
    if (has_unseen_reports(db, run))
      warnings.emplace_back(
          "rules have seen only some of this run's reports; `profdb rules run` applies them to the rest");
  }
  for (const std::string& warning : warnings) found.notes.insert(found.notes.begin(), "warning: " + warning);
  return found;
}

std::vector<Alias> read_aliases(const AliasOptions& options) {
  return analysis::settings_from(options).aliases;
}

}  // namespace profdb
