#include "cli/command.h"
#include "cli/compare_options.h"
#include "cli/comparison/output.h"
#include "cli/options.h"
#include "cli/terminal.h"
#include "compare/comparison.h"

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
                       "A run, a branch (its latest run), a commit or a tag KEY=VALUE (all their runs).", "",
                       true},
                      {"CANDIDATE", &candidate_, "Likewise, or 'latest'.", "", true},
                      database_.argument(),
                      format_.argument({"junit"})},
        .examples = {"profdb compare build-11 build-12", "profdb compare main latest --format markdown",
                     "profdb compare build-11 build-12 --metric launch__registers_per_thread"}};
    options_.add_gate_to(usage);
    options_.add_matching_to(usage);
    return usage;
  }

  int run() override {
    const compare::Settings settings = options_.get();
    db::Connection db(database_.path(), db::OpenMode::Read);
    const db::Transaction snapshot(db, db::Transaction::Kind::Snapshot);
    const compare::Comparison comparison = compare::compare_sides(db, baseline_, candidate_, settings);

    print_as_asked(comparison);
    if (format_.name() != "table") {
      for (const std::string& line : obstacle_lines(comparison)) notice("cannot compare: " + line);
    }
    if (comparison.verdict != compare::Verdict::CannotCompare)
      return comparison.fails_gate ? kGateFailed : kDone;
    if (!comparison.candidate.runs.empty())
      options_.nvtx().explain_if_empty(db, comparison.candidate.runs.back().id);
    return kCannotCompare;
  }

 private:
  void print_as_asked(const compare::Comparison& comparison) const {
    if (format_.name() == "junit") return print_junit(comparison);
    switch (format_.format()) {
      case Format::Table:
        return print_for_terminal(comparison);
      case Format::Markdown:
        return print_markdown(comparison);
      case Format::Json:
        return print_json(comparison);
      case Format::Csv:
        return print_csv(comparison);
    }
  }

  std::string baseline_;
  std::string candidate_;
  DatabaseOption database_;
  FormatOption format_;
  CompareOptions options_;
};

}  // namespace

std::unique_ptr<Command> make_compare_command() { return std::make_unique<CompareCommand>(); }

}  // namespace profdb::cli
