#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <string>

#include "base/descriptor.h"
#include "db/store/connection.h"
#include "profdb/ids.h"

namespace profdb::record {

/// A private temporary folder, where the processes of a program leave their NVTX calls through the injection
/// library. It is removed with this object.
class Recording {
 public:
  /// Throws if the library cannot be loaded; an empty path is the one that came with the program. The note,
  /// one line, is for whoever finds the folder if this process is killed.
  Recording(const std::filesystem::path& library, std::string_view note);
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  ~Recording();

  /// Offers each of this user's recordings on this machine whose recorder and processes have all ended, with
  /// its note. It is removed if `salvage` returns true.
  static void for_each_abandoned(const std::function<bool(const Recording&, std::string_view note)>& salvage);

  /// The variables that the program must be started with.
  std::map<std::string, std::string> environment() const;

  /// One for each process that has loaded the library. Their names start with their pids.
  std::set<std::filesystem::path> process_files() const;

  /// Adds what has been written so far to a report, inside the caller's transaction. Returns the number of
  /// events.
  std::size_t store(db::Connection& db, ReportId report, const std::string& host) const;

  /// Leaves the folder in place, to be salvaged later.
  void keep() { is_kept_ = true; }
  const std::filesystem::path& folder() const { return folder_; }

 private:
  explicit Recording(std::filesystem::path folder);

  std::filesystem::path library_;
  std::filesystem::path folder_;
  Descriptor lock_;  ///< On the note, for as long as a process sees to the folder.
  bool is_kept_ = false;
};

}  // namespace profdb::record
