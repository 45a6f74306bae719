#include "base/python.h"

#include <filesystem>
#include <utility>

#include "base/process.h"

namespace profdb {
namespace {

namespace fs = std::filesystem;

// `python -c` searches the working folder first, where a user's own profdb.py or json.py may lie. The folder
// of our package takes that place. An argument rather than PYTHONPATH, it is not passed on to other programs.
constexpr const char* kLauncher =
    "import sys\n"
    "folder, module = sys.argv.pop(1), sys.argv.pop(1)\n"
    "sys.path[:] = filter(None, [folder, *sys.path])\n"
    "import runpy\n"
    "runpy.run_module(module, run_name='__main__', alter_sys=True)\n";

std::string running_interpreter;
std::string running_package_parent;

std::string interpreter_to_use() {
  if (std::string chosen(environment_variable("PROFDB_PYTHON")); !chosen.empty()) return chosen;
  if (!running_interpreter.empty()) return running_interpreter;
  // A wheel outlives the environment that it was built in.
  std::error_code ignored;
  return fs::exists(PROFDB_BUILD_PYTHON, ignored) ? PROFDB_BUILD_PYTHON : "python3";
}

std::string package_parent_to_use() {
  if (!running_package_parent.empty()) return running_package_parent;
  return (support_folder() / PROFDB_PACKAGE_PARENT).lexically_normal().string();
}

}  // namespace

std::vector<std::string> python_command(std::string_view module) {
  return {interpreter_to_use(), "-c", kLauncher, package_parent_to_use(), std::string(module)};
}

void set_running_python(std::string interpreter, std::string package_parent) {
  running_interpreter = std::move(interpreter);
  running_package_parent = std::move(package_parent);
}

}  // namespace profdb
