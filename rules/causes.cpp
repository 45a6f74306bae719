#include "rules/causes.h"

#include <algorithm>

#include "base/text.h"

namespace profdb::rules {
namespace {

const std::vector<Cause>& own_causes() {
  using enum gpu::Unit;
  static const std::set<gpu::Unit> compute{Issue, Fp16, Fp32, FmaHeavy, Integer, Special, Fp64, OtherCompute};
  // Caches often absorb wasted sectors, so these rules' counts do not show that device memory is relieved.
  static const std::set<gpu::Unit> caches{LoadStore, L1, L2, OtherMemory};
  static const std::vector<Cause> causes{
      {.own_rule = "Bottleneck", .is_description = true},
      {.own_rule = "LeadingStall",
       .evidence = {"smsp__average_warps_issue_stalled_selected_per_issue_active.ratio",
                    "smsp__pcsamp_warps_issue_stalled_selected"},
       .differs_by_topic = true},
      {.own_rule = "TooFewThreads",
       .symptoms = {"SmallGrid", "Divergence", "UncoalescedAccess", "ReplayedAccess", "NarrowAccess",
                    "LowOccupancy", "TailWave", "stalls"}},
      {.own_rule = "SmallGrid", .symptoms = {"LowOccupancy"}},
      {.own_rule = "LowOccupancy"},
      {.own_rule = "TailWave"},
      {.own_rule = "UncoalescedAccess",
       .relieved = caches,
       .symptoms = {"long_scoreboard", "lg_throttle", "drain"},
       .title = "Uncoalesced global access",
       .remedy = "Let neighbouring threads access neighbouring addresses: swap the indices, use a structure "
                 "of arrays, or go through shared memory."},
      {.own_rule = "ReplayedAccess",
       .relieved = caches,
       .symptoms = {"long_scoreboard", "lg_throttle", "mio_throttle"}},
      {.own_rule = "ManyAccesses",
       .relieved = {LoadStore, L1},
       .symptoms = {"NarrowAccess", "lg_throttle", "mio_throttle", "short_scoreboard", "long_scoreboard"}},
      {.own_rule = "NarrowAccess",
       .relieved = {LoadStore, L1},
       .symptoms = {"long_scoreboard", "lg_throttle"}},
      {.own_rule = "LocalMemory",
       .relieved = caches,
       .evidence = {"memory_l2_theoretical_sectors_local", "l1tex__t_sectors_pipe_lsu_mem_local_op_ld.sum"},
       .symptoms = {"long_scoreboard", "lg_throttle"}},
      {.own_rule = "BankConflicts",
       .relieved = {LoadStore, L1, OtherMemory},
       .evidence = {"memory_l1_wavefronts_shared_ideal",
                    "l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum"},
       .symptoms = {"mio_throttle", "short_scoreboard"},
       .title = "Shared memory bank conflicts",
       .remedy = "Pad the rows of the array by one element, or swizzle its columns, so that the threads of a "
                 "warp hit different banks."},
      {.own_rule = "Divergence",
       .relieved = compute,
       .evidence = {"smsp__thread_inst_executed_per_inst_executed.ratio", "thread_inst_executed_true"}},
      {.own_rule = "DoublePrecision",
       .relieved = {Fp64, OtherCompute},
       .evidence = {"sm__pipe_fp64_cycles_active.avg.pct_of_peak_sustained_elapsed",
                    "sm__pipe_fp64_cycles_active.avg.pct_of_peak_sustained_active"},
       .symptoms = {"math_pipe_throttle", "tex_throttle", "short_scoreboard"}},
      {.own_rule = "SlowMath",
       .relieved = compute,
       .symptoms = {"DoublePrecision", "math_pipe_throttle", "tex_throttle", "mio_throttle",
                    "short_scoreboard", "wait"}},
  };
  return causes;
}

/// The last entry of a rule is also for its other messages.
struct VendorRule {
  std::string_view rule;
  std::string_view words;  ///< In lower case. A title or message has one of these, which '|' separates.
  const Cause* cause;

  bool is_in(std::string_view text) const {
    return !words.empty() &&
           std::ranges::any_of(split(words, '|'), [&](auto it) { return contains(text, it); });
  }
};

const std::vector<VendorRule>& vendor_rules() {
  using enum gpu::Unit;
  static const Cause imbalance;
  static const Cause out_of_reach{.is_description = true};
  static const Cause unfused_fp64{"", {Fp64, OtherCompute}};
  static const Cause unfused{"", {Issue, Fp16, Fp32, FmaHeavy, OtherCompute}};
  const auto of = cause_named;
  static const std::vector<VendorRule> rules{
      {"CPIStall", "being stalled", of("LeadingStall")},
      {"SOLBottleneck", "small grid|grid is too small", of("SmallGrid")},
      {"SOLBottleneck", "more heavily utilized|well-balanced|low compute throughput", of("Bottleneck")},
      {"SOLFPRoofline", "fp64/32|fp64 bound", of("DoublePrecision")},
      {"SOLFPRoofline", "ratio of peak float", of("Bottleneck")},
      {"HighPipeUtilization", "highest-utilized|pipelines are under-utilized", of("Bottleneck")},
      {"IssueSlotUtilization", "every scheduler", of("Bottleneck")},
      {"SlowPipeLimiter", "", of("Bottleneck")},
      {"LaunchConfiguration", "small grid|grid for this launch|blocks per multiprocessor", of("SmallGrid")},
      {"LaunchConfiguration", "tail effect|partial wave", of("TailWave")},
      {"LaunchConfiguration", "block size|multiple of 32", of("Divergence")},
      {"LaunchConfiguration", "", nullptr},
      {"Occupancy", "", of("LowOccupancy")},
      {"AchievedOccupancy", "achieved occupancy", of("LowOccupancy")},
      {"TheoreticalOccupancy", "theoretical occupancy", of("LowOccupancy")},
      // The hardware hashes addresses to the slices of its caches and memory.
      {"WorkloadImbalance", "l2 slices|dram slices", &out_of_reach},
      {"WorkloadImbalance", "number of active cycles", &imbalance},
      {"UncoalescedGlobalAccess", "uncoalesced global", of("UncoalescedAccess")},
      {"SharedMemoryConflicts", "bank conflict", of("BankConflicts")},
      {"UncoalescedSharedAccess", "uncoalesced shared", of("BankConflicts")},
      {"MemoryCacheAccessPattern", "local load|local store", of("LocalMemory")},
      {"MemoryCacheAccessPattern", "memory access pattern", of("UncoalescedAccess")},
      {"LocalMemoryUsage", "local memory", of("LocalMemory")},
      // Only memory that was allocated as compressible is, and only if its data allows.
      {"MemoryL2Compression", "compress", &out_of_reach},
      {"MemoryApertureUsage", "", nullptr},
      {"ThreadDivergence", "executed in warps", of("Divergence")},
      {"FPInstructions", "fp64", &unfused_fp64},
      {"FPInstructions", "non-fused", &unfused},
      {"PCSamplingData", "", nullptr},
      {"PMSamplingData", "", nullptr},
  };
  return rules;
}

}  // namespace

const Cause* cause_named(std::string_view name) {
  const auto found = std::ranges::find(own_causes(), name, &Cause::own_rule);
  return found == own_causes().end() ? nullptr : &*found;
}

std::vector<std::string> cause_names() {
  std::set<std::string> names;
  for (const Cause& cause : own_causes()) names.emplace(cause.own_rule);
  return {names.begin(), names.end()};
}

const Cause* cause_in_vendor_rule(std::string_view rule, std::string_view text) {
  const std::string lower = to_lower(text);
  const bool is_known = is_vendor_rule(rule);
  const Cause* otherwise = nullptr;
  for (const VendorRule& known : vendor_rules()) {
    if (is_known && known.rule != rule) continue;
    if (known.is_in(lower)) return known.cause;
    if (is_known) otherwise = known.cause;
  }
  return otherwise;
}

bool is_about_missing_metric(std::string_view message) {
  return contains(message, "optional metric") && contains(message, "could not be found");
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
