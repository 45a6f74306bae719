#pragma once

#include <string>
#include <vector>

#include "profdb/ids.h"

namespace profdb {

/// Of a benchmark's case.
struct Parameter {
  std::string name;
  std::string value;
};

/// What is compared or followed: one launch variant of a kernel on one kind of GPU, a benchmark's case, or a
/// recorded step.
struct Subject {
  std::string name;       ///< The function name, or the event's name.
  std::string label;      ///< The name, with whatever tells it from the others in its list.
  std::string signature;  ///< The demangled name; for an event, "namespace/name".
  bool is_event = false;
  std::string name_space;  ///< Of an event.
  std::string device;      ///< Empty if unknown, and for an event.
  std::string shape;       ///< "grid 256, block 16x16", or an operator's inputs; empty if unknown.
  std::string nvtx_path;   ///< "step/forward"; only when grouping by it.
  std::string benchmark;   ///< Of a benchmark's case: the name without its parameters. Else empty.
  std::vector<Parameter> parameters;
  bool is_compiled = false;  ///< It is a kernel's code, which was not run.

  std::string part_kind;      ///< "operator" or "module", where it stands for the kernels of one. Else empty.
  std::string operator_name;  ///< Of a traced kernel: what launched it.

  std::string kind() const {
    if (!part_kind.empty()) return part_kind;
    return is_event ? "event" : benchmark.empty() ? "kernel" : "benchmark";
  }
};

struct RunInfo {
  RunId id{};
  std::string name;
  std::string commit;  ///< Empty if unknown.
  std::string branch;  ///< Likewise.
  std::string time;

  /// As it is shown to people.
  std::string short_commit() const { return commit.substr(0, 10); }
};

}  // namespace profdb
