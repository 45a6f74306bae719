#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "base/fail.h"
#include "base/python.h"
#include "cli/options.h"

namespace profdb::cli {
namespace {

class ExportCommand final : public Command {
 public:
  Usage usage() override {
    return {"export",
            "Write the views as a Parquet dataset, partitioned by run; again, only what has changed. Needs "
            "pyarrow.",
            {{"-o,--output", &folder_, "The dataset's folder.", "DIR", true},
             {"--format", &format_, "The only one so far, and the default.", "FORMAT", false, {"parquet"}},
             database_.argument()},
            {"profdb export --format parquet -o dataset"}};
  }

  /// pyarrow writes the files, and this program does not link Python: so it becomes the interpreter.
  int run() override {
    std::vector<std::string> command = python_command("profdb._export");
    command.push_back(database_.path().string());
    command.push_back(folder_);
    std::vector<char*> arguments;
    for (std::string& word : command) arguments.push_back(word.data());
    arguments.push_back(nullptr);
    execvp(arguments[0], arguments.data());
    fail(ErrorKind::NotFound, "cannot run {}: {}; set PROFDB_PYTHON to a Python that has pyarrow", command[0],
         std::strerror(errno));
  }

 private:
  std::string folder_;
  std::string format_ = "parquet";
  DatabaseOption database_;
};

}  // namespace

std::unique_ptr<Command> make_export_command() { return std::make_unique<ExportCommand>(); }

}  // namespace profdb::cli
