#include "profdb/gate.h"

#include <fmt/format.h>
#include <unistd.h>

#include "base/process.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/compare_options.h"
#include "cli/options.h"
#include "cli/terminal.h"
#include "report/comparison/print.h"

namespace profdb::cli {
namespace {

/// The Profile that runs a command. A signal that stops profdb ends the command too, and nothing that it
/// leaves is stored: a profiler that is stopped may exit 0 with half a report.
Profile profile_with(std::vector<std::string> command) {
  return [command = std::move(command)](const std::filesystem::path& output) {
    std::vector<std::string> words = command;
    for (std::string& word : words) word = replace_all(word, "{}", output.string());
    const ProcessResult ending = run_attached(words, {.descriptors = {{STDERR_FILENO, STDOUT_FILENO}}});
    const std::string program = std::filesystem::path(command.front()).filename();
    return ending.succeeded() ? "" : fmt::format("'{}' {}", program, ending.describe());
  };
}

class GateCommand : public Command {
 public:
  Usage usage() override {
    Usage usage{
        .name = "gate",
        .summary =
            "Profile a build, store it and compare it, again while in doubt; exit 1 if it is slower, 3 if "
            "that cannot be told.",
        .arguments = {{"COMMAND", &command_,
                       "The profiler and its arguments, after `--`. {} becomes a path without an extension, "
                       "where it must "
                       "leave its file. Its output goes to stderr.",
                       "", true},
                      {"--baseline", &options_.baseline,
                       "A run, branch, commit or tag, as for `compare`; by default the pull request's "
                       "target, else the main "
                       "branch.",
                       "SIDE"},
                      {"--against", &against_,
                       "In place of a history: profile the baseline's build too, in turn with this one. It "
                       "is one string for `sh -c`, with its own {}.",
                       "COMMAND"},
                      {"--commit", &options_.commit,
                       "The commit that is measured; by default from CI or git.", "ID"},
                      {"--branch", &options_.branch, "Its branch; likewise.", "NAME"},
                      {"--tag", &tags_, "A tag for the runs; may be repeated.", "KEY=VALUE"},
                      {"--max-runs", &options_.max_runs, "Profile at most this often; by default 5.", "N"},
                      {"--markdown", &markdown_, "Also write the result as Markdown, for a pull request.",
                       "FILE"},
                      {"--junit", &junit_, "Also write it as JUnit XML.", "FILE"},
                      {"--html", &html_, "Also write the page of `report`.", "FILE"},
                      {"--keep", &keep_, "Keep the profiler's files in this folder.", "FOLDER"},
                      database_.argument(),
                      format_.argument({"junit"})},
        .examples = {
            "profdb gate -- ncu -o {} ./benchmark",
            "profdb gate --against 'ncu -o {} base/benchmark' -- ncu -o {} ./benchmark",
            "profdb gate --baseline main --markdown gate.md --junit gate.xml -- ncu -o {} ./benchmark"}};
    comparing_.add_to(usage);
    return usage;
  }

  int run() override {
    options_.tags = parse_pairs(tags_, "--tag");
    options_.keep = keep_;
    options_.markdown = markdown_;
    options_.junit = junit_;
    options_.html = html_;
    options_.comparing = comparing_.get();
    options_.on_notice = notice;
    if (!against_.empty()) options_.against = profile_with({"sh", "-c", against_});

    const GateResult result =
        gate(Database::open(database_.path(), Database::Access::Create), profile_with(command_), options_);
    if (format_.name() == "junit") {
      report::print_as_junit(terminal(), result.comparison);
    } else if (format_.format() == Format::Json) {
      print(to_string(result, Format::Json));
      report::notice_obstacles(terminal(), result.comparison);
    } else {
      report::print_comparison(terminal(), result.comparison, format_.format());
    }
    return exit_status_of(result.comparison);
  }

 private:
  std::vector<std::string> command_;
  std::string against_;
  GateOptions options_;
  std::vector<std::string> tags_;
  std::string keep_;
  std::string markdown_;
  std::string junit_;
  std::string html_;
  DatabaseOption database_;
  FormatOption format_;
  CompareArguments comparing_;
};

}  // namespace

std::unique_ptr<Command> make_gate_command() { return std::make_unique<GateCommand>(); }

}  // namespace profdb::cli
