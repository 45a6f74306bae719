#pragma once

// What did my change do to this kernel? Any two launches, side by side. All text here is plain, and
// unescaped.

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profdb/cell.h"
#include "profdb/database.h"
#include "profdb/explanation.h"
#include "profdb/format.h"
#include "profdb/launch.h"

namespace profdb {

struct DiffOptions {
  bool all = false;     ///< Every metric, line and instruction.
  bool sass = false;    ///< Align the instructions. This runs `nvdisasm` from PATH.
  bool source = false;  ///< Align the source lines.
  /// Only the metrics whose name or label contains one of these, in any case. `*` stands for any text.
  std::vector<std::string> metrics;
};

struct MetricDiff {
  std::string section;  ///< The title of the report's section that lists it.
  std::string label;
  std::string name;
  std::string unit;
  Cell baseline;  ///< Null where the launch lacks it.
  Cell candidate;
  std::optional<double> change;  ///< A fraction; infinite from a baseline of zero.
};

/// Each side is a share of the time that its warps were stalled, and unknown where stalls were not collected.
struct StallDiff {
  std::string reason;  ///< "long_scoreboard"
  std::optional<double> baseline;
  std::optional<double> candidate;
};

/// Each side counts executions, once for a warp, and is unknown where opcodes were not collected.
struct OpcodeDiff {
  std::string opcode;  ///< "LDG"
  std::optional<double> baseline;
  std::optional<double> candidate;
};

enum class LineStatus { Same, Changed, Removed, Added };

inline std::string_view name_of(LineStatus status) {
  return std::array{"same", "changed", "removed", "added"}.at(static_cast<std::size_t>(status));
}

/// A source line or an instruction, beside its counterpart.
struct AlignedLine {
  LineStatus status = LineStatus::Same;
  std::optional<CodeLine> baseline;   ///< Empty for an added one.
  std::optional<CodeLine> candidate;  ///< Empty for a removed one.
  bool follows_gap = false;           ///< Lines before it are left out, or it begins another file.
};

struct Alignment {
  std::string summary;  ///< "5 changed, 0 removed, 0 added, 40 the same"
  /// Those that differ, their neighbours, and the hot ones; with DiffOptions::all, every one.
  std::vector<AlignedLine> lines;
};

struct Diff {
  DiffOptions options;
  LaunchInfo baseline;
  LaunchInfo candidate;
  std::optional<double> change;  ///< Of the duration, as a fraction.
  std::string summary;           ///< "the candidate takes 29.8% less time: it is 1.42 times as fast"
  Explanation explanation;
  std::vector<std::string> notes;   ///< What is missing and how to collect it, or which launch was chosen.
  std::vector<MetricDiff> metrics;  ///< In the order of the report's sections; each name once.
  std::vector<StallDiff> stalls;    ///< Largest first.
  std::vector<OpcodeDiff> opcodes;  ///< Most executed first.
  std::optional<Alignment> source;  ///< Where asked for, and possible; otherwise a note says why not.
  std::optional<Alignment> sass;
};

/// Each launch is an `action_id`, a kernel (its longest launch in the latest run that has it), `RUN:KERNEL`,
/// or a run that has only one kernel.
Diff diff(const Database& database, std::string_view baseline, std::string_view candidate,
          const DiffOptions& options = {});

std::string to_string(const Diff& diff, Format format = Format::Table);

}  // namespace profdb
