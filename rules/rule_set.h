#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rules/loaded_rule.h"

namespace profdb::rules {

/// Rules in an order that has each after its parents and the rules that it requires; otherwise as given.
class RuleSet {
 public:
  /// Throws where two rules share an identifier, or some form a cycle.
  explicit RuleSet(std::vector<LoadedRule> rules);

  /// Drops all but these rules and those that they build on. Throws for an unknown identifier.
  void keep_only(std::span<const std::string> identifiers);

  const std::vector<LoadedRule>& rules() const { return rules_; }
  std::optional<std::size_t> index_of(std::string_view identifier) const;
  /// The indices of the parents and required rules of a rule, as far as they are in the set.
  std::vector<std::size_t> builds_on(const LoadedRule& rule) const;

 private:
  void check_identifiers() const;
  void sort();

  std::vector<LoadedRule> rules_;
};

}  // namespace profdb::rules
