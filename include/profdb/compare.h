#pragma once

// What `profdb compare` does.

#include <string>
#include <string_view>
#include <vector>

#include "profdb/comparison.h"
#include "profdb/database.h"
#include "profdb/format.h"
#include "profdb/match_options.h"

namespace profdb {

/// These win over the settings file.
struct CompareOptions {
  /// What must not get worse, in place of the duration: "NAME", "NAME:lower" or "NAME:higher".
  std::vector<std::string> metrics;
  /// The smallest change that counts, with its sign: "5%".
  std::string threshold;
  /// More verdicts that fail the gate: "inconclusive", "added" or "removed". Or "sass", for any change of
  /// compiled code.
  std::vector<std::string> fail_on;
  /// Obstacles to overlook, from kObstacleNames.
  std::vector<std::string> allow;
  /// Overlook every obstacle.
  bool force = false;
  MatchOptions matching;
};

/// Each side is a run, a branch, a commit or a tag; docs/sides.md has the rules. Throws for a name that
/// is none of them. Sides that cannot be compared are a result, with the verdict CannotCompare.
Comparison compare(const Database& database, std::string_view baseline, std::string_view candidate,
                   const CompareOptions& options = {});

/// Whether the sides could be compared and nothing fails the gate: the command's exit status 0.
inline bool passed(const Comparison& comparison) {
  return comparison.verdict != Verdict::CannotCompare && !comparison.fails_gate;
}

std::string to_string(const Comparison& comparison, Format format = Format::Table);

/// JUnit XML, which CI systems show as test results.
std::string to_junit(const Comparison& comparison);

}  // namespace profdb
