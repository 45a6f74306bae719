#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "db/store/connection.h"
#include "profdb/ids.h"

namespace profdb::analysis {

/// Why a file may not have all that its program did.
struct RunProblem {
  enum Kind : std::uint8_t { kFailed, kMayLackLaunches, kRecordingFailed, kRecordingLostEvents };

  Kind kind{};
  std::string file;  ///< Without its folder.
  std::string text;  ///< To follow that: "was cut short, so launches may be missing".
};

std::vector<RunProblem> problems_of(db::Connection& db, RunId run);

}  // namespace profdb::analysis
