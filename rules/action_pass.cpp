#include "rules/action_pass.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>

#include "base/text.h"
#include "db/rules/results.h"
#include "rules/encoding.h"
#include "rules/sql_rule.h"
#include "rules/workbench.h"

namespace profdb::rules {
namespace {

using Redo = RuleRunOptions::Redo;

using db::StoredResult;

bool add_same_metrics(std::string_view a, std::string_view b) {
  const auto metrics = [](std::string_view bytes) {
    return (bytes.empty() ? Handover() : decode<Handover>(bytes)).metrics;
  };
  return a == b || metrics(a) == metrics(b);
}

class ActionPass {
 public:
  /// Without `python`, the action stands for all of its kind.
  ActionPass(const Plan& plan, const Target& target, db::ObjectStore& store, PythonApplier* python)
      : plan_(plan), target_(target), store_(store), python_(python), workbench_(store, target.action) {
    if (python != nullptr) stored_ = db::rerun_results_of(store.db(), target.action, kHandoverKind);
  }

  std::vector<NewResult> run() {
    std::vector<NewResult> results;
    for (const LoadedRule& rule : plan_.set->rules()) {
      const std::string key = rule.is_about_runs ? "" : plan_.keys.key(rule, target_.run);
      const StoredResult& stored = stored_[rule.info.identifier];
      if (const auto status = current_status(rule, key, stored)) {
        note({*status, false}, stored.attachment);
        continue;
      }
      db::RuleResult result = apply(rule);
      label(result, rule, key);
      const std::string_view handover = encoded_handover(result);
      // Any later rule may read an added metric without saying so.
      metrics_changed_ = metrics_changed_ || !add_same_metrics(handover, stored.attachment);
      note({result.status, true}, handover);
      results.push_back({steps_.size() - 1, std::move(result)});
    }
    return results;
  }

 private:
  struct Step {
    std::string status;
    bool is_new = false;
  };

  /// Of the next rule. Empty if it has to be applied.
  std::optional<std::string> current_status(const LoadedRule& rule, const std::string& key,
                                            const StoredResult& stored) const {
    const std::optional<Redo> redo = plan_.agenda[steps_.size()];
    if (!redo) return stored.status.empty() ? "skipped" : stored.status;
    const auto is_new = [&](std::size_t index) { return steps_[index].is_new; };
    if (redo == Redo::Everything || metrics_changed_ ||
        std::ranges::any_of(plan_.set->builds_on(rule), is_new))
      return std::nullopt;

    if (const TracedKernel* kernel = target_.traced) {
      const std::string& shared = kernel->statuses[steps_.size()];
      if (shared.empty() && target_.action == kernel->first) return std::nullopt;
      if (!shared.empty() && stored.status.empty()) return shared == "failed" ? "done" : shared;
    }
    if (stored.version != key || stored.title != rule.info.title || stored.section != rule.info.section)
      return std::nullopt;
    if (stored.status == "failed" && redo == Redo::Failed) return std::nullopt;
    return stored.status;
  }

  void note(Step step, std::string_view handover) {
    steps_.push_back(std::move(step));
    if (!handover.empty()) handovers_.emplace_back(handover);
  }

  /// With all that the rules so far have left.
  Workbench& workbench() {
    while (adopted_ < handovers_.size()) workbench_.adopt(handovers_[adopted_++]);
    return workbench_;
  }

  bool has_section(const std::string& identifier) {
    if (!sections_) {
      sections_ = store_.db().list<std::string>("SELECT identifier FROM sections WHERE action_id = ?",
                                                target_.action);
    }
    return std::find(sections_->begin(), sections_->end(), identifier) != sections_->end();
  }

  /// Empty if the rule has all that it needs.
  std::string reason_to_skip(const LoadedRule& rule) {
    if (!rule.info.section.empty() && !has_section(rule.info.section)) {
      return fmt::format("missing section: {}", rule.info.section);
    }
    std::vector<std::string> missing;
    for (const std::string& name : rule.info.required_metrics) {
      if (!workbench().action().metric_by_name(name)) missing.push_back(name);
    }
    if (!missing.empty()) return fmt::format("missing metric: {}", join(missing, ", "));
    for (const std::string& identifier : rule.required_rules) {
      const auto index = plan_.set->index_of(identifier);
      if (!index) return fmt::format("missing rule: {}", identifier);
      if (steps_[*index].status != "done")
        return fmt::format("required rule {}: {}", steps_[*index].status, identifier);
    }
    return {};
  }

  db::RuleResult apply_to_unnamed(const LoadedRule& rule) {
    return workbench().apply(rule.info, {}, [&](const std::shared_ptr<IContext>& context) {
      return as_sql_rule(rule)
          ->apply(store_.db(), {.run = target_.run}, plan_.settings->time_limit, *context->frontend())
          .ending;
    });
  }

  db::RuleResult apply(const LoadedRule& rule) {
    if (const auto* broken = std::get_if<BrokenRule>(&rule.body)) return failed(broken->reason);
    if (std::string reason = reason_to_skip(rule); !reason.empty()) return skipped(std::move(reason));
    if (python_ == nullptr) {
      // Only a built-in rule is known to ask no more than what launches of a kind have in common.
      const SqlRule* sql = as_sql_rule(rule);
      if (sql != nullptr && !sql->is_executed_for_each_action()) return apply_to_unnamed(rule);
      if (rule.author != RuleAuthor::Profdb) return failed("it has to see each launch");
    }
    if (std::holds_alternative<PythonRule>(rule.body)) return python_->apply(rule, target_, handovers_);

    SqlRule::Outcome outcome;
    db::RuleResult result = workbench().apply(rule.info, {}, [&](const std::shared_ptr<IContext>& context) {
      if (SqlRule* sql = as_sql_rule(rule)) {
        outcome = sql->apply(store_.db(), target_, plan_.settings->time_limit, *context->frontend());
        return outcome.ending;
      }
      try {
        std::get<std::shared_ptr<const Rule>>(rule.body)->apply(*context);
      } catch (const RuleSkipped& skip) {
        return Ending{"skipped", skip.reason};
      }
      return Ending();
    });
    if (!outcome.rows_digest.empty())
      result.attachments.push_back({std::string(kRowsKind), outcome.rows_digest});
    if (!encoded_handover(result).empty()) ++adopted_;  // the workbench has its own already
    return result;
  }

  const Plan& plan_;
  const Target& target_;
  db::ObjectStore& store_;
  PythonApplier* python_;

  std::map<std::string, StoredResult> stored_;
  std::optional<std::vector<std::string>> sections_;
  std::vector<Step> steps_;  ///< One for each rule so far.
  std::vector<std::string> handovers_;
  bool metrics_changed_ = false;
  Workbench workbench_;
  std::size_t adopted_ = 0;  ///< How many of the handovers the workbench has.
};

}  // namespace

std::vector<NewResult> pass_through_rules(const Plan& plan, const Target& target, db::ObjectStore& store,
                                          PythonApplier& python) {
  const db::Transaction snapshot(store.db(), db::Transaction::Kind::Snapshot);
  if (!store.db().find<int>("SELECT 1 FROM actions WHERE action_id = ?", target.action)) return {};
  return ActionPass(plan, target, store, &python).run();
}

std::optional<std::vector<NewResult>> silent_results(const Plan& plan, const Target& target,
                                                     db::ObjectStore& store) {
  std::vector<NewResult> results = ActionPass(plan, target, store, nullptr).run();
  const auto is_silent = [](const NewResult& it) {
    return it.result.status != "failed" && says_nothing(it.result);
  };
  return std::ranges::all_of(results, is_silent) ? std::optional(std::move(results)) : std::nullopt;
}

bool says_nothing(const db::RuleResult& result) {
  return result.findings.empty() && result.markers.empty() && result.attachments.empty();
}

}  // namespace profdb::rules
