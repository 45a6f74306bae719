#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "db/objects/object_store.h"
#include "db/store/writer/rule_result.h"
#include "rules/frontend.h"
#include "rules/handover.h"
#include "rules/loaded_rule.h"

namespace profdb::rules {

/// How an application of a rule ended. The first line of a reason says it in short.
struct Ending {
  std::string status = "done";  ///< As in db::RuleResult.
  std::string reason;
};

inline db::RuleResult skipped(std::string reason) {
  return {.status = "skipped", .reason = std::move(reason)};
}
inline db::RuleResult failed(std::string reason) { return {.status = "failed", .reason = std::move(reason)}; }

/// What the body of a rule has told its frontend. An exception is a failed result.
db::RuleResult outcome_of(Frontend& frontend, const std::function<Ending()>& body);

/// Says whose result it is, and under which key it is stored.
void label(db::RuleResult& result, const LoadedRule& rule, const std::string& key);

/// One action, with the metrics and dictionaries that the rules so far have left on it.
class Workbench {
 public:
  using Body = std::function<Ending(const std::shared_ptr<IContext>&)>;

  Workbench(db::ObjectStore& store, ActionId action);

  const IAction& action() const { return *action_; }

  /// Takes in what a rule left that was applied elsewhere.
  void adopt(std::string_view encoded_handover);

  /// Calls the body of a rule with a frontend of its own.
  db::RuleResult apply(const RuleInfo& rule, const std::filesystem::path& folder, const Body& body);

 private:
  Handover take_handover();

  db::ObjectStore* store_;
  std::shared_ptr<IAction> action_;
  std::shared_ptr<MessageVault> vault_ = std::make_shared<MessageVault>();
  std::map<std::string, std::string> handed_over_;  ///< As in Handover::metrics.
};

}  // namespace profdb::rules
