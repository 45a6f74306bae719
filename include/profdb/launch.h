#pragma once

// One launch, as `show` and `diff` describe it. All text here is plain, and unescaped.

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "profdb/ids.h"
#include "profdb/subject.h"

namespace profdb {

struct LaunchInfo {
  ActionId action{};
  std::string name;       ///< The function name.
  std::string label;      ///< The name, with whatever tells it from the launch beside it.
  std::string signature;  ///< The demangled name.
  std::string workload;   ///< "kernel", "range", "cmdlist", "graph", "benchmark" or "compiled"
  RunInfo run;
  std::string report;      ///< The path that it was ingested from.
  std::int64_t index = 0;  ///< Its position in that report, from 0.
  std::string device;      ///< Empty if unknown, as are the next three.
  std::string grid;        ///< "8 x 16 x 1"
  std::string block;
  std::string nvtx;  ///< "step / forward"
  std::optional<double> duration_ns;
  bool debug_build = false;  ///< It is known to be compiled with `nvcc -G`.
  /// Its rows of the view `action_properties`, such as "series_parameters".
  std::map<std::string, std::string> properties;

  bool is_compiled() const { return workload == "compiled"; }
  bool is_launch() const { return workload != "benchmark" && !is_compiled(); }
};

/// A source line or an instruction, with what a launch spent on it.
struct CodeLine {
  std::string file;  ///< Empty for an instruction of code without line tables.
  std::int64_t line = 0;
  std::optional<std::string> source;  ///< The line's text, if the report holds the file.

  std::uint64_t pc = 0;     ///< Of an instruction, as are the next two.
  std::int64_t offset = 0;  ///< In bytes from the kernel's first instruction.
  std::string sass;         ///< Empty where `nvdisasm` could not read the code.

  // A count is unknown where it was not collected, and for a line that has no code.
  std::optional<std::int64_t> samples;
  std::optional<std::int64_t> executed;  ///< Instructions, counted once for a warp.
  double percent = 0;                    ///< Of the launch's samples or, without any, its instructions.
  std::string stall;                     ///< The stall reason with the most samples, or empty.
};

}  // namespace profdb
