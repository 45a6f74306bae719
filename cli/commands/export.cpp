// `export`, in its three formats.

#include <fmt/format.h>

#include <charconv>

#include "base/digest.h"
#include "base/fail.h"
#include "base/leftovers.h"
#include "base/process.h"
#include "base/python.h"
#include "base/text.h"
#include "cli/commands.h"
#include "report/escape.h"
#include "verbs/run_files.h"

namespace profdb::cli {
namespace {

template <class Id>
std::vector<Id> parse_ids(const std::vector<std::string>& words, std::string_view option) {
  std::vector<Id> ids;
  for (const std::string& word : words) {
    std::int64_t id = 0;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), id);
    if (error != std::errc() || end != word.data() + word.size()) {
      fail(ErrorKind::InvalidArgument, "{} takes one id, such as 12, not '{}'; repeat it for more", option,
           word);
    }
    ids.push_back(Id{id});
  }
  return ids;
}

void refuse_if(bool is_wrong, std::string_view message) {
  if (is_wrong) fail(ErrorKind::InvalidArgument, "{}", message);
}

/// pyarrow writes the files, and this program does not link Python.
int write_parquet(const std::filesystem::path& database, const std::filesystem::path& output, bool prune) {
  const TemporaryPath scratch(output / "_profdb" / ("." + random_digest().hex() + ".part"));
  std::vector<std::string> command = python_command("profdb._export");
  command.insert(command.end(), {database, output, scratch.path(), prune ? "prune" : "keep"});
  const ProcessResult ending = run_attached(command);
  if (ending.outcome == ProcessResult::Outcome::Exited) return ending.code;
  fail(ErrorKind::NotFound, "{} {}; set PROFDB_PYTHON to a Python that has pyarrow", command[0],
       ending.describe());
}

Action export_command(Usage& usage) {
  usage.describe(
      "export",
      "Write launches as a report that Nsight Compute opens, a run for Perfetto, or all views as Parquet.",
      {"profdb export --format parquet -o dataset",
       "profdb export --format ncu-rep --run nightly -o nightly.ncu-rep",
       "profdb export --format ncu-rep --action 12 --action 87 -o two.ncu-rep",
       "profdb export --format trace --run nightly -o nightly.json"});
  struct Given {
    std::string output, format = "parquet", kernel;
    Texts runs, reports, actions;
    bool prune = false;
  };
  auto& given = usage.keep<Given>();
  usage.add("-o,--output", &given.output, "The file to write, or the dataset's folder.", "PATH").required =
      true;
  usage
      .add("--format", &given.format,
           "By default parquet, which needs pyarrow, and writes only what has changed.")
      .choices = {"parquet", "ncu-rep", "trace"};
  usage.add("--run", &given.runs, "A run to export: a name, an id or 'latest', the default. Not for parquet.",
            "RUN");
  usage.add("--report", &given.reports, "For ncu-rep, a report to export in place of a run.", "ID");
  usage.add("--action", &given.actions, "For ncu-rep, a launch to export in place of a run.", "ID");
  usage.add("--kernel", &given.kernel, "For ncu-rep, only the launches of this kernel.", "KERNEL");
  usage.add("--prune", &given.prune, "For parquet, also delete from the dataset what `rm` has removed.");
  usage.formats.clear();
  return [&](Caller& caller) -> Outcome {
    refuse_if(given.prune && given.format != "parquet", "--prune is only for a Parquet dataset");
    const auto open = [&] {
      std::vector<std::string*> runs;
      for (std::string& run : given.runs) runs.push_back(&run);
      return open_with_files(caller, runs);
    };
    if (given.format == "ncu-rep") {
      const Database database = open();
      const ExportReportOptions options{given.runs, parse_ids<ReportId>(given.reports, "--report"),
                                        parse_ids<ActionId>(given.actions, "--action"), given.kernel};
      return outcome_of(export_report(database, given.output, options));
    }
    const bool picks_launches = !given.reports.empty() || !given.actions.empty() || !given.kernel.empty();
    if (given.format == "parquet") {
      refuse_if(!given.runs.empty() || picks_launches,
                "a Parquet dataset has all runs; to export some launches, add --format ncu-rep");
      return {write_parquet(caller.path, given.output, given.prune)};
    }
    refuse_if(given.runs.size() > 1 || picks_launches,
              "a trace is one whole run, so it takes one --run, and no --report, --action or --kernel");
    const Database database = open();
    const std::size_t events =
        export_trace(database, given.output, given.runs.empty() ? "" : given.runs.front());
    print(fmt::format("{}: {}; open it at https://ui.perfetto.dev\n", report::for_terminal(given.output),
                      count_of(events, "event")));
    return {};
  };
}

}  // namespace

std::vector<Verb> export_commands() { return {export_command}; }

}  // namespace profdb::cli
