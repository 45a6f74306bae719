#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "profdb/ids.h"
#include "profdb/run_options.h"

namespace profdb {

struct RecordOptions {
  std::vector<std::string> command;  ///< The program and its arguments, for the report.
  RunOptions run;                    ///< Without a name, the run is named after the program.
  /// libprofdb_inject.so. By default in lib/profdb, beside the folder of the running program.
  std::filesystem::path library;
};

struct RecordResult {
  ReportId report_id{};
  std::string run;
  std::size_t events = 0;
  std::size_t processes = 0;          ///< Those that loaded the library, as their first NVTX call does.
  std::vector<std::string> warnings;  ///< The report's diagnostics.
};

/// What `profdb record` does around a program that the caller starts: it collects the NVTX ranges, marks and
/// payloads of all its processes, and stores them as events.
///
///   NvtxRecorder recorder("profdb.sqlite", {.command = {"./app"}});
///   const int status = run_with_variables("./app", recorder.environment());
///   recorder.store(status);
class NvtxRecorder {
 public:
  /// The program may run for hours, so this throws for whatever would keep its events from being stored.
  /// It also stores what killed recorders have left for this database.
  NvtxRecorder(const std::filesystem::path& database, const RecordOptions& options);
  NvtxRecorder(const NvtxRecorder&) = delete;
  NvtxRecorder& operator=(const NvtxRecorder&) = delete;
  ~NvtxRecorder();

  /// The variables that the program must be started with.
  std::map<std::string, std::string> environment() const;

  /// Call it once, after the program has ended. If the database does not take the events, they are saved
  /// beside it, and the exception says where.
  RecordResult store(int exit_status);

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace profdb
