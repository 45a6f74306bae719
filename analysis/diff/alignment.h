#pragma once

// Pairs the source lines, or the instructions, of two launches.

#include <span>
#include <string>
#include <vector>

#include "analysis/launch/code.h"
#include "profdb/diff.h"

namespace profdb::analysis {

/// What two lines have in common if they are the same, and if one is an edit of the other.
struct LineKey {
  std::string exact;
  std::string kind;
};

/// Every line of both sides once, in order, with as many as possible paired.
std::vector<AlignedLine> align(std::span<const CodeLine> baseline, std::span<const CodeLine> candidate,
                               LineKey (*key_of)(const CodeLine&));

/// Counts the lines and, unless `all`, keeps only the differences, their neighbours and the hot lines.
Alignment summarize(std::vector<AlignedLine> lines, bool all);

std::vector<AlignedLine> align_instructions(std::span<const CodeLine> baseline,
                                            std::span<const CodeLine> candidate);

/// The source of one launch.
struct Source {
  SourceFiles files;
  std::vector<CodeLine> lines;  ///< Those that have code, with their counts.
};

/// By text or, for a file that a report does not hold, by line number. Only files that have code are aligned.
std::vector<AlignedLine> align_source(const Source& baseline, const Source& candidate);

}  // namespace profdb::analysis
