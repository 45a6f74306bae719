#include "record/live/recording_info.h"

#include <sys/utsname.h>
#include <unistd.h>

#include "base/fail.h"
#include "base/time.h"

namespace profdb::record {

db::ReportInfo recording_info(std::string path) {
  return {.digest = random_digest(),
          .path = std::move(path),
          .format = "recording",
          .traits = {.profiler = "a recording"},
          .unix_time = current_time(),
          .host = this_process().host};
}

std::filesystem::path database_path(const std::filesystem::path& given) {
  if (given.empty()) fail(ErrorKind::InvalidArgument, "the path of the database is empty");
  return absolute(given);
}

db::Process this_process() {
  utsname system{};
  uname(&system);
  return {getpid(), system.nodename, program_invocation_short_name};
}

}  // namespace profdb::record
