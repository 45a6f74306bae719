#pragma once

// Looking after a database: what the commands `edit`, `rm`, `merge`, `check` and `backup` do. All text here
// is plain, and unescaped.

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "profdb/database.h"
#include "profdb/format.h"
#include "profdb/run_filter.h"

namespace profdb {

/// Empty text leaves a field as it is.
struct EditOptions {
  std::string name;
  std::string commit;
  std::string branch;
  std::string time;  ///< ISO 8601.
  std::string note;
  std::map<std::string, std::string> tags;  ///< To add or replace.
  std::vector<std::string> untag;           ///< The keys of tags to remove.
  /// Fields to clear: "commit", "branch" or "note", or the "command_line" or "host" of the run's reports.
  std::vector<std::string> unset;
};

struct Edit {
  struct Change {
    std::string field;  ///< "commit", or "tag KEY".
    std::optional<std::string> before;
    std::optional<std::string> after;
  };

  std::string run;  ///< Its name afterwards.
  std::vector<Change> changes;
};

/// Makes all the corrections, or throws and makes none. `run` is a name, an id or "latest".
Edit edit(const Database& database, std::string_view run, const EditOptions& options);

struct RemoveOptions {
  std::vector<std::string> runs;  ///< Names. With a filter, only those that also meet it.
  RunFilter filter;
  bool thin = false;     ///< Keep the runs and their values; delete only instances and cubins.
  bool dry_run = false;  ///< Only list the runs. The database may then be open for reading.
};

struct Removal {
  std::vector<std::string> runs;  ///< Oldest first.
  bool thin = false;
  bool dry_run = false;
  std::uint64_t bytes_before = 0;
  std::uint64_t bytes_after = 0;
};

/// Deletes runs and whatever only they used, in one transaction. Throws if no run is named and the filter is
/// empty.
Removal remove(const Database& database, const RemoveOptions& options);

/// What became of one run of another database.
struct MergedRun {
  enum class Status {
    Added,
    Extended,  ///< It was here, and got more reports, findings or events.
    Present,   ///< All of it was here.
    Removed,   ///< It has been removed here, so it was left out.
    Conflict,  ///< A different run has its name, so it was left out.
  };

  std::string name;
  Status status = Status::Present;
  std::vector<std::string> notes;  ///< What is not where, or not as, the other database has it.
};

struct MergedDatabase {
  std::filesystem::path path;
  std::vector<MergedRun> runs;
  std::string error;  ///< Why it could not be read to its end; names the file.
};

struct Merge {
  std::vector<MergedDatabase> databases;

  /// False after an error or a conflict.
  bool is_complete() const;
};

struct MergeOptions {
  std::string prefix;    ///< Goes before the name of each new run.
  bool restore = false;  ///< Also bring back what has been removed here.
  /// Called after each run, with the share of the work that is done. It may throw to stop.
  std::function<void(double)> on_progress;
};

/// Copies what `database` lacks, each run in a transaction of its own. A bad file is a result, not an
/// exception.
Merge merge(const Database& database, const std::vector<std::filesystem::path>& others,
            const MergeOptions& options = {});

struct Check {
  struct Problem {
    std::string check;  ///< "pages", "references", "contents" or "views"
    std::string message;
  };

  std::filesystem::path path;
  std::vector<Problem> problems;  ///< Empty for a sound database.
};

/// Reads the whole database.
Check check(const Database& database);

struct Backup {
  std::filesystem::path path;
  std::uint64_t bytes = 0;
};

/// Copies a database as it is at one moment, in the format that it has, while others go on using it. The copy
/// appears whole or not at all. It replaces no file but an earlier backup.
Backup backup(const std::filesystem::path& database, const std::filesystem::path& copy);
Backup backup(const Database& database, const std::filesystem::path& copy);

std::string to_string(const Edit& edit, Format format = Format::Table);
std::string to_string(const Removal& removal, Format format = Format::Table);
std::string to_string(const Merge& merge, Format format = Format::Table);
std::string to_string(const Check& check, Format format = Format::Table);
std::string to_string(const Backup& backup, Format format = Format::Table);

}  // namespace profdb
