#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "profdb/error.h"
#include "profdb/ids.h"
#include "profdb/run_options.h"

namespace profdb {

/// A batch is the programs that are submitted together.
enum class ProfilingBatchStatType {
  EXECUTION_TIME,  ///< The time that its programs spent running.
  TASK_OVERHEAD,   ///< The rest of its total time: queueing, set-up, teardown and signalling.
  TOTAL_TIME,      ///< From its submission to its completion.
};

enum class ProfilingProgramStatType {
  EXECUTION_TIME,  ///< From the program's first instruction to its last.
  SETUP_TIME,      ///< Before that: loading its code and parameters.
  TEARDOWN_TIME,   ///< After that: writing back results, and releasing resources.
};

/// A binary, known by its name.
struct Executable {
  std::string name;
  auto operator<=>(const Executable&) const = default;
};

/// One configured launch of an executable.
struct Program {
  std::string name;
  Executable executable;
  auto operator<=>(const Program&) const = default;
};

/// In nanoseconds; all zero without samples. A plain value that the caller owns.
struct ProfilingStatistics {
  std::uint64_t min = 0;
  std::uint64_t max = 0;
  std::uint64_t total = 0;
  std::uint64_t mean = 0;  ///< Rounded down.
  std::size_t count = 0;
  std::vector<std::uint64_t> samples;  ///< In the order that they were added.

  /// For 0 to 100, interpolated between the two nearest samples.
  double percentile(double percent) const;
  double median() const { return percentile(50); }
  /// Of a sample, so with n - 1; 0 for a single one.
  double standard_deviation() const;
};

/// Accumulates timings that the caller has measured. For one thread at a time. An unknown type, program or
/// executable is an Error of the kind InvalidArgument.
class ProfilingContext {
 public:
  /// The same as the default constructor. Create() and getStatistics() are the names that NVIDIA's cuPVA has.
  static ProfilingContext Create() { return {}; }

  /// It is an invalid argument for a total to reach 2^63.
  void add_sample(ProfilingBatchStatType type, std::uint64_t ns);
  /// The sample also counts for the program's executable. Both are known from then on.
  void add_sample(const Program& program, ProfilingProgramStatType type, std::uint64_t ns);

  ProfilingStatistics get_statistics(ProfilingBatchStatType type) const;
  ProfilingStatistics get_statistics(const Program& program, ProfilingProgramStatType type) const;
  ProfilingStatistics get_statistics(const Executable& executable, ProfilingProgramStatType type) const;
  template <class... Arguments>
  ProfilingStatistics getStatistics(const Arguments&... arguments) const {
    return get_statistics(arguments...);
  }

  /// Forgets the samples. Programs and executables stay known.
  void reset();

  /// Stores every sample as an event of a run, all or nothing, and creates a missing database. The samples
  /// stay here, so reset() before saving again. Without a name, the run is new and named after the program.
  RunId save(const std::filesystem::path& database, const RunOptions& run = {}) const;

 private:
  using ByType = std::array<ProfilingStatistics, 3>;

  ByType batch_;
  std::map<Program, ByType> programs_;
  std::map<Executable, ByType> executables_;
};

}  // namespace profdb
