#include <charconv>

#include "base/digest.h"
#include "base/fail.h"
#include "base/leftovers.h"
#include "base/process.h"
#include "base/python.h"
#include "base/text.h"
#include "cli/options.h"
#include "cli/terminal.h"
#include "profdb/export_report.h"
#include "profdb/timeline.h"
#include "report/escape.h"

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

class ExportCommand final : public Command {
 public:
  Usage usage() override {
    return {
        "export",
        "Write launches as a report that Nsight Compute opens, a run for Perfetto, or all views as Parquet.",
        {{"-o,--output", &output_, "The file to write, or the dataset's folder.", "PATH", true},
         {"--format",
          &format_,
          "By default parquet, which needs pyarrow, and writes only what has changed.",
          "FORMAT",
          false,
          {"parquet", "ncu-rep", "trace"}},
         {"--run", &runs_, "A run to export: a name, an id or 'latest', the default. Not for parquet.",
          "RUN"},
         {"--report", &reports_, "For ncu-rep, a report to export in place of a run.", "ID"},
         {"--action", &actions_, "For ncu-rep, a launch to export in place of a run.", "ID"},
         {"--kernel", &kernel_, "For ncu-rep, only the launches of this kernel.", "KERNEL"},
         {"--prune", &prune_, "For parquet, also delete from the dataset what `rm` has removed."},
         database_.argument()},
        {"profdb export --format parquet -o dataset",
         "profdb export --format ncu-rep --run nightly -o nightly.ncu-rep",
         "profdb export --format ncu-rep --action 12 --action 87 -o two.ncu-rep",
         "profdb export --format trace --run nightly -o nightly.json"}};
  }

  int run() override {
    refuse(prune_ && format_ != "parquet", "--prune is only for a Parquet dataset");
    if (format_ == "ncu-rep") return write_ncu_report();
    if (format_ == "trace") return write_trace();
    refuse(!runs_.empty() || !reports_.empty() || !actions_.empty() || !kernel_.empty(),
           "a Parquet dataset has all runs; to export some launches, add --format ncu-rep");
    return write_parquet();
  }

 private:
  static void refuse(bool is_wrong, std::string_view message) {
    if (is_wrong) fail(ErrorKind::InvalidArgument, "{}", message);
  }

  int write_ncu_report() const {
    const ExportReportOptions options{runs_, parse_ids<ReportId>(reports_, "--report"),
                                      parse_ids<ActionId>(actions_, "--action"), kernel_};
    print(to_string(export_report(Database::open(database_.path()), output_, options), Format::Table));
    return kDone;
  }

  int write_trace() const {
    refuse(runs_.size() > 1 || !reports_.empty() || !actions_.empty() || !kernel_.empty(),
           "a trace is one whole run, so it takes one --run, and no --report, --action or --kernel");
    const std::size_t events =
        export_trace(Database::open(database_.path()), output_, runs_.empty() ? "" : runs_.front());
    print(fmt::format("{}: {}; open it at https://ui.perfetto.dev\n", report::for_terminal(output_),
                      count_of(events, "event")));
    return kDone;
  }

  /// pyarrow writes the files, and this program does not link Python.
  int write_parquet() const {
    const TemporaryPath scratch(std::filesystem::path(output_) / "_profdb" /
                                ("." + random_digest().hex() + ".part"));
    std::vector<std::string> command = python_command("profdb._export");
    command.insert(command.end(), {database_.path(), output_, scratch.path(), prune_ ? "prune" : "keep"});
    const ProcessResult ending = run_attached(command);
    if (ending.outcome == ProcessResult::Outcome::Exited) return ending.code;
    fail(ErrorKind::NotFound, "{} {}; set PROFDB_PYTHON to a Python that has pyarrow", command[0],
         ending.describe());
  }

  std::string output_;
  std::string format_ = "parquet";
  std::vector<std::string> runs_;
  std::vector<std::string> reports_;
  std::vector<std::string> actions_;
  std::string kernel_;
  bool prune_ = false;
  DatabaseOption database_;
};

}  // namespace

std::unique_ptr<Command> make_export_command() { return std::make_unique<ExportCommand>(); }

}  // namespace profdb::cli
