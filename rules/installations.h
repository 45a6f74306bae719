#pragma once

#include <filesystem>
#include <vector>

namespace profdb::rules {

/// The `sections` folders of the Nsight Compute installations on this machine: that of $PROFDB_NCU, that of
/// the `ncu` on PATH, then those in the usual places, newest first.
std::vector<std::filesystem::path> find_sections_folders();

}  // namespace profdb::rules
