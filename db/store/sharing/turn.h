#pragma once

// SQLite coordinates processes through file locks and shared memory. On a network file system both work only
// among the processes of one host, so hosts take turns, by operations that the file server makes atomic:
//
//   profdb.sqlite-lock/turn/HOST/PROCESS        a holder; all of these are folders
//   profdb.sqlite-lock/ARRIVAL,RENEWAL,HOST     the ticket of a process that waits
//
// A host takes the turn by renaming a folder with that content to `turn`, which fails while `turn` has
// content. More processes of that host join by making a folder in HOST. Each leaves by removing its own
// folder, then HOST and `turn`, which fails while they have content. Anyone can do that for a dead process.
//
// Nobody takes or joins a turn ahead of another host's ticket. A ticket expires, as it only makes things
// fair. A turn never does: a holder that was only suspended would wake up and write without it.

#include <chrono>
#include <filesystem>
#include <memory>
#include <string>

#include "base/descriptor.h"

namespace profdb::db {

/// Whether hosts must take turns: the database is on a network or FUSE file system, or others reach it
/// through one. $PROFDB_NETWORK, as 1 or 0, overrides this.
bool is_shared_between_hosts(const std::filesystem::path& database);

/// Makes the folder of the turns if need be, and tells whether this user may take any.
bool prepare_turns(const std::filesystem::path& database);

/// While it lives, only this host has the database open. Close the file first: that is what sends this host's
/// writes to the server.
class Turn {
 public:
  /// Waits for the turn, and says who has it.
  explicit Turn(const std::filesystem::path& database);
  ~Turn();

  /// Whether this process has a turn at any database.
  static bool is_any_held();
  /// Whether another host waits. It looks once a second, and is false in between.
  bool is_wanted();

 private:
  bool try_to_enter(std::chrono::system_clock::time_point arrival) const;
  bool is_behind_another_host(std::chrono::system_clock::time_point arrival) const;
  /// Leaves for the holders that have ended, and describes one of the others.
  std::string clear_ended_holders() const;

  struct Watcher;

  std::filesystem::path database_, turn_;
  std::filesystem::path own_;  ///< turn/HOST/PROCESS
  Descriptor folder_;
  std::unique_ptr<Watcher> watcher_;
  time_t last_look_ = 0;
};

}  // namespace profdb::db
