#include "profdb/run_rules.h"

#include "base/fail.h"
#include "base/option_name.h"
#include "base/text.h"
#include "db/query/action_selection.h"
#include "db/query/kernel_names.h"
#include "db/store/runs.h"
#include "rules/load.h"
#include "rules/runner.h"

namespace profdb {
namespace {

using Redo = RuleRunOptions::Redo;

constexpr std::int64_t kMostJobs = 1024;

rules::RunSettings settings_of(db::Connection& db, const RuleRequest& request) {
  if (request.jobs && (*request.jobs < 1 || *request.jobs > kMostJobs))
    fail(ErrorKind::InvalidArgument, "{} must be 1 to {}", option_name("jobs"), kMostJobs);
  rules::RunSettings settings;
  if (!request.run.empty()) settings.run = db::find_run(db, request.run);
  settings.jobs = request.jobs.value_or(0);
  settings.redo = request.force ? Redo::Everything : request.retry_failed ? Redo::Failed : Redo::Nothing;
  settings.nvtx = sql::NvtxFilter::parse(request.nvtx_include, request.nvtx_exclude);
  settings.time_limit = rules::time_limit_of(request.choice);
  settings.aliases = request.aliases;
  return settings;
}

void summarize(RuleRun& run, std::size_t whole_runs) {
  if (run.applied + whole_runs == 0) {
    return run.notices.push_back(
        fmt::format("Nothing to do: {} up to date.", count_of(run.selected, "action is", "actions are")));
  }
  const std::size_t current = run.selected - run.applied;
  run.notices.push_back(fmt::format("Applied rules to {}{}{}. `profdb findings` ranks what they found.",
                                    count_of(run.applied, "action"),
                                    current == 0 ? "" : fmt::format(" ({} up to date)", current),
                                    whole_runs == 0 ? "" : " and " + count_of(whole_runs, "whole run")));
  std::size_t skipped = 0;
  std::size_t failed = 0;
  for (const RuleTally& tally : run.tallies) {
    skipped += tally.skipped;
    failed += tally.failed;
  }
  if (skipped + failed == 0) return;
  run.notices.push_back(
      fmt::format("{} skipped, {} failed: `profdb query rule-problems` says why.", skipped, failed));
}

}  // namespace

std::vector<RuleTally> run_rules(const Database& database, const RuleList& rules,
                                 const RuleRunOptions& options) {
  std::vector<rules::LoadedRule> loaded;
  for (const auto& rule : rules) loaded.push_back(rules::load_native_rule(rule));
  return rules::apply_rules(db::store_of(database), rules::RuleSet(std::move(loaded)), {options}).tallies;
}

RuleRun run_rules(const Database& database, const RuleRequest& request) {
  db::Connection& db = db::connection_of(database);
  const rules::RunSettings settings = settings_of(db, request);
  const rules::RuleSet set = rules::load_rules(request.choice, request.force ? nullptr : &db);

  RuleRun run;
  for (const std::string& warning : db::alias_warnings(db, request.aliases))
    run.notices.push_back("warning: " + warning);
  const auto on_failure = [&](const std::string& text) {
    request.on_failure ? request.on_failure(text) : run.notices.push_back(text);
  };
  const rules::RunSummary summary =
      rules::apply_rules(db::store_of(database), set, settings, {request.on_progress, on_failure});
  run.selected = summary.selected;
  run.applied = summary.pending;
  for (const RuleTally& tally : summary.tallies) {
    if (tally.done + tally.skipped + tally.failed > 0) run.tallies.push_back(tally);
  }
  if (run.selected == 0 && !settings.nvtx.empty()) {
    run.notices.push_back(db::explain_no_match(db, {.run = settings.run, .nvtx = settings.nvtx}));
  } else {
    summarize(run, summary.whole_runs);
  }
  return run;
}

}  // namespace profdb
