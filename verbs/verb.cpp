#include "verbs/verb.h"

#include <fmt/format.h>

namespace profdb::verbs {

Format format_named(std::string_view name) {
  if (name == "csv") return Format::Csv;
  if (name == "json") return Format::Json;
  return name == "markdown" ? Format::Markdown : Format::Table;
}

std::vector<Verb> all_verbs() {
  std::vector<Verb> all = {tune_verb};
  for (const auto& some : {comparing_verbs(), launch_verbs(), listing_verbs(), rule_verbs(), upkeep_verbs()})
    all.insert(all.end(), some.begin(), some.end());
  return all;
}

void add_nvtx_filters(Usage& usage, Texts& includes, Texts& excludes) {
  usage.add(
      "--nvtx-include", &includes,
      "Only actions in this NVTX range: 'A/' is push/pop, 'A' is start/end. Repeat it for alternatives.",
      "FILTER");
  usage.add("--nvtx-exclude", &excludes, "Leave out actions in this NVTX range, even if included.", "FILTER");
}

void add_aliases(Usage& usage, std::filesystem::path& config, Pairs& aliases) {
  usage.add("--config", &config, "The settings file, if not ./profdb.toml.", "FILE");
  usage.add("--alias", &aliases, "A kernel that was renamed.", "OLD=NEW");
}

void add_matching(Usage& usage, MatchOptions& options) {
  add_aliases(usage, options.config, options.aliases);
  usage.add("--group-by-nvtx", &options.group_by_nvtx,
            "Keep a kernel's launches apart by the NVTX ranges around them.");
  usage.add("--nsys-events", &options.nsys_events,
            "Also the NVTX ranges and memory copies of Nsight Systems exports.");
  add_nvtx_filters(usage, options.nvtx_include, options.nvtx_exclude);
  usage
      .add("--by", &options.by,
           "Of PyTorch's traces: each operator, module or class of modules, in place of each kernel.")
      .choices = {"kernel", "operator", "module", "class"};
}

void add_device(Usage& usage, std::string& device) {
  usage.add("--device", &device, "The GPU or machine of benchmark results that name no GPU.", "NAME");
}

void add_comparing(Usage& usage, CompareOptions& options) {
  usage.add("--metric", &options.metrics,
            "Gate this in place of the duration; NAME:lower or NAME:higher says which is better. Repeat it "
            "for several.",
            "NAME");
  usage.add("--threshold", &options.threshold, "The smallest change that counts, such as 5%.", "PERCENT");
  usage
      .add("--fail-on", &options.fail_on,
           "Also exit 1 for a kernel with this verdict; or with sass, for any change of compiled code.")
      .choices = {"inconclusive", "added", "removed", "sass"};
  usage.add("--allow", &options.allow, "Compare in spite of this reason to exit 3.").choices = {
      kObstacleNames.begin(), kObstacleNames.end()};
  usage.add("--force", &options.force, "Compare in spite of every reason to exit 3.");
  add_matching(usage, options.matching);
}

void add_rule_choice(Usage& usage, RuleChoice& choice) {
  usage.add("--rules", &choice.sources,
            "In place of the built-in rules: a folder of .py and .sql rules, one such file, 'ncu' for those "
            "of the installed Nsight Compute, or 'builtin'; may be repeated.",
            "DIR");
  usage.add("--rule", &choice.only, "Only this rule and those that it builds on; may be repeated.", "ID");
  usage.add("--timeout", &choice.timeout,
            fmt::format("The time limit for each application of a Python or SQL rule; by default {:g}",
                        choice.timeout),
            "SECONDS");
}

void add_run_filter(Usage& usage, RunFilter& filter) {
  usage.add("--branch", &filter.branch, "Only runs of this branch.", "NAME");
  usage.add("--tag", &filter.tags, "Only runs with this tag; may be repeated.", "KEY=VALUE");
  usage.add("--before", &filter.before, "Only runs before this time, in ISO 8601.", "TIME");
  usage.add("--older-than", &filter.older_than, "Only runs older than this, such as 12h, 90d, 6w or 1y.",
            "AGE");
}

}  // namespace profdb::verbs
