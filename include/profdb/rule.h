#pragma once

#include <memory>
#include <string>
#include <vector>

#include "profdb/database.h"
#include "profdb/frontend.h"
#include "profdb/nvrules.h"

namespace profdb {

/// What a rule is called, and what it needs.
struct RuleInfo {
  /// The `rule` of its findings. A new result replaces an older one of the same identifier.
  std::string identifier;
  std::string title;
  std::string description;
  /// The rule is skipped for an action that lacks this section, or one of these metrics.
  std::string section;
  std::vector<std::string> required_metrics;
  /// Rules that are applied first, and whose dictionaries this one receives. It also runs without them.
  std::vector<std::string> parents;
  /// Change it with the rule's code, so that the rule is applied again. Built-in rules leave it empty: their
  /// source is their version.
  std::string version;
  /// The built-in rule, if any, that reports the same cause. The findings of the two are then listed as one.
  std::string same_cause_as;
};

/// A rule in C++. Several threads apply one object at once, each to another action.
class Rule {
 public:
  virtual ~Rule() = default;

  virtual RuleInfo info() const = 0;
  /// Called once, to require more than info() does.
  virtual void evaluate(IEvaluator& /*evaluator*/) const {}
  /// `context` has one range with one action, and a frontend for the findings. An exception fails this rule
  /// for this action alone.
  virtual void apply(IContext& context) const = 0;
};

/// A rule about a whole run, such as how a trace spent its time. Sections, metrics and parents do not apply
/// to it.
class RunRule : public Rule {
 public:
  /// Of the frontend, messages and their speedups are kept. A speedup is a percentage of the run's time.
  virtual void apply_to_run(const Database& database, RunId run, IFrontend& frontend) const = 0;

 private:
  void apply(IContext& /*context*/) const final {}
};

using RuleList = std::vector<std::shared_ptr<const Rule>>;

}  // namespace profdb
