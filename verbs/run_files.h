#pragma once

// Wherever a verb that only reads expects a run, the file of a report will do.

#include <string>
#include <vector>

#include "verbs/verb.h"

namespace profdb::verbs {

/// What an argument can be apart from a run.
enum class Beside {
  Nothing,
  Kernels,  ///< A kernel, or RUN:KERNEL.
};

/// The file that an argument is or, in FILE:KERNEL, begins with. Empty if there is none.
std::string file_in(const std::string& text, Beside beside);

/// The caller's database, unless some of these arguments are files. Then it is a temporary one, in which each
/// file is a run, and the arguments name those runs. It has the caller's runs too, if the others need them.
Database open_with_files(const Caller& caller, const std::vector<std::string*>& runs,
                         Beside beside = Beside::Nothing);

/// For a verb with a `--run`, and a positional argument that is a kernel, a run or RUN:KERNEL. Afterwards,
/// that is a kernel or empty.
Database open_for_kernel(const Caller& caller, std::string& kernel, std::string& run,
                         std::string* other_run = nullptr);

/// Stores a file or a folder, and passes their warnings on. Throws for one that cannot be read.
std::vector<IngestResult> store_run(const Caller& caller, const Database& database,
                                    const std::filesystem::path& path, const std::string& run);

}  // namespace profdb::verbs
