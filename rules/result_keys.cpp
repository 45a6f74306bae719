#include "rules/result_keys.h"

#include "db/kernels/predecessors.h"
#include "db/query/fingerprints.h"
#include "rules/sql_rule.h"

namespace profdb::rules {

ResultKeys::ResultKeys(db::Connection& db, const RuleSet& set, std::optional<RunId> only,
                       std::span<const Alias> aliases) {
  read_runs(db, only);
  Hasher renames;
  for (const Alias& alias : aliases) renames.field(alias.old_pattern).field(alias.new_pattern);
  aliases_ = renames.digest();

  bool needs_previous = false;
  for (const LoadedRule& rule : set.rules()) {
    const SqlRule* sql = as_sql_rule(rule);
    if (sql == nullptr) continue;
    needs_previous = needs_previous || sql->reach() == SqlRule::Reach::PreviousRun;
    if (sql->reads_results())
      results_of_others_[rule.info.identifier] = db::digest_of_other_results(db, rule.info.identifier);
  }
  if (!needs_previous) return;
  kernels::Predecessors predecessors(db, {aliases.begin(), aliases.end()});
  for (const RunId run : runs_) {
    Hasher hasher;
    hasher.field(digests_[run].own.view());
    for (const RunId previous : predecessors.previous_runs(run)) hasher.field(digests_[previous].own.view());
    digests_[run].with_previous = hasher.digest();
  }
}

void ResultKeys::read_runs(db::Connection& db, std::optional<RunId> only) {
  Hasher history;
  for (const auto& [run, uid, has_reports] : db::run_identities(db)) {
    const Digest own = db::digest_of_run(db, run);
    whole_history_ = history.field(own.view()).digest();
    digests_[run] = {.identity = digest_of(uid), .own = own, .with_earlier = whole_history_};
    if (has_reports && only.value_or(run) == run) runs_.push_back(run);
  }
}

bool ResultKeys::depends_on_history(const LoadedRule& rule) { return as_sql_rule(rule) != nullptr; }

std::string ResultKeys::key(const LoadedRule& rule, RunId run) const {
  std::string key(rule.version.view());
  const SqlRule* sql = as_sql_rule(rule);
  if (sql == nullptr && !rule.is_about_runs) return key;

  const RunDigests& digests = digests_.at(run);
  Hasher inputs;
  inputs.field(aliases_.view());
  switch (sql == nullptr ? SqlRule::Reach::EarlierRuns : sql->reach()) {
    case SqlRule::Reach::PreviousRun:
      inputs.field(digests.with_previous.view());
      break;
    case SqlRule::Reach::EarlierRuns:
      inputs.field(digests.with_earlier.view());
      break;
    case SqlRule::Reach::AllRuns:
      inputs.field(whole_history_.view());
      break;
  }
  if (sql != nullptr && sql->reads_results())
    inputs.field(results_of_others_.at(rule.info.identifier).view());
  return key.append(digests.identity.view()).append(inputs.digest().view());
}

}  // namespace profdb::rules
