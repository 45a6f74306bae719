#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>

namespace profdb {

/// Names a process to those who find what it left on a disk, on this machine or another. A pid alone would
/// not do: pids are used again, and differ between containers.
struct ProcessIdentity {
  pid_t pid = 0;
  std::string start;          ///< When it started, in the kernel's ticks.
  std::string pid_namespace;  ///< Where its pid is valid.
  std::string boot;           ///< The running kernel.
  std::string program;
  std::string user;
  std::string host;

  static ProcessIdentity of_this_process();
  /// Reads what encode() wrote; more fields may follow, after a comma.
  static std::optional<ProcessIdentity> decode(std::string_view text);

  /// Text that can be the name of a file.
  std::string encode() const;
  /// "process 4711 (profdb) of alice on node7"
  std::string describe() const;
  /// False also where that cannot be known, as for a process of another machine.
  bool has_ended() const;
  /// Whether it is the calling process, or has started that, directly or not.
  bool is_self_or_ancestor() const;
};

}  // namespace profdb
