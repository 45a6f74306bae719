// The commands that put new things into a database.

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "base/time.h"
#include "cli/commands.h"
#include "cli/foreground_program.h"
#include "db/objects/object_store.h"
#include "db/store/sharing/waiting.h"
#include "ingest/csv/descriptions.h"
#include "profdb/record.h"

namespace profdb::cli {
namespace {

void announce(const IngestResult& result) {
  const std::string path = result.path.string();
  if (result.status == IngestResult::Status::Failed) return print_error(result.error);
  const std::string runs = result.runs > 1 ? fmt::format("{} runs, up to '{}'", result.runs, result.run)
                                           : fmt::format("run '{}'", result.run);
  if (result.status == IngestResult::Status::Skipped) {
    notice(fmt::format("{}: skipped, already stored in {}", path, runs));
  } else {
    const std::string events = result.events > 0 ? " and " + count_of(result.events, "event") : "";
    const std::string_view noun = result.action_noun;
    notice(fmt::format("{}: {}{} into {}", path,
                       count_of(result.actions, noun, noun == "launch" ? "launches" : ""), events, runs));
  }
  for (const std::string& warning : result.warnings) notice(fmt::format("warning: {}: {}", path, warning));
}

constexpr std::size_t kMostWarnings = 10;

void announce_recording(const RecordResult& result) {
  const char* why_none =
      result.processes > 0
          ? "; the program made no NVTX ranges or marks"
          : "; no process loaded the recording library: either the program made no NVTX ranges or marks, or "
            "it cannot load the library, as in another container or with a cleared environment";
  notice(fmt::format("recorded {} into run '{}'{}", count_of(result.events, "event"), result.run,
                     result.events == 0 ? why_none : ""));
  const std::size_t count = result.warnings.size();
  for (std::size_t i = 0; i < std::min(count, kMostWarnings); ++i) notice("warning: " + result.warnings[i]);
  if (count > kMostWarnings) {
    notice(fmt::format("{} in the view `diagnostics`", count_of(count - kMostWarnings, "more warning")));
  }
}

void add_new_run(Usage& usage, RunOptions& run) {
  usage.add("--run", &run.name, "The run to create or join.", "NAME");
  usage.add("--commit", &run.commit, "The commit that was measured.", "ID");
  usage.add("--branch", &run.branch, "Its branch.", "NAME");
  usage.add("--time", &run.time, "The run's place in history, in ISO 8601; by default when it was measured.",
            "TIME");
  usage.add("--tag", &run.tags, "A tag for the run; may be repeated.", "KEY=VALUE");
}

/// A bad time is refused before any work.
RunOptions checked(RunOptions run) {
  if (!run.time.empty()) run.time = format_time(parse_time(run.time));
  return run;
}

Action ingest_command(Usage& usage) {
  usage.describe("ingest",
                 "Store reports, benchmark results or compiled code in the database, creating it if need be.",
                 {"profdb ingest reports/",
                  "profdb ingest profile.ncu-rep --run build-812 --commit 3f2a9c1 --branch main"});
  auto& paths = usage.require<Texts>("PATH",
                                     "Files, folders to search, or - for text on standard input. "
                                     "Without --run, each file becomes a run named by its stem.");
  auto& given = usage.keep<IngestOptions>();
  auto& decimal = usage.keep<std::string>();
  add_new_run(usage, given.run);
  add_device(usage, given.device);
  usage.add("--partial", &given.partial, "Keep the complete launches of a report that is cut short.");
  usage.add("--decimal", &decimal, "The decimal mark of CSV whose own numbers do not tell it.").choices = {
      "point", "comma"};
  usage.add("--rank", &given.rank,
            "The rank of the profiled process; by default from a name like app_rank3.sqlite.", "N");
  usage.add("--rank-pattern", &given.rank_pattern,
            "A regular expression whose one group is the rank in each path.", "REGEX");
  usage.formats.clear();
  return [&](Caller& caller) -> Outcome {
    IngestOptions options = given;
    options.run = checked(options.run);
    if (!decimal.empty()) options.decimal_mark = decimal == "point" ? DecimalMark::Point : DecimalMark::Comma;
    options.on_file = announce;
    options.on_notice = notice;
    options.on_progress = caller.progress("ingesting");
    const auto results =
        ingest_files(caller.open(Database::Access::Create), {paths.begin(), paths.end()}, options);
    const auto count = [&](IngestResult::Status status) {
      return std::ranges::count(results, status, &IngestResult::status);
    };
    using enum IngestResult::Status;
    if (results.size() > 1)
      notice(fmt::format("{} stored, {} already there, {} refused", count(Stored), count(Skipped),
                         count(Failed)));
    return {count(Failed) > 0 ? kBadInput : kDone};
  };
}

Action record_command(Usage& usage) {
  usage.describe("record", "Run a program, and store its NVTX ranges, marks and payloads as events.",
                 {"profdb record -- ./app --steps 100",
                  "profdb record --run build-812 --commit 3f2a9c1 -- python3 train.py"});
  auto& command = usage.require<Texts>("PROGRAM",
                                       "The program and its arguments, after `--`. Its output and exit "
                                       "status pass through. Without --run, the run is named after it.");
  auto& run = usage.keep<RunOptions>();
  auto& wait_all = usage.keep<bool>();
  add_new_run(usage, run);
  usage.add("--wait-all", &wait_all, "Also wait for processes that outlive the program.");
  usage.formats.clear();
  return [&](Caller& caller) -> Outcome {
    NvtxRecorder recorder(caller.path, {.command = command, .run = checked(run)});
    const ProcessResult ending = run_in_foreground(command, recorder.environment(), wait_all);
    const std::string description = fmt::format("'{}' {}", command.front(), ending.describe());
    if (ending.outcome == ProcessResult::Outcome::NotStarted) {
      print_error(description);
      return {shell_status(ending)};
    }
    // Ctrl-C cannot stop the storing. It ends a wait for the database, and the events go into a spare one.
    const db::StopWaiting at_interrupt(is_asked_to_stop);
    announce_recording(recorder.store(shell_status(ending)));
    if (ending.outcome == ProcessResult::Outcome::Signalled) notice(description);
    return {shell_status(ending)};
  };
}

Action catalogue_import_command(Usage& usage) {
  usage.describe("catalogue import", "Import metric descriptions from your own Nsight Compute.",
                 {"profdb catalogue import metrics.csv"});
  auto& file =
      usage.require("FILE", "The output of ncu --query-metrics --chip CHIP --csv; - is standard input.");
  usage.formats.clear();
  return [&](Caller& caller) {
    const std::size_t count =
        ingest::csv::import_descriptions(db::connection_of(caller.open(Database::Access::Write)), file);
    notice("Imported " + count_of(count, "description") + ".");
    return Outcome();
  };
}

}  // namespace

std::vector<Verb> storing_commands() { return {ingest_command, record_command, catalogue_import_command}; }

}  // namespace profdb::cli
