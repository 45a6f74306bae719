#pragma once

#include <string>
#include <vector>

#include "profdb/gate.h"

namespace profdb::cli {

/// The Profile that runs a command. A signal that stops profdb ends the command too, and nothing that it
/// leaves is stored: a profiler that is stopped may exit 0 with half a report.
Profile profile_with(std::vector<std::string> command);

}  // namespace profdb::cli
