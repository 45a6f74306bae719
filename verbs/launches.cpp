// The verbs about a launch, or about the launches of one run.

#include "verbs/run_files.h"
#include "verbs/verb.h"

namespace profdb::verbs {
namespace {

Action diff_verb(Usage& usage) {
  usage.describe("diff", "Set any two launches side by side, and say what explains the difference in time.",
                 {"profdb diff build-05:transpose build-06:transpose",
                  "profdb diff build-11:gemm gemm --source", "profdb diff 1 7 --sass --format json"});
  auto& baseline = usage.require("BASELINE",
                                 "An action_id, a kernel's name for its longest launch in its latest run, "
                                 "RUN:KERNEL, or a run of one kernel. A report's file will do for a run.");
  auto& candidate = usage.require("CANDIDATE", "Likewise. The two may have different names.");
  auto& options = usage.keep<DiffOptions>();
  usage.add("--all", &options.all, "Every metric, line and instruction.");
  usage.add("--metric", &options.metrics,
            "Only the metrics with this in their name or label; * is any text. May be repeated.", "PATTERN");
  usage.add("--source", &options.source, "The two versions of the source, aligned, in place of the metrics.");
  usage.add("--sass", &options.sass, "Their instructions, aligned, in place of the metrics. Needs nvdisasm.");
  return [&](Caller& caller) {
    const Database database = open_with_files(caller, {&baseline, &candidate}, Beside::Kernels);
    return outcome_of(diff(database, baseline, candidate, options));
  };
}

Action roofline_verb(Usage& usage) {
  usage.describe("roofline",
                 "Show each launch's operations and memory traffic, against the peaks of its GPU.",
                 {"profdb roofline", "profdb roofline gemm --run build-11 --format json"});
  auto& options = usage.keep<RooflineOptions>();
  usage.add("KERNEL", &options.kernel, "Only this kernel, run or RUN:KERNEL; * is any text.");
  usage.add("--run", &options.run,
            "A name, an id, 'latest' or a file. By default the newest run that has the kernel.", "RUN");
  return [&](Caller& caller) {
    const Database database = open_for_kernel(caller, options.kernel, options.run);
    return outcome_of(roofline(database, options));
  };
}

Action timeline_verb(Usage& usage) {
  usage.describe(
      "timeline",
      "Show where a traced run's time went: compute, communication, copies, and why the GPU was idle.",
      {"profdb timeline", "profdb timeline latest --limit 20 --format json"});
  auto& options = usage.keep<TimelineOptions>();
  usage.add("RUN", &options.run,
            "A name, an id, 'latest' or a file; by default the newest run with a trace.");
  usage.add("--run", &options.run, "The same, as in the other commands.", "RUN");
  usage.add("--limit", &options.limit, "At most this many rows in each list; by default 5, and 0 for all.",
            "N");
  add_aliases(usage, options.aliases.config, options.aliases.aliases);
  return [&](Caller& caller) {
    const Database database = open_with_files(caller, {&options.run});
    return outcome_of(timeline(database, options));
  };
}

Action operators_verb(Usage& usage) {
  usage.describe(
      "operators",
      "Show a trace's GPU time by PyTorch operator and shapes, or by module, with the rates they reach.",
      {"profdb operators", "profdb operators --by class", "profdb operators --module Block_1 --format json"});
  auto& options = usage.keep<OperatorsOptions>();
  usage.add("RUN", &options.run,
            "A name, an id, 'latest' or a file; by default the newest run with a trace.");
  usage.add("--run", &options.run, "The same, as in the other commands.", "RUN");
  usage
      .add("--by", &options.by,
           "A row for each operator and its shapes, each module, or each class of modules.")
      .choices = {"operator", "module", "class"};
  usage.add("--module", &options.module, "Only the time in modules that have this in their path.", "TEXT");
  usage.add("--limit", &options.limit, "At most this many rows, or 0 for all; by default 20 in a table.",
            "N");
  return [&](Caller& caller) {
    const Database database = open_with_files(caller, {&options.run});
    return outcome_of(operators(database, options));
  };
}

}  // namespace

std::vector<Verb> launch_verbs() { return {diff_verb, roofline_verb, timeline_verb, operators_verb}; }

}  // namespace profdb::verbs
