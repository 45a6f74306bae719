#include "analysis/settings/options.h"

#include <fmt/ranges.h>

#include <filesystem>

#include "base/fail.h"
#include "base/option_name.h"
#include "base/text.h"
#include "db/kernels/metric.h"

namespace profdb::analysis {
namespace {

/// "NAME", "NAME:lower" or "NAME:higher", with what the file says of that metric.
Gate gate_of(std::string_view text, const std::vector<Gate>& from_file) {
  std::optional<Better> better;
  if (text.ends_with(":lower") || text.ends_with(":higher")) {
    better = text.ends_with(":lower") ? Better::Lower : Better::Higher;
    text = text.substr(0, text.rfind(':'));
  }
  Gate gate{.metric = std::string(text)};
  for (const Gate& known : from_file) {
    if (usual_name(known.metric) == usual_name(text)) gate = known;
  }
  if (better) gate.better = better;
  return gate;
}

void apply_threshold(std::string_view threshold, Settings& settings) {
  settings.threshold = parse_percent(threshold);
  if (!settings.threshold) {
    fail(ErrorKind::InvalidArgument, "{}: write a percentage with its sign, such as 5%",
         option_name("threshold", threshold));
  }
  for (Gate& gate : settings.gates) gate.floors.relative = settings.threshold;
  for (KernelFloors& kernel : settings.kernel_floors) kernel.floors.relative.reset();
}

ObstacleKind obstacle(std::string_view name) {
  if (const std::optional<ObstacleKind> kind = parse_obstacle(name)) return *kind;
  fail(ErrorKind::InvalidArgument, "{}: give one of {}", option_name("allow", name),
       fmt::join(kObstacleNames, ", "));
}

}  // namespace

Settings settings_from(const AliasOptions& options) {
  Settings settings;
  if (!options.config.empty() || std::filesystem::exists(kDefaultConfig)) {
    settings = read_settings(options.config.empty() ? kDefaultConfig : options.config);
  }
  for (const auto& [old_name, new_name] : options.aliases) {
    if (trim(old_name).empty() || trim(new_name).empty()) {
      fail(ErrorKind::InvalidArgument, "{} needs an old and a new name", option_name("alias"));
    }
    settings.aliases.insert(settings.aliases.begin(), {old_name, new_name});
  }
  return settings;
}

Settings settings_from(const MatchOptions& options) {
  Settings settings = settings_from(AliasOptions{options.config, options.aliases});
  settings.nvtx = sql::NvtxFilter::parse(options.nvtx_include, options.nvtx_exclude);
  settings.group_by_nvtx |= options.group_by_nvtx;
  settings.nsys_events |= options.nsys_events;
  const std::optional<GroupBy> by = options.by.empty() ? settings.by : parse_group_by(options.by);
  if (!by)
    fail(ErrorKind::InvalidArgument, "{}: give kernel, operator, module or class",
         option_name("by", options.by));
  settings.by = *by;
  if (settings.by != GroupBy::Kernel && (settings.group_by_nvtx || !settings.nvtx.empty()))
    fail(ErrorKind::InvalidArgument, "NVTX ranges select and group only kernels; give {}",
         option_name("by", "kernel"));
  return settings;
}

Settings settings_from(const CompareOptions& options) {
  Settings settings = settings_from(options.matching);
  std::vector<Gate> gates;
  for (const std::string& metric : options.metrics) gates.push_back(gate_of(metric, settings.gates));
  if (!gates.empty()) settings.gates = std::move(gates);

  if (!options.threshold.empty()) apply_threshold(options.threshold, settings);
  for (const std::string& name : options.fail_on) {
    if (!add_failure(name, settings))
      fail(ErrorKind::InvalidArgument, "{}: give inconclusive, added, removed or sass",
           option_name("fail_on", name));
  }
  for (const std::string& name : options.allow) settings.allowed.insert(obstacle(name));
  if (options.force) {
    for (const std::string_view name : kObstacleNames) settings.allowed.insert(obstacle(name));
  }
  return settings;
}

}  // namespace profdb::analysis
