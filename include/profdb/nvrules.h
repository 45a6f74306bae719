#pragma once

// The NvRules object model, read from a database on demand.
//
// Every object keeps alive what it needs, so it stays valid after its parent and its Database are dropped.
// The objects of one Database share a connection: use them from one thread at a time.
// A lookup by name or address returns null where there is nothing; an index past the end throws
// ErrorKind::OutOfRange. Reading more of an action whose run was since removed throws ErrorKind::NotFound.

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "profdb/ids.h"
#include "profdb/metric.h"
#include "profdb/nvtx_state.h"
#include "profdb/rule_results.h"

namespace profdb {

class IController;
class IFrontend;

/// The source line of an instruction.
class ISourceInfo {
 public:
  virtual ~ISourceInfo() = default;

  virtual std::string file_name() const = 0;
  virtual std::uint32_t line() const = 0;
};

/// One measured kernel launch, range, command list or graph; a benchmark's case; or a kernel's compiled code.
class IAction {
 public:
  enum class NameBase { FUNCTION, DEMANGLED, MANGLED };
  enum class WorkloadType { KERNEL, RANGE, CMDLIST, GRAPH, BENCHMARK, COMPILED };

  virtual ~IAction() = default;

  /// Its `action_id` in the SQL views.
  virtual ActionId id() const = 0;
  virtual const std::string& name(NameBase base) const = 0;
  const std::string& name() const { return name(NameBase::FUNCTION); }
  virtual WorkloadType workload_type() const = 0;
  /// Whether its code is known to be compiled for a debugger (`nvcc -G`).
  virtual bool is_debug_build() const { return false; }
  /// Of its GPU, as in the view `devices`. Where they are unknown, empty and 32.
  virtual std::string vendor() const { return {}; }
  virtual int warp_size() const { return 32; }

  /// Sorted, each name once.
  virtual std::vector<std::string> metric_names() const = 0;
  virtual std::shared_ptr<IMetric> metric_by_name(std::string_view metric_name) const = 0;

  /// Adds a metric to this object alone, never to the database. It replaces one that was added under its
  /// name; a measured one stays, and is still the one that metric_by_name() finds.
  virtual std::shared_ptr<IMutableMetric> add_metric(const std::string& value_name) = 0;
  /// Like add_metric() with a value. They add nothing, and return null, if the kind does not suit the value.
  virtual std::shared_ptr<IMetric> add_integer_metric(const std::string& value_name, ValueKind value_kind,
                                                      std::uint64_t value) = 0;
  virtual std::shared_ptr<IMetric> add_double_metric(const std::string& value_name, ValueKind value_kind,
                                                     double value) = 0;
  virtual std::shared_ptr<IMetric> add_string_metric(const std::string& value_name, ValueKind value_kind,
                                                     const std::string& value) = 0;

  /// Null where NVTX was not collected.
  virtual std::shared_ptr<INvtxState> nvtx_state() const = 0;

  /// Addresses are absolute, as in the correlation IDs of per-instruction metrics.
  virtual std::shared_ptr<ISourceInfo> source_info(std::uint64_t address) const = 0;
  /// The files that the profiler imported, and their content.
  virtual std::map<std::string, std::string> source_files() const = 0;
  /// Empty where there is none.
  virtual std::string ptx_by_pc(std::uint64_t address) const = 0;
  /// Runs `nvdisasm` from PATH on first use. Empty where that is missing or refuses the code.
  virtual std::string sass_by_pc(std::uint64_t address) const = 0;

  /// As the report stored them; the `findings` view also has those of `profdb rules run`.
  virtual std::vector<StoredFinding> rule_results() const = 0;
  virtual std::vector<StoredMarker> source_markers() const = 0;
};

/// A sequence of actions.
class IRange {
 public:
  virtual ~IRange() = default;

  virtual std::size_t num_actions() const = 0;
  virtual std::shared_ptr<IAction> action_by_idx(std::size_t idx) const = 0;
  /// The indices of the actions that match any of `includes` (or all, without any) and none of `excludes`.
  /// docs/nvtx-filters.md has the grammar; a malformed filter throws ErrorKind::InvalidArgument.
  virtual std::set<std::uint64_t> actions_by_nvtx(const std::vector<std::string>& includes,
                                                  const std::vector<std::string>& excludes) const = 0;
};

/// A report, which has one range with all its actions; or what a rule is applied to, one range with one
/// action.
class IContext {
 public:
  virtual ~IContext() = default;

  virtual std::size_t num_ranges() const = 0;
  virtual std::shared_ptr<IRange> range_by_idx(std::size_t idx) const = 0;

  /// Null unless a rule is being applied.
  virtual std::shared_ptr<IFrontend> frontend() const = 0;
  virtual std::shared_ptr<IController> controller() const = 0;

  /// The version of Nsight Compute whose interface this is.
  std::string get_version() const { return "2026.1.0"; }
  /// Whether a rule should raise an exception for this error. Always so in a rule, as its runner records it.
  bool handle_exception(std::string_view /*msg*/) const { return frontend() != nullptr; }
};

}  // namespace profdb
