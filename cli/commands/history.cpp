#include "profdb/history.h"

#include "cli/command.h"
#include "cli/compare_options.h"
#include "cli/options.h"
#include "cli/terminal.h"
#include "report/history/formats.h"

namespace profdb::cli {
namespace {

class HistoryCommand : public Command {
 public:
  Usage usage() override {
    Usage usage{
        .name = "history",
        .summary = "Show a metric over runs, for each kernel and device, and the runs at which it changed.",
        .arguments = {{"KERNEL", &options_.kernel,
                       "A kernel or recorded step, or part of its name; * is any text. Without it, all."},
                      {"--metric", &options_.metric,
                       "The metric, if not the duration; 'value' is what a program recorded.", "NAME"},
                      {"--branch", &options_.branch,
                       "The branch to follow, or * for all runs; by default the main one.", "NAME"},
                      {"--last", &options_.last, "Only this many of the newest runs.", "N"},
                      {"--points", &shows_points_, "A row for each run, as CSV always has."},
                      database_.argument(),
                      format_.argument()},
        .examples = {"profdb history", "profdb history gemm --metric launch__registers_per_thread"}};
    matching_.add_to(usage);
    return usage;
  }

  int run() override {
    options_.matching = matching_.get();
    const History found = history(Database::open(database_.path()), options_);
    report::print_history(terminal(), found, format_.format(), shows_points_);
    return kDone;
  }

 private:
  HistoryOptions options_;
  bool shows_points_ = false;
  DatabaseOption database_;
  FormatOption format_;
  MatchArguments matching_;
};

}  // namespace

std::unique_ptr<Command> make_history_command() { return std::make_unique<HistoryCommand>(); }

}  // namespace profdb::cli
