#include "rules/rule_set.h"

#include <algorithm>

#include "base/fail.h"
#include "base/text.h"
#include "rules/causes.h"

namespace profdb::rules {
namespace {

std::string origin_of(const LoadedRule& rule) {
  return rule.file.empty() ? "a compiled-in rule" : rule.file.string();
}

/// Depth first, so that a rule is placed right after the last of those that it needs.
class Sorter {
 public:
  explicit Sorter(const RuleSet& set) : set_(&set), placed_(set.rules().size()) {
    for (std::size_t index = 0; index < placed_.size(); ++index) place(index);
  }

  const std::vector<std::size_t>& order() const { return order_; }

 private:
  void place(std::size_t index) {
    if (placed_[index]) return;
    const LoadedRule& rule = set_->rules()[index];
    const auto again = std::find(path_.begin(), path_.end(), rule.info.identifier);
    if (again != path_.end()) {
      fail(ErrorKind::InvalidArgument,
           "rules form a cycle: {} -> {}, where each needs the next; remove one of these",
           join(std::span(again, path_.end()), " -> "), rule.info.identifier);
    }
    path_.push_back(rule.info.identifier);
    for (const std::size_t needed : set_->builds_on(rule)) place(needed);
    path_.pop_back();
    placed_[index] = true;
    order_.push_back(index);
  }

  const RuleSet* set_;
  std::vector<bool> placed_;
  std::vector<std::string> path_;
  std::vector<std::size_t> order_;
};

}  // namespace

RuleSet::RuleSet(std::vector<LoadedRule> rules) : rules_(std::move(rules)) {
  check_identifiers();
  sort();
  for (LoadedRule& rule : rules_) {
    Hasher hasher;
    hasher.field(rule.version.view()).field(rule.author).field(rule.info.same_cause_as);
    const std::string& cause = rule.info.same_cause_as;
    if (rule.author == RuleAuthor::User && !cause.empty() && cause_named(cause) == nullptr)
      fail(ErrorKind::InvalidArgument, "{} names the cause of '{}', which is not one of {}", origin_of(rule),
           cause, join(cause_names(), ", "));
    for (const std::size_t needed : builds_on(rule)) hasher.field(rules_[needed].version.view());
    rule.version = hasher.digest();
  }
}

void RuleSet::check_identifiers() const {
  for (const LoadedRule& rule : rules_) {
    if (rule.info.identifier.empty())
      fail(ErrorKind::InvalidArgument, "{} has no identifier", origin_of(rule));
    const LoadedRule& first = rules_[*index_of(rule.info.identifier)];
    if (&first == &rule) continue;
    fail(ErrorKind::InvalidArgument, "two rules have the identifier '{}': {} and {}; rename or remove one",
         rule.info.identifier, origin_of(first), origin_of(rule));
  }
}

void RuleSet::sort() {
  const Sorter sorter(*this);
  std::vector<LoadedRule> sorted;
  for (const std::size_t index : sorter.order()) sorted.push_back(std::move(rules_[index]));
  rules_ = std::move(sorted);
}

void RuleSet::keep_only(std::span<const std::string> identifiers) {
  std::vector<bool> wanted(rules_.size());
  for (const std::string& identifier : identifiers) {
    const auto index = index_of(identifier);
    if (!index)
      fail(ErrorKind::NotFound, "there is no rule '{}'; `profdb rules list` shows them", identifier);
    wanted[*index] = true;
  }
  std::vector<LoadedRule> kept;
  for (std::size_t index = rules_.size(); index-- > 0;) {
    if (!wanted[index]) continue;
    for (const std::size_t needed : builds_on(rules_[index])) wanted[needed] = true;
    kept.push_back(rules_[index]);
  }
  rules_.assign(kept.rbegin(), kept.rend());
}

std::optional<std::size_t> RuleSet::index_of(std::string_view identifier) const {
  for (std::size_t index = 0; index < rules_.size(); ++index) {
    if (rules_[index].info.identifier == identifier) return index;
  }
  return std::nullopt;
}

std::vector<std::size_t> RuleSet::builds_on(const LoadedRule& rule) const {
  std::vector<std::size_t> indices;
  for (const auto* identifiers : {&rule.info.parents, &rule.required_rules}) {
    for (const std::string& identifier : *identifiers) {
      if (const auto index = index_of(identifier)) indices.push_back(*index);
    }
  }
  return indices;
}

}  // namespace profdb::rules
