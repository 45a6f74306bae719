#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace profdb {

/// The command line that runs a module of profdb's own Python package, such as "profdb._rules.worker", as
/// `python -m` would; append the module's arguments. The interpreter is $PROFDB_PYTHON, else the one that
/// profdb was built against. The package is the one next to this program (../python in a build tree,
/// ../lib/profdb/python when installed, or the package that holds the program in a wheel), else whichever
/// the interpreter has.
std::vector<std::string> python_command(std::string_view module);

}  // namespace profdb
