#include "profdb/compare.h"

#include "analysis/settings/options.h"
#include "cli/command.h"
#include "cli/compare_options.h"
#include "cli/options.h"
#include "cli/terminal.h"
#include "db/objects/object_store.h"
#include "report/comparison/print.h"

namespace profdb::cli {
namespace {

class CompareCommand : public Command {
 public:
  Usage usage() override {
    Usage usage{
        .name = "compare",
        .summary =
            "Tell whether a build made a kernel slower, and why; exit 1 if so, 3 if that cannot be told.",
        .arguments = {{"BASELINE", &baseline_,
                       "A run, a branch (the runs of its newest commit), a commit or a tag KEY=VALUE (all "
                       "their runs).",
                       "", true},
                      {"CANDIDATE", &candidate_, "Likewise, or 'latest'.", "", true},
                      database_.argument(),
                      format_.argument({"junit"})},
        .examples = {"profdb compare build-11 build-12", "profdb compare main latest --format markdown",
                     "profdb compare build-11 build-12 --metric launch__registers_per_thread"}};
    options_.add_to(usage);
    return usage;
  }

  int run() override {
    // A mistake in the settings is told even before there is a database.
    if (!exists(database_.path())) analysis::settings_from(options_.get());
    const Database database = Database::open(database_.path());
    const Comparison comparison = compare(database, baseline_, candidate_, options_.get());

    if (format_.name() == "junit") {
      report::print_as_junit(terminal(), comparison);
    } else {
      report::print_comparison(terminal(), comparison, format_.format());
    }
    if (comparison.verdict == Verdict::CannotCompare && !comparison.candidate.runs.empty())
      options_.nvtx().explain_if_empty(database.store().db(), comparison.candidate.runs.back().id);
    return exit_status_of(comparison);
  }

 private:
  std::string baseline_;
  std::string candidate_;
  DatabaseOption database_;
  FormatOption format_;
  CompareArguments options_;
};

}  // namespace

std::unique_ptr<Command> make_compare_command() { return std::make_unique<CompareCommand>(); }

}  // namespace profdb::cli
