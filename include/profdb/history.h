#pragma once

// A metric over runs, and the runs at which it changed. All text here is plain, and unescaped.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profdb/database.h"
#include "profdb/format.h"
#include "profdb/match_options.h"
#include "profdb/subject.h"
#include "profdb/verdict.h"

namespace profdb {

struct Point {
  std::size_t run = 0;  ///< An index into History::runs.
  double value = 0;     ///< The median of the run's launches.
  std::size_t launches = 0;
  std::optional<ActionId> action;  ///< A typical launch, as in Presence; empty for an event.
  std::string input_shapes;        ///< Of an operator, as in Subject::shape.
};

struct ChangePoint {
  std::size_t point = 0;  ///< The first one at the new level: an index into Series::points.
  double before = 0;      ///< The median of the level that ends here.
  double after = 0;       ///< That of the level that begins.
  double change = 0;      ///< A fraction; infinite from a level of zero.
  std::string cause;      ///< "the machine code changed", "the clock changed, the cycles did not"; or empty.
};

struct Series {
  Subject subject;            ///< As it was last seen.
  std::vector<Point> points;  ///< Oldest first. A run that did not measure it has none, so this can be empty.
  std::vector<ChangePoint> changes;
  /// How far the newest point is off its level, where only more runs can tell a change from a spike.
  std::optional<double> unconfirmed;
  /// Those of the history, except for a benchmark's result that is no time, and for compiled code, which has
  /// its registers in place of a duration.
  std::string metric;
  std::string unit;
  Better better = Better::Lower;
};

struct History {
  std::string metric;
  std::string unit;  ///< For readable(): "ns".
  Better better = Better::Lower;
  std::string branch;              ///< The one that is followed; empty if there is none.
  std::vector<RunInfo> runs;       ///< Those that any series appears in, oldest first.
  std::vector<Series> series;      ///< Largest change first.
  std::vector<std::string> notes;  ///< What else a reader should know, such as why there are no series.
};

inline constexpr std::string_view kAllBranches = "*";

struct HistoryOptions {
  std::string kernel;  ///< A kernel or recorded step, or part of its name; `*` is any text. Empty for all.
  std::string metric{kDuration};
  std::string branch;                ///< Or kAllBranches. By default the main one.
  std::optional<std::int64_t> last;  ///< Only this many of the newest runs.
  MatchOptions matching;
};

/// What `profdb history` does. Throws for a kernel, metric or branch that the database does not have.
History history(const Database& database, const HistoryOptions& options = {});

/// A table or Markdown has a row for each series and each change, or with `points` one for each point, as CSV
/// always has.
std::string to_string(const History& history, Format format = Format::Table, bool points = false);

}  // namespace profdb
