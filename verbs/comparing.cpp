// The verbs that follow kernels from run to run.

#include <fmt/format.h>

#include "analysis/settings/options.h"
#include "db/objects/object_store.h"
#include "db/query/action_selection.h"
#include "profdb/report_page.h"
#include "report/comparison/formats.h"
#include "verbs/run_files.h"
#include "verbs/verb.h"

namespace profdb::verbs {
namespace {

/// In the formats that a log seldom shows, each obstacle is a notice too.
template <class Result>
Outcome verdict_of(Caller& caller, const Result& result, const Comparison& comparison) {
  if (caller.notice && caller.format != "table") {
    for (const std::string& line : report::obstacle_lines(comparison))
      caller.notice("cannot compare: " + line);
  }
  const int unless_passed = comparison.verdict == Verdict::CannotCompare ? kCannotCompare : kGateFailed;
  return {passed(comparison) ? kDone : unless_passed, [=](report::Output& out, std::string_view format) {
            format == "junit" ? report::print_junit(out, comparison)
                              : report::print(out, result, format_named(format));
          }};
}

Action compare_verb(Usage& usage) {
  usage.describe(
      "compare",
      "Tell whether a build made a kernel slower, and why; exit 1 if so, 3 if that cannot be told.",
      {"profdb compare build-11 build-12", "profdb compare main latest --format markdown",
       "profdb compare build-11 build-12 --metric launch__registers_per_thread"});
  auto& baseline = usage.require("BASELINE",
                                 "A run, a report's file, a branch (the runs of its newest commit), a commit "
                                 "or a tag KEY=VALUE (all their runs).");
  auto& candidate = usage.require("CANDIDATE", "Likewise, or 'latest'; 'latest~1' is the run before.");
  auto& options = usage.keep<CompareOptions>();
  add_comparing(usage, options);
  usage.formats.emplace_back("junit");
  return [&](Caller& caller) {
    // A mistake in the settings is told even before there is a database.
    if (!exists(caller.path)) analysis::settings_from(options);
    const Database database = open_with_files(caller, {&baseline, &candidate});
    const Comparison found = compare(database, baseline, candidate, options);
    if (caller.notice && found.verdict == Verdict::CannotCompare && !found.candidate.runs.empty()) {
      const auto nvtx = sql::NvtxFilter::parse(options.matching.nvtx_include, options.matching.nvtx_exclude);
      if (const auto why = db::why_nothing_matches(db::connection_of(database),
                                                   {.run = found.candidate.runs.back().id, .nvtx = nvtx}))
        caller.notice(*why);
    }
    return verdict_of(caller, found, found);
  };
}

Action gate_verb(Usage& usage) {
  usage.describe(
      "gate",
      "Profile a build, store it and compare it, again while in doubt; exit 1 if it is slower, 3 if that "
      "cannot be told.",
      {"profdb gate -- ncu -o {} ./benchmark",
       "profdb gate --against 'ncu -o {} base/benchmark' -- ncu -o {} ./benchmark",
       "profdb gate --baseline main --markdown gate.md --junit gate.xml -- ncu -o {} ./benchmark"});
  auto& command =
      usage.require<Texts>("COMMAND",
                           "The profiler, benchmark or build, after `--`. {} becomes a path without an "
                           "extension, where it must leave its file. Its output goes to stderr.");
  auto& options = usage.keep<GateOptions>();
  auto& against = usage.keep<std::string>();
  usage.add("--baseline", &options.baseline,
            "A run, branch, commit or tag, as for `compare`; by default the pull request's target, else the "
            "main branch.",
            "SIDE");
  usage.add("--against", &against,
            "In place of a history: profile the baseline's build too, in turn with this one. It is one "
            "string for `sh -c`, with its own {}.",
            "COMMAND");
  usage.add("--commit", &options.commit, "The commit that is measured; by default from CI or git.", "ID");
  usage.add("--branch", &options.branch, "Its branch; likewise.", "NAME");
  usage.add("--tag", &options.tags, "A tag for the runs; may be repeated.", "KEY=VALUE");
  add_device(usage, options.device);
  usage.add("--max-runs", &options.max_runs, "Profile at most this often; by default 5.", "N");
  usage.add("--markdown", &options.markdown, "Also write the result as Markdown, for a pull request.",
            "FILE");
  usage.add("--junit", &options.junit, "Also write it as JUnit XML.", "FILE");
  usage.add("--html", &options.html, "Also write the page of `report`.", "FILE");
  usage.add("--keep", &options.keep, "Keep the profiler's files in this folder.", "FOLDER");
  add_comparing(usage, options.comparing);
  usage.formats.emplace_back("junit");
  return [&](Caller& caller) {
    options.on_notice = caller.notice;
    options.against = caller.profile("against", against.empty() ? Texts() : Texts{"sh", "-c", against});
    const GateResult result =
        gate(caller.open(Database::Access::Create), caller.profile("command", command), options);
    return verdict_of(caller, result, result.comparison);
  };
}

Action history_verb(Usage& usage) {
  usage.describe("history",
                 "Show a metric over runs, for each kernel and device, and the runs at which it changed.",
                 {"profdb history", "profdb history gemm --metric launch__registers_per_thread"});
  auto& options = usage.keep<HistoryOptions>();
  auto& points = usage.keep<bool>();
  usage.add("KERNEL", &options.kernel,
            "A kernel or recorded step, or part of its name; * is any text. Without it, all.");
  usage.add("--metric", &options.metric,
            "The metric, if not the duration; 'value' is what a program recorded.", "NAME");
  usage.add("--branch", &options.branch, "The branch to follow, or * for all runs; by default the main one.",
            "NAME");
  usage.add("--last", &options.last, "Only this many of the newest runs.", "N");
  usage.add("--points", &points, "A row for each run, as CSV always has.");
  add_matching(usage, options.matching);
  return [&](Caller& caller) { return outcome_of(history(caller.open(), options), kDone, points); };
}

Action report_verb(Usage& usage) {
  usage.describe("report", "Write one HTML page with the verdict, history, roofline, findings and source.",
                 {"profdb report -o report.html", "profdb report -o report.html --run build-06",
                  "profdb report -o report.html --baseline build-05 --candidate build-06"});
  auto& output = usage.keep<std::filesystem::path>();
  auto& options = usage.keep<PageOptions>();
  usage.add("-o,--output", &output, "The page to write, or - for standard output.", "FILE").required = true;
  usage.add("--baseline", &options.baseline,
            "A run, branch, commit or tag, as for `compare`; by default the run before the candidate.",
            "SIDE");
  usage.add("--candidate", &options.candidate, "Likewise; by default the latest run.", "SIDE");
  usage.add("--run", &options.run, "In place of the sides: a page of this run alone.", "RUN");
  usage.add("--branch", &options.branch, "Take the history and those defaults from this branch.", "NAME");
  usage.add("--last", &options.last, "How many runs the history covers: by default 200; 0 for all.", "N");
  usage.add("--title", &options.title, "The page's heading.", "TEXT");
  add_comparing(usage, options.comparing);
  usage.formats.clear();
  return [&](Caller& caller) -> Outcome {
    if (!options.baseline.empty() && options.candidate.empty() && options.branch.empty() &&
        options.run.empty())
      options.candidate = "latest";
    const Database database = open_with_files(caller, {&options.baseline, &options.candidate, &options.run});
    if (output == "-" && caller.notice)
      return {kDone, [page = make_report(database, options)](
                         report::Output& out, std::string_view /*format*/) { out.print(page.html); }};
    const Page page = write_report(database, output, options);
    const Comparison& it = page.comparison;
    const std::string verdict =
        fmt::format(" against {}: {} ({})", it.baseline.description, name_of(it.verdict), it.summary);
    if (caller.notice)
      caller.notice(fmt::format("Wrote {}: {}{}", output.string(), it.candidate.description,
                                page.has_baseline ? verdict : ""));
    return {};
  };
}

}  // namespace

std::vector<Verb> comparing_verbs() { return {compare_verb, gate_verb, history_verb, report_verb}; }

}  // namespace profdb::verbs
