#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "base/process.h"
#include "rules/python/channel.h"

namespace profdb::rules {

using Seconds = std::chrono::duration<double>;

/// A Python interpreter that runs profdb._rules.worker. It starts when it is first needed, and again after it
/// crashed or was stopped. It ends with this object, and with the thread that started it.
class WorkerProcess {
 public:
  struct Answer {
    std::string message;
    std::string failure;  ///< If there is no message: what happened, then the traceback.
  };

  /// `database` is empty for a worker that only describes rules.
  WorkerProcess(std::filesystem::path database, Seconds time_limit);
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;
  ~WorkerProcess();

  /// Throws only where Python cannot be started.
  Answer ask(std::string_view request);

 private:
  void start();
  /// Ends the process and all that it started, and says how it ended.
  ProcessResult stop();
  std::string explain_silence();

  std::filesystem::path database_;
  Seconds time_limit_;
  StartedProcess child_;
  std::unique_ptr<Channel> channel_;
};

}  // namespace profdb::rules
