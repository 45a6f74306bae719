#include "base/python.h"

#include <cstdlib>
#include <filesystem>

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

std::string interpreter() {
  if (const char* chosen = std::getenv("PROFDB_PYTHON"); chosen != nullptr && *chosen != '\0') return chosen;
  // A wheel outlives the environment that it was built in.
  std::error_code ignored;
  return fs::exists(PROFDB_BUILD_PYTHON, ignored) ? PROFDB_BUILD_PYTHON : "python3";
}

/// The folder that holds the package; empty to leave the search to Python.
std::string package_parent() {
  std::error_code ignored;
  const fs::path program_folder = executable_path().parent_path();
  for (const char* relative : {"../python", "../lib/profdb/python", "..", "../.."}) {
    const fs::path folder = (program_folder / relative).lexically_normal();
    if (fs::exists(folder / "profdb/__init__.py", ignored)) return folder.string();
  }
  return {};
}

}  // namespace

std::vector<std::string> python_command(std::string_view module) {
  return {interpreter(), "-c", kLauncher, package_parent(), std::string(module)};
}

}  // namespace profdb
