#include "rules/builtin/builtin.h"

#include "rules/builtin/checks.h"

namespace profdb::rules {
namespace {

class CheckRule : public Rule {
 public:
  explicit CheckRule(builtin::Check check) : check_(std::move(check)) {}

  RuleInfo info() const override { return check_.info; }

  void apply(IContext& context) const override {
    const auto advice = check_.advise(*context.range_by_idx(0)->action_by_idx(0));
    if (advice) builtin::deliver(*advice, *context.frontend());
  }

 private:
  builtin::Check check_;
};

}  // namespace

RuleList builtin_rules() {
  using namespace builtin;
  RuleList rules;
  for (const auto make :
       {bottleneck, small_grid, tail_wave, low_occupancy, uncoalesced_access, bank_conflicts, replayed_access,
        local_memory, divergence, double_precision, leading_stall}) {
    rules.push_back(std::make_shared<CheckRule>(make()));
  }
  return rules;
}

}  // namespace profdb::rules
