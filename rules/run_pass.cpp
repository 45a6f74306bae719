#include "rules/run_pass.h"

#include <algorithm>
#include <cmath>

#include "db/rules/results.h"
#include "db/rules/versions.h"
#include "db/store/traits.h"
#include "db/timeline/device_times.h"
#include "rules/builtin/builtin.h"
#include "rules/load.h"
#include "rules/sql_rule.h"

namespace profdb::rules {

db::RuleResult apply_to_run(const LoadedRule& rule, db::ObjectStore& store, RunId run,
                            std::chrono::duration<double> time_limit) {
  if (const auto* broken = std::get_if<BrokenRule>(&rule.body)) return failed(broken->reason);
  const db::Transaction snapshot(store.db(), db::Transaction::Kind::Snapshot);
  Frontend frontend(rule.info, {}, std::make_shared<MessageVault>());
  return outcome_of(frontend, [&] {
    if (SqlRule* sql = as_sql_rule(rule))
      return sql->apply(store.db(), {.run = run}, time_limit, frontend).ending;
    dynamic_cast<const RunRule&>(*std::get<std::shared_ptr<const Rule>>(rule.body))
        .apply_to_run(db::Internals::wrap(store), run, frontend);
    return Ending();
  });
}

RunResults results_of_run(db::ObjectStore& store, RunId run, const std::vector<DeviceTime>& devices) {
  db::Connection& db = store.db();
  RunResults results;
  const auto add = [&](const std::string& rule, RuleAuthor author, const db::Finding& it) {
    const double share = std::clamp(it.speedup.value_or(0) / 100, 0.0, 1.0);
    results.findings.push_back({rule, it.title.value_or(""), it.message,
                                std::round(share * db::time_of_run(db, run)), share, it.type, author});
  };
  for (auto& builtin : db::is_traced(db, run) ? builtin_run_rules(db, run, devices) : RuleList()) {
    const LoadedRule rule = load_native_rule(std::move(builtin));
    results.done.insert(rule.info.identifier);
    for (const db::Finding& it : apply_to_run(rule, store, run, {}).findings)
      add(rule.info.identifier, RuleAuthor::Profdb, it);
  }
  for (const db::Message& it : db::messages_about(db, run)) {
    const db::StoredRule rule = db::read_rule(db, it.rule_id);
    if (rule.author == RuleAuthor::Profdb) continue;
    (it.is_done ? results.done : results.failed).insert(rule.identifier);
    if (!it.type.empty()) add(rule.identifier, rule.author, {it.type, it.title, it.message, it.speedup});
  }
  std::ranges::stable_sort(results.findings, std::greater(), &RunFinding::at_stake_ns);
  return results;
}

}  // namespace profdb::rules
