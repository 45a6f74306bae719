// The verbs that apply rules, and list what they found.

#include <charconv>
#include "verbs/run_files.h"
#include "verbs/verb.h"

namespace profdb::verbs {
namespace {

/// Puts what the positional argument names into the options.
Database open_subject(const Caller& caller, std::string subject, FindingsOptions& options) {
  const bool has_run = !subject.empty() || !options.run.empty() || options.action;
  if (!options.baseline.empty() && !has_run) options.run = "latest";
  const Database database = open_for_kernel(caller, subject, options.run, &options.baseline);
  std::int64_t id = 0;
  const char* end = subject.data() + subject.size();
  if (subject.empty()) return database;
  if (std::from_chars(subject.data(), end, id).ptr == end) {
    options.action = ActionId{id};
  } else {
    options.kernels.push_back(subject);
  }
  return database;
}

Action findings_verb(Usage& usage) {
  usage.describe("findings", "List each kernel's bottleneck, and what rules found, by time at stake.",
                 {"profdb findings latest", "profdb findings --kernel transpose",
                  "profdb findings --baseline build-11 --run build-12 --fail-on warning",
                  "profdb findings --run latest --format sarif --source-root /synthetic"});
  auto& options = usage.keep<FindingsOptions>();
  auto& all = usage.keep<bool>();
  auto& verbose = usage.keep<bool>();
  auto& source_root = usage.keep<std::filesystem::path>();
  auto& subject = usage.keep<std::string>();
  usage.add("SUBJECT", &subject, "Only this run, report's file, kernel, RUN:KERNEL or action_id.");
  usage.add("--run", &options.run, "Only this run; by default every finding of history, as last seen.",
            "RUN");
  usage.add("--baseline", &options.baseline,
            "Tell new, persisting and fixed against this run; --run is then 'latest' by default.", "RUN");
  usage.add("--kernel", &options.kernels, "Only this kernel; * stands for any text; may be repeated.",
            "NAME");
  usage.add("--action", &options.action, "Only the launch with this action_id.", "ID");
  usage.add("--baseline-action", &options.baseline_action,
            "Hold that launch against this one, of any kernel.", "ID");
  usage.add("--rule", &options.rules, "Only this rule; may be repeated.", "ID");
  usage.add("--type", &options.types, "Only this type; may be repeated; by default all but ok.").choices = {
      "none", "ok", "optimization", "warning", "error"};
  usage.add("--origin", &options.origin, "Only those stored in reports, or those of `rules run`.").choices = {
      "report", "rerun"};
  add_nvtx_filters(usage, options.nvtx_include, options.nvtx_exclude);
  add_aliases(usage, options.aliases.config, options.aliases.aliases);
  usage
      .add("--fail-on", &options.fail_on,
           "Exit with 1 for a finding of this type or a more severe one; with --baseline, only for a new "
           "finding.")
      .choices = {"optimization", "warning", "error", "new"};
  usage.add("--limit", &options.limit,
            "Print at most this many; by default 5 for people, and all in CSV, JSON and SARIF.", "N");
  usage.add("--all", &all, "Print them all.");
  usage.add("-v,--verbose", &verbose, "Print whole messages, with their links, evidence and source lines.");
  usage.add("--source-root", &source_root,
            "For SARIF: where the repository was when it was compiled; by default here.", "DIR");
  usage.formats.emplace_back("sarif");
  return [&](Caller& caller) -> Outcome {
    constexpr std::int64_t kFewFindings = 5;
    if (!options.limit && (caller.format == "table" || caller.format == "markdown"))
      options.limit = kFewFindings;
    if (all) options.limit.reset();
    const Database database = open_subject(caller, subject, options);
    const Findings found = findings(database, options);
    return {found.fails_gate ? kGateFailed : kDone,
            [found, verbose, source_root](report::Output& out, std::string_view format) {
              if (format != "sarif") return report::print(out, found, format_named(format), verbose);
              out.print(to_sarif(found, source_root));
              for (const std::string& note : found.notes) out.notice(note);
            }};
  };
}

Action rules_run_verb(Usage& usage) {
  usage.describe("rules run",
                 "Apply rules to the actions and runs that they have not seen, and store their findings.",
                 {"profdb rules run", "profdb rules run --run latest --rule RegistersRose --force"});
  auto& request = usage.keep<RuleRequest>();
  auto& aliases = usage.keep<AliasOptions>();
  usage.add("--run", &request.run, "Only this run: a name, an id or 'latest'.", "RUN");
  add_rule_choice(usage, request.choice);
  add_nvtx_filters(usage, request.nvtx_include, request.nvtx_exclude);
  add_aliases(usage, aliases.config, aliases.aliases);
  usage.add("-j,--jobs", &request.jobs, "How many workers; by default one for each processor.", "N");
  usage.add("--retry-failed", &request.retry_failed, "Apply rules again where they failed.");
  usage.add("--force", &request.force, "Apply all rules again, changed or not.");
  return [&](Caller& caller) {
    RuleRequest whole = request;
    whole.aliases = read_aliases(aliases);
    whole.on_progress = caller.progress("Applying rules");
    if (caller.notice) whole.on_failure = caller.notice;
    return outcome_of(run_rules(caller.open(Database::Access::Write), whole));
  };
}

}  // namespace

std::vector<Verb> rule_verbs() { return {findings_verb, rules_run_verb}; }

}  // namespace profdb::verbs
