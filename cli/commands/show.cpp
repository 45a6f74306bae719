// `show`.

#include <limits>

#include "analysis/launch/code.h"
#include "analysis/launch/launch.h"
#include "analysis/launch/sections.h"
#include "base/fail.h"
#include "cli/commands.h"
#include "report/launch/launch_page.h"
#include "report/launch/source_page.h"
#include "verbs/run_files.h"

namespace profdb::cli {
namespace {

struct ShowOptions {
  std::string launch;
  std::string run;
  Texts patterns;
  bool all = false;
  bool source = false;
  bool sass = false;
};

std::vector<analysis::LaunchMetric> metrics_of(db::Connection& db, ActionId action,
                                               const ShowOptions& options, Format format) {
  const bool is_whole = options.all || !options.patterns.empty();
  auto metrics =
      analysis::launch_metrics(db, action, is_whole ? analysis::Depth::All : analysis::Depth::Summary);
  if (options.patterns.empty()) return metrics;
  analysis::keep_matching(metrics, options.patterns);
  for (analysis::LaunchMetric& metric : metrics) {
    // The page has no column for names, and a pattern may have matched nothing else.
    if (format == Format::Table && metric.label != metric.name) metric.label += " (" + metric.name + ")";
  }
  return metrics;
}

void show(const Database& database, const ShowOptions& options, Format format) {
  constexpr std::size_t kHottest = 10;
  db::ObjectStore& store = db::store_of(database);
  const db::Transaction snapshot(store.db(), db::Transaction::Kind::Snapshot);
  const analysis::FoundLaunch found = analysis::find_launch(
      store.db(), options.launch,
      options.run.empty() ? std::nullopt : std::optional(database.find_run(options.run)));
  const std::size_t most = options.all ? std::numeric_limits<std::size_t>::max() : kHottest;
  report::print_launch_heading(terminal(), analysis::describe_launch(store.db(), found.action), format);
  if (options.source) {
    report::print_source_lines(terminal(), analysis::hottest_lines(store, found.action, most), format);
  } else if (options.sass) {
    report::print_instructions(terminal(),
                               options.all ? analysis::all_instructions(store, found.action)
                                           : analysis::hottest_instructions(store, found.action, most),
                               format);
  } else {
    report::print_launch_metrics(terminal(), metrics_of(store.db(), found.action, options, format), format);
  }
  if (found.kernels > 1 && !found.is_whole_run) notice(found.choice(options.launch) + ".");
}

Action show_command(Usage& usage) {
  usage.describe(
      "show", "Show one launch, by its report's own sections.",
      {"profdb show gemm", "profdb show gemm --run build-11 --all", "profdb show gemm --metric 'dram__*.sum'",
       "profdb show gemm --source", "profdb show gemm --sass", "profdb show 17 --format json"});
  auto& options = usage.keep<ShowOptions>();
  usage.add("LAUNCH", &options.launch,
            "An action_id, a kernel's name for its longest launch in its latest run, a run, a report's file "
            "or RUN:KERNEL. By default the longest launch of the latest run.");
  usage.add("--run", &options.run, "Look in this run: a name, an id or 'latest'.", "RUN");
  usage.add("--all", &options.all, "Every metric, not just each section's summary.");
  usage.add("--metric", &options.patterns,
            "Only the metrics with this in their name or label; * is any text. May be repeated.", "PATTERN");
  usage.add("--source", &options.source,
            "Its hottest source lines in place of its metrics; with --all, every line.");
  usage.add("--sass", &options.sass,
            "Its hottest instructions in place of its metrics; with --all, all of them in order.");
  return [&](Caller& caller) {
    if (static_cast<int>(options.source) + static_cast<int>(options.sass) +
            static_cast<int>(!options.patterns.empty()) >
        1)
      fail(ErrorKind::InvalidArgument, "give only one of --metric, --source and --sass");
    const Database database = options.run.empty()
                                  ? open_with_files(caller, {&options.launch}, Beside::Kernels)
                                  : open_with_files(caller, {&options.run});
    show(database, options, format_named(caller.format));
    return Outcome();
  };
}

}  // namespace

std::vector<Verb> show_commands() { return {show_command}; }

}  // namespace profdb::cli
