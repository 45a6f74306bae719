#pragma once

// What the files of all benchmark tools come down to.

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "db/store/writer/records.h"

namespace profdb::ingest::benchmark {

struct Counter {
  std::string name;
  double value = 0;
  std::string unit;
};

/// The result of one case.
struct Result {
  enum class Status { Measured, Skipped, Failed };

  std::string name;
  gpu::Case identity{.better = Better::Lower};
  std::optional<double> value;  ///< By default the median of the samples.
  std::vector<double> samples;
  std::vector<Counter> counters;  ///< Several of one name are repetitions.
  std::string label;
  Status status = Status::Measured;
  std::string reason;                        ///< For any other status.
  std::shared_ptr<const db::Device> device;  ///< Where it has one of its own.
};

/// One run of a suite.
struct Suite {
  std::vector<Result> results;
  std::string tool;
  std::string host;
  std::string command_line;
  std::string program;  ///< Its path.
  std::string gpu;      ///< For results without a device.
  std::string cpu;      ///< Stands in for a GPU that nobody names.
  std::string variant;  ///< Tells it from an earlier suite of its history that has the same cases.
  std::optional<std::int64_t> unix_time;
  RunOptions run;
  bool is_entry = false;  ///< Of a file that grows. It is known by its own content, and not by the file's.
};

/// A case of a name such as "gemm/tile:64/1024", whose numbers and `KEY:VALUE` or `KEY=VALUE` are parameters.
gpu::Case case_named(std::string_view name);

/// Empty for what is no unit of time. "ms" and "ms/iter" are 1e6.
std::optional<double> nanoseconds_in(std::string_view unit);

/// From the unit, else from the name. Empty where neither tells.
std::optional<Better> better_of(std::string_view name, std::string_view unit);

/// Takes a GPU, commit or branch that a key such as "gpu_name" or "git_sha" gives. Returns whether it is one.
bool take_fact(std::string_view key, std::string_view value, Suite& suite);

/// Empty unless it is ISO 8601.
std::optional<std::int64_t> time_in(std::string_view text);

/// Collects rows of a name, a value and a unit. Rows of one name, unit and GPU are the samples of one case.
class PlainResults {
 public:
  explicit PlainResults(Suite suite = {}) : suite_(std::move(suite)) {}

  /// A row without a value has failed.
  Result& add(const std::string& name, std::optional<double> value, std::string_view unit,
              const std::string& gpu = "");

  Suite& suite() { return suite_; }

 private:
  Suite suite_;
  std::map<std::array<std::string, 3>, std::size_t> positions_;
};

}  // namespace profdb::ingest::benchmark
