#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profdb/ids.h"
#include "profdb/run_options.h"

namespace profdb {

/// What became of one file.
struct IngestResult {
  enum class Status { Stored, Skipped, Failed };

  std::filesystem::path path;
  Status status = Status::Failed;
  std::optional<ReportId> report_id;  ///< The new report, or the one that already held this content.
  std::string run;                    ///< The name of that report's run.
  std::size_t actions = 0;
  std::size_t events = 0;
  std::string error;                  ///< Why it failed; names the file.
  std::vector<std::string> warnings;  ///< The report's diagnostics.
  /// More than 1 for a file that holds a history. `report_id` and `run` are then those of the last.
  std::size_t runs = 1;
  std::string_view action_noun = "launch";  ///< Or "benchmark result", or "compiled kernel".
};

/// How a CSV file writes numbers: like 1,234.5 or like 1.234,5.
enum class DecimalMark { Point, Comma };

struct IngestOptions {
  /// Without a name, each file is a run named by its stem.
  RunOptions run;
  /// Keep the complete launches of a report that ends in the middle of one.
  bool partial = false;
  /// Needed only for a CSV file whose own numbers do not tell.
  std::optional<DecimalMark> decimal_mark;
  /// The rank of the process that the files describe. By default from a name like "app_rank3.sqlite".
  std::optional<std::int64_t> rank;
  /// Instead, a regular expression whose one group finds the rank in each file's path.
  std::string rank_pattern;

  /// The GPU or machine of benchmark results that name no GPU.
  std::string device;
  /// Whether a run takes the commit and branch that its file names, where `run` gives none.
  bool takes_commit_from_file = true;
  /// Called on the calling thread after each file.
  std::function<void(const IngestResult&)> on_file;
  /// Called on the calling thread now and then, with the share of the work that is done. It may throw to
  /// stop.
  std::function<void(double)> on_progress;
  /// Called on the calling thread for each folder in which profiler output was passed over.
  std::function<void(const std::string&)> on_notice;
};

}  // namespace profdb
