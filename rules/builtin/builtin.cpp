#include "rules/builtin/builtin.h"

#include "rules/builtin/checks.h"

namespace profdb::rules {
namespace {

class CheckRule : public Rule {
 public:
  explicit CheckRule(builtin::Check check) : check_(std::move(check)) {}

  RuleInfo info() const override { return check_.info; }

  void apply(IContext& context) const override {
    const auto action = context.range_by_idx(0)->action_by_idx(0);
    if (action->is_debug_build() != check_.is_for_debug_builds) return;
    if (auto advice = check_.advise(*action))
      builtin::deliver(std::move(*advice), *action, *context.frontend());
  }

 private:
  builtin::Check check_;
};

}  // namespace

RuleList builtin_rules() {
  using namespace builtin;
  RuleList rules;
  for (const auto make :
       {bottleneck, too_few_threads, small_grid, tail_wave, low_occupancy, uncoalesced_access, bank_conflicts,
        replayed_access, many_accesses, narrow_access, local_memory, divergence, double_precision, slow_math,
        leading_stall, unused_tensor_cores, idle_tensor_pipe, debug_build}) {
    rules.push_back(std::make_shared<CheckRule>(make()));
  }
  for (auto& rule : builtin_run_rules()) rules.push_back(std::move(rule));
  return rules;
}

}  // namespace profdb::rules
