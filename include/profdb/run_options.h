#pragma once

#include <map>
#include <string>

namespace profdb {

/// The run that new reports go into. Empty text means "not given".
struct RunOptions {
  /// An existing run of this name is joined; it is an error if that run has another commit or branch.
  std::string name;
  std::string commit;
  std::string branch;
  /// ISO 8601. By default the time of the run's first report, else now.
  std::string time;
  std::map<std::string, std::string> tags;
};

}  // namespace profdb
