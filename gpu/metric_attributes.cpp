#include "gpu/metric_attributes.h"

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "base/text.h"

namespace profdb::gpu {
namespace {

constexpr auto kRatioForms = std::to_array<std::string_view>({"pct", "ratio", "max_rate"});

struct Rule {
  std::string_view text;
  std::string_view unit;
};

/// The first of these words in a quantity says what is counted.
constexpr auto kCountedWords = std::to_array<Rule>({
    {"bytes", "byte"},
    {"sectors", "sector"},
    {"cycles", "cycle"},
    {"active", "cycle"},
    {"time", "ns"},
    {"inst", "inst"},
    {"warps", "warp"},
    {"threads", "thread"},
    {"ctas", "block"},
    {"branch", "branches"},
    {"passes", "pass"},
    {"samples", "sample"},
    {"wavefronts", ""},
    {"conflicts", ""},
    {"requests", ""},
});

/// Names whose words do not give their unit, where `*` is any text. The first match counts.
constexpr auto kExceptions = std::to_array<Rule>({
    // Launch properties, which are named for people rather than by the grammar.
    {"launch__block_dim_*", "block"},
    {"launch__cluster_max_active", "cluster"},
    {"launch__cluster_max_potential_size", "block"},
    {"launch__occupancy_limit_*", "block"},
    {"launch__registers_per_thread*", "register/thread"},
    {"launch__shared_mem_per_block*", "byte/block"},
    {"launch__shared_mem_*", "byte"},
    {"launch__sm_count", "SM"},
    {"launch__thread_count", "thread"},
    // Ratios.
    {"*_bytes_per_sector*", "byte/sector"},
    {"smsp__average_warp*_per_issue_active", "inst"},
    {"smsp__average_warp*_per_inst_*", "cycle"},
    // Where the profiler's unit is not the one that the words suggest.
    {"lts__t_*requests*", "request"},
    {"*_per_opcode*", ""},
    {"memory_l*", "sectors"},
    {"smsp__pcsamp_*_branch_resolving*", "branches"},
    {"smsp__pcsamp_*_no_instructions*", "inst"},
    {"derived__*_thread_*", "thread"},
    {"derived__pct_occupancy_per_block_size", "%"},
    {"derived__pct_occupancy_per_register_count", "%/register"},
    {"derived__pct_occupancy_per_shared_mem_size", "%/byte"},
});

/// `pmsampling:sm__inst_executed.avg.per_cycle_active`, taken apart.
struct Name {
  bool has_prefix = false;     ///< `pmsampling:`
  std::string_view base;       ///< `sm__inst_executed`
  std::string_view hardware;   ///< `sm`
  std::string_view quantity;   ///< `inst_executed`
  std::string_view rollup;     ///< `avg`
  std::string_view submetric;  ///< `per_cycle_active`
  bool is_group = false;       ///< `group:` lists other metrics.
  bool is_triage = false;      ///< Behind dotted group names, NvRules sees neither rollup nor subtype.
  bool is_ratio = false;
  bool per_second = false;
};

/// The table's own copy of a word, which outlives the name that it came from; empty if there is none.
std::string_view lookup(std::span<const std::string_view> table, std::string_view word) {
  const auto found = std::ranges::find(table, word);
  return found == table.end() ? std::string_view() : *found;
}

Name parse(std::string_view text) {
  Name name;
  // Sampled metrics can also stand behind dotted group names: `SM_A.TriageAC.sm__cycles_active.avg`.
  const std::size_t hardware_end = text.find("__");
  const std::size_t prefix_end =
      hardware_end == std::string_view::npos ? text.find(':') : text.find_last_of(":.", hardware_end);
  name.is_group = text.starts_with("group:");
  name.has_prefix = prefix_end != std::string_view::npos;
  name.is_triage = name.has_prefix && text[prefix_end] == '.';
  if (name.has_prefix) text.remove_prefix(prefix_end + 1);

  const std::vector<std::string_view> parts = split(text, '.');
  name.base = name.quantity = parts.front();
  if (const std::size_t gap = name.base.find("__"); gap != std::string_view::npos) {
    name.hardware = name.base.substr(0, gap);
    name.quantity = name.base.substr(gap + 2);
  }
  std::size_t next = 1;
  if (next < parts.size()) name.rollup = lookup(kRollupNames, parts[next]);
  if (!name.rollup.empty()) ++next;
  if (next < parts.size()) name.submetric = parts[next];
  name.is_ratio = !lookup(kRatioForms, name.submetric).empty();
  name.per_second = parts.back() == "per_second";
  return name;
}

/// The unit before a submetric divides it by anything.
std::string_view counted_unit(const Name& name) {
  if (name.hardware == "device" || name.is_group) return "";
  for (const Rule& exception : kExceptions) {
    if (fits_wildcards(name.base, exception.text)) return exception.unit;
  }
  if (name.is_ratio || name.hardware == "launch") return "";
  for (const std::string_view word : split(name.quantity, '_')) {
    const auto* counted = std::ranges::find(kCountedWords, word, &Rule::text);
    if (counted != kCountedWords.end()) return counted->unit;
  }
  return "";
}

std::string unit_of(const Name& name) {
  if (name.submetric.starts_with("pct") || name.quantity.ends_with("_pct")) return "%";
  std::string counted(counted_unit(name));
  // A derived metric is a formula's result, so its submetric divides nothing.
  if (name.hardware == "derived") return counted;
  if (name.per_second) return counted == "cycle" ? "hz" : (counted.empty() ? "1" : counted) + "/s";
  if (name.submetric == "peak_sustained" || name.submetric.starts_with("per_cycle")) {
    if (counted.empty() || counted == "cycle") return "";
    // Resident warps are counted once in every cycle, which the division undoes.
    const bool summed_over_cycles = counted == "warp" && !contains(name.quantity, "launched");
    return summed_over_cycles ? counted : counted + "/cycle";
  }
  return counted;
}

std::string_view type_of(const Name& name) {
  if (name.has_prefix || name.hardware == "derived" || name.hardware == "profiler") return "other";
  if (name.is_ratio) return "ratio";
  if (name.rollup.empty()) return fits_wildcards(name.quantity, "sass_*prop_evict_*") ? "counter" : "other";
  return contains(name.quantity, "throughput") ? "throughput" : "counter";
}

}  // namespace

MetricAttributes attributes_of(std::string_view metric_name) {
  const Name name = parse(metric_name);
  if (name.is_triage) return {.unit = unit_of(name)};
  return {.unit = unit_of(name),
          .type = type_of(name),
          // NvRules has enumerators for the forms of a ratio, but gives such a metric no subtype.
          .subtype = name.is_ratio ? std::string_view() : lookup(kSubtypeNames, name.submetric),
          .rollup = name.rollup};
}

}  // namespace profdb::gpu
