#include "rules/unstored.h"

#include <algorithm>

#include "base/notice.h"
#include "db/rules/results.h"
#include "rules/load.h"
#include "rules/plan.h"
#include "rules/sql_rule.h"
#include "rules/workbench.h"

namespace profdb::rules {

UnstoredResults::UnstoredResults(db::ObjectStore& store, std::vector<Alias> aliases)
    : store_(&store), aliases_(std::move(aliases)) {
  std::string key = "built-in rules";
  for (const Alias& alias : aliases_) key += '\0' + alias.old_pattern + '\0' + alias.new_pattern;
  set_ = store.kept(key, [] { return load_rules({}); });
}

// A stored result does not tell with which aliases its kernel was paired.
bool UnstoredResults::is_current(const LoadedRule& rule, std::string_view version) const {
  return version.starts_with(rule.version.view()) && (!rule.reports_changes || aliases_.empty());
}

bool UnstoredResults::are_stored_for_all(ActionId first, const Choice& is_wanted) {
  auto stored = db::rerun_results_of(store_->db(), first, kCoverKind);
  return std::ranges::all_of(set_->rules(), [&](const LoadedRule& rule) {
    const db::StoredResult& result = stored[rule.info.identifier];
    const bool had_no_filter = result.attachment.ends_with(' ');
    return rule.is_about_runs || !is_wanted(rule) || (had_no_filter && is_current(rule, result.version));
  });
}

std::vector<db::RuleResult> UnstoredResults::of(const Target& target, const Choice& is_wanted,
                                                bool ignores_stored) {
  constexpr std::size_t kManyLaunches = 5000;
  db::Connection& db = store_->db();
  std::map<std::string, db::StoredResult> stored;
  if (!ignores_stored) stored = db::rerun_results_of(db, target.action);
  std::optional<Workbench> workbench;
  std::vector<db::RuleResult> results;
  for (const LoadedRule& rule : set_->rules()) {
    if (rule.is_about_runs || !is_wanted(rule) || is_current(rule, stored[rule.info.identifier].version))
      continue;
    if (!workbench) workbench.emplace(*store_, target.action);
    const auto has = [&](const std::string& name) {
      return workbench->action().metric_by_name(name) != nullptr;
    };
    db::RuleResult& result = results.emplace_back(skipped(""));
    if (std::ranges::all_of(rule.info.required_metrics, has)) {
      if (rule.reports_changes && !pairs_) pairs_.emplace(db, aliases_);
      result = workbench->apply(rule.info, {}, [&](const std::shared_ptr<IContext>& context) {
        if (SqlRule* sql = as_sql_rule(rule)) return sql->apply(db, target, {}, *context->frontend()).ending;
        std::get<std::shared_ptr<const Rule>>(rule.body)->apply(*context);
        return Ending();
      });
    }
    label(result, rule, "");
  }
  if (workbench && ++launches_ == kManyLaunches)
    notify(
        "Applying the built-in rules to many launches. `profdb rules run` stores their results for the next "
        "time.");
  return results;
}

}  // namespace profdb::rules
