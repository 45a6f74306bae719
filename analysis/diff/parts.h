#pragma once

// The parts of an Explanation and of a Diff. explanation.cpp and diff.cpp put them together.

#include <string>
#include <vector>

#include "analysis/diff/profile.h"
#include "profdb/diff.h"

namespace profdb::analysis {

/// Adds the work that each launch did. A caveat tells of evidence that the two solve different problems.
void add_work(const ProfilePair& pair, Explanation& explanation);

/// The few changes that could account for most of the time, then stalls, then the kernel's resources, and
/// last what moved the other way.
std::vector<MovedMetric> moved_metrics(const ProfilePair& pair);

/// Whether any of those changes could account for the time. Stalls and resources alone do not.
bool has_cause(const ProfilePair& pair);

/// Adds the stalls, the opcodes, the metrics of either launch by section, and those that the explanation
/// names.
void add_tables(db::Connection& db, const ProfilePair& pair, Diff& diff);

/// Adds the aligned source and SASS that the diff's options ask for, and a note for whatever they lack.
void add_code(db::Connection& db, const ProfilePair& pair, Diff& diff);

/// What both sides lack is said once.
void add_note(Diff& diff, std::string text);

}  // namespace profdb::analysis
