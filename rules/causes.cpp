#include "rules/causes.h"

#include <algorithm>
#include <vector>

#include "base/text.h"

namespace profdb::rules {
namespace {

struct VendorRule {
  std::string_view rule;
  std::string_view in_title;  ///< Empty for any other message of the rule.
  const Cause* cause;
};

const std::vector<VendorRule>& vendor_rules() {
  using enum gpu::Unit;
  static const std::set<gpu::Unit> compute{Issue, Fp16, Fp32, FmaHeavy, Integer, Special, Fp64, OtherCompute};
  // Caches often absorb wasted sectors, so these rules' counts do not show that device memory is relieved.
  static const std::set<gpu::Unit> caches{LoadStore, L1, L2, OtherMemory};

  static const Cause bottleneck{.own_rule = "Bottleneck", .is_description = true};
  static const Cause stall{.own_rule = "LeadingStall", .differs_by_topic = true};
  static const Cause occupancy{"LowOccupancy"};
  static const Cause small_grid{"SmallGrid"};
  static const Cause tail{"TailWave"};
  static const Cause imbalance;
  static const Cause uncoalesced{"UncoalescedAccess", caches};
  static const Cause local_memory{"LocalMemory", caches};
  static const Cause bank_conflicts{"BankConflicts", {LoadStore, L1, OtherMemory}};
  static const Cause compression{"", {L2, Dram, OtherMemory}};
  static const Cause divergence{"Divergence", compute};
  static const Cause double_precision{"DoublePrecision", {Fp64, OtherCompute}};
  static const Cause unfused_fp64{"", {Fp64, OtherCompute}};
  static const Cause unfused{"", {Issue, Fp16, Fp32, FmaHeavy, OtherCompute}};

  static const std::vector<VendorRule> rules{
      {"SOLBottleneck", "Small Grid", &small_grid},
      {"SOLBottleneck", "", &bottleneck},
      {"SOLFPRoofline", "FP64", &double_precision},
      {"SOLFPRoofline", "", &bottleneck},
      {"HighPipeUtilization", "", &bottleneck},
      {"IssueSlotUtilization", "", &bottleneck},
      {"SlowPipeLimiter", "", &bottleneck},
      {"CPIStall", "", &stall},
      {"Occupancy", "", &occupancy},
      {"AchievedOccupancy", "", &occupancy},
      {"TheoreticalOccupancy", "", &occupancy},
      {"LaunchConfiguration", "Small Grid", &small_grid},
      {"LaunchConfiguration", "Tail", &tail},
      {"LaunchConfiguration", "Block Size", &divergence},
      {"LaunchConfiguration", "", nullptr},
      {"WorkloadImbalance", "", &imbalance},
      {"UncoalescedGlobalAccess", "", &uncoalesced},
      {"MemoryCacheAccessPattern", "Local", &local_memory},
      {"MemoryCacheAccessPattern", "", &uncoalesced},
      {"LocalMemoryUsage", "", &local_memory},
      {"SharedMemoryConflicts", "", &bank_conflicts},
      {"UncoalescedSharedAccess", "", &bank_conflicts},
      {"MemoryL2Compression", "", &compression},
      {"MemoryApertureUsage", "", nullptr},
      {"ThreadDivergence", "", &divergence},
      {"FPInstructions", "FP64", &unfused_fp64},
      {"FPInstructions", "", &unfused},
      {"PCSamplingData", "", nullptr},
      {"PMSamplingData", "", nullptr},
  };
  return rules;
}

}  // namespace

const Cause* cause_named(std::string_view name) {
  for (const VendorRule& known : vendor_rules()) {
    if (!name.empty() && known.cause != nullptr && known.cause->own_rule == name) return known.cause;
  }
  return nullptr;
}

std::vector<std::string> cause_names() {
  std::set<std::string> names;
  for (const VendorRule& known : vendor_rules()) {
    if (known.cause != nullptr && !known.cause->own_rule.empty()) names.emplace(known.cause->own_rule);
  }
  return {names.begin(), names.end()};
}

const Cause* cause_in_vendor_rule(std::string_view rule, std::string_view title) {
  for (const VendorRule& known : vendor_rules()) {
    if (known.rule == rule && title.find(known.in_title) != std::string_view::npos) return known.cause;
  }
  return nullptr;
}

bool is_vendor_rule(std::string_view rule) {
  return std::ranges::count(vendor_rules(), rule, &VendorRule::rule) > 0;
}

std::string stall_reason_in(std::string_view title) {
  constexpr std::string_view kBefore = "stalled_on_";
  constexpr std::string_view kAfter = "_stalls";
  std::string reason = to_lower(title);
  std::ranges::replace(reason, ' ', '_');
  if (reason.starts_with(kBefore)) reason.erase(0, kBefore.size());
  if (reason.ends_with(kAfter)) reason.resize(reason.size() - kAfter.size());
  return reason;
}

}  // namespace profdb::rules
