#pragma once

// The GPU time of a trace by PyTorch operator, or by module. All text here is plain, and unescaped; empty
// text means "none" or "unknown". docs/operators.md describes each field.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "profdb/database.h"
#include "profdb/format.h"

namespace profdb {

struct OperatorsOptions {
  std::string run;  ///< A name, an id or "latest". By default, the newest run that has a trace.
  std::string by;  ///< "operator", which is the default; "module"; or "class", for all instances of a module.
  std::string module;  ///< Only the time in modules that have this text in their path.
  /// The most rows; 0 for all. Without it, the result has all, and a table for people shows the first 20.
  std::optional<std::int64_t> limit;
};

/// An operator with one set of input shapes, or a module's own operators.
struct OperatorTime {
  std::string name;    ///< For a module, that of its longest operator.
  std::string shapes;  ///< As JSON, like the next.
  std::string types;
  std::string kind;
  std::string precision;
  std::string module;  ///< For an operator, the innermost that has most of its time.
  std::string source;  ///< Likewise: "model.py:31".
  std::int64_t calls = 0;
  std::int64_t launches = 0;
  std::int64_t gpu_ns = 0;
  double share = 0;  ///< Of the run's GPU time.
  // Of an operator whose work is known.
  std::optional<std::int64_t> flops;  ///< Of one call, like the next.
  std::optional<std::int64_t> bytes;
  std::optional<double> flops_per_second;
  std::optional<double> bytes_per_second;
  std::optional<double> peak_share;  ///< The time that it would take at the GPU's peaks, over its own.
  std::string bound;                 ///< Which of those peaks limits it: "compute" or "memory".
};

struct Operators {
  std::string run;
  bool is_by_module = false;
  bool is_limited = false;         ///< A limit was given.
  std::int64_t gpu_ns = 0;         ///< Of all its kernels, copies and memsets.
  std::vector<OperatorTime> rows;  ///< Most time first. No time is in two of them.
  std::vector<std::string> notes;
};

/// Throws NotFound if the run has no trace of Nsight Systems or PyTorch.
Operators operators(const Database& database, const OperatorsOptions& options = {});

std::string to_string(const Operators& result, Format format = Format::Table);

}  // namespace profdb
