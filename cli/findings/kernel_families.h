#pragma once

#include <string>
#include <vector>

#include "db/connection.h"
#include "rules/problems.h"

namespace profdb::cli {

/// The database's kernels, with those together whose names differ only in what a build changes. Given
/// `patterns`, only the families with a name that fits one; throws for a pattern that nothing fits.
std::vector<rules::KernelFamily> kernel_families(db::Connection& db,
                                                 const std::vector<std::string>& patterns);

}  // namespace profdb::cli
