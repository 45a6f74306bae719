#pragma once

// What a reader of any input format hands to the writer. Records are plain values that know nothing of SQL.

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/blob.h"
#include "base/digest.h"
#include "db/store/packed_values.h"
#include "db/store/traits.h"
#include "db/store/writer/rule_result.h"
#include "gpu/cubin/cubin.h"
#include "gpu/kernel_name.h"
#include "gpu/operator.h"
#include "profdb/ids.h"
#include "profdb/run_options.h"
#include "profdb/value.h"

namespace profdb::db {

using Properties = std::map<std::string, std::string>;

/// What is known of a report before its first record. Empty text means unknown. The `reports` view
/// describes the fields.
struct ReportInfo {
  Digest digest;
  std::string path;
  std::string format;
  Traits traits;
  std::uint64_t bytes = 0;
  std::optional<std::int64_t> unix_time;
  std::optional<std::int64_t> origin_ns;
  bool may_move_origin = false;  ///< The reader chose it, and the file's own times count from elsewhere.
  std::string tool_version;
  std::string host;
  std::string command_line;
  std::string clock_control;
  std::string cache_control;
  std::string replay_mode;
  std::optional<std::int64_t> rank;
  bool partial = false;
  bool rounded = false;
  Properties properties;
  std::optional<Blob> machine;  ///< See `_reports.machine_blob_id`.
  RunOptions run;               ///< What the file says about its run. What the user says comes first.
  /// Another build can well give the same content, so that is no sign of the same measurement.
  bool may_repeat = false;
};

struct Process {
  std::int64_t pid = 0;
  std::string host;
  std::string name;
  auto operator<=>(const Process&) const = default;
};

/// The correlation IDs of instanced metrics; metrics with equal lists should share one.
struct IdList {
  Digest digest;
  std::vector<Value> ids;
};

/// The two views point into the reader, which outlives the writing of its report.
struct Metric {
  std::string_view name;
  Value value;  ///< In base units.
  PackedValues instances;
  std::shared_ptr<const IdList> ids;
  std::optional<std::string_view> unit;  ///< Only where the unit that the name implies does not hold.
  std::optional<Better> better;          ///< Only where the name does not imply it.
};

/// The first numbers are those of NvRules. All are stored in databases.
enum class Workload : std::uint8_t { Kernel, Range, CommandList, Graph, Benchmark, Compiled };

inline bool is_range_or_graph(Workload workload) {
  return workload >= Workload::Range && workload <= Workload::Graph;
}
enum class NvtxPayloadType : std::uint8_t { None, Uint64, Int64, Double, Uint32, Int32, Float, Json };

inline constexpr std::string_view kDefaultDomain = "<default domain>";

struct NvtxRange {
  std::string name;
  bool has_attributes = false;
  std::uint32_t category = 0;
  std::uint32_t color = 0;
  std::string message;
  NvtxPayloadType payload_type = NvtxPayloadType::None;
  std::variant<std::monostate, std::int64_t, double, std::string> payload;  ///< Uint64 as its bit pattern.
  bool other_thread = false;  ///< Pushed by another thread than the launching one.
};

struct NvtxDomain {
  std::uint64_t handle = 0;
  std::string name;
  std::vector<NvtxRange> push_pop;  ///< From the bottom of the stack.
  std::vector<NvtxRange> start_end;
};

struct SectionMetric {
  std::string_view part;  ///< "header", "body" or "other"
  std::string heading;
  std::string name;
  std::string label;
  std::string description;
};

struct Section {
  Blob definition;  ///< Its digest is the section's identity.
  std::string identifier;
  std::string title;
  std::string description;
  std::uint32_t order = 0;
  std::vector<SectionMetric> metrics;
};

struct StackFrame {
  std::string_view language;  ///< "native" or "python"
  std::uint32_t depth = 0;
  std::string module;
  std::uint64_t pc = 0;
  std::string function;
  std::string file;
  std::uint32_t line = 0;
};

struct SourceMap {
  struct Line {
    std::uint64_t pc = 0;
    std::uint32_t file = 0;  ///< An index into `files`.
    std::uint32_t line = 0;
  };
  std::vector<std::string> files;
  std::vector<Line> lines;  ///< By address, each address once.
};

/// Comes before the actions that use it. A report's modules are numbered from 0 in their order.
struct Module {
  std::uint32_t sm_version = 0;
  std::optional<Blob> cubin;
  std::optional<Blob> extra;
  std::vector<cubin::Placement> functions;
  std::map<std::string, Blob> files;
};

/// A cubin whose kernels an earlier report has as compiled code. They are added again, as they are.
struct StoredModule {
  ReportId report{};
  std::int64_t first_idx = 0;
  std::int64_t kernels = 0;
};

using Dim3 = std::array<std::uint64_t, 3>;

inline constexpr std::string_view kNvidia = "NVIDIA";
inline constexpr std::string_view kAmd = "AMD";
inline constexpr std::string_view kIntel = "Intel";

/// A GPU, as far as a file tells.
struct Device {
  std::string_view vendor;  ///< One of those three, or empty.
  std::string name;
  std::optional<std::int64_t> ordinal;
  std::optional<std::int64_t> major;  ///< Of its compute capability.
  std::optional<std::int64_t> minor;
  std::optional<std::int64_t> sm_count;
  std::optional<std::int64_t> warp_size;  ///< Without one, it has its vendor's usual size.
};

/// What a launch asks for beside its grid and block.
struct Resources {
  std::optional<std::int64_t> registers;  ///< For each thread.
  std::optional<std::int64_t>
      shared_bytes;  ///< For each block, where a file gives only the sum of the next two.
  std::optional<std::int64_t> static_shared_bytes;
  std::optional<std::int64_t> dynamic_shared_bytes;
  std::optional<std::int64_t> shared_config_bytes;  ///< What each multiprocessor set aside.
  std::optional<Dim3> cluster;
  auto operator<=>(const Resources&) const = default;
};

/// MetricWriter stores the shape, duration, device and resources as metrics too, under Nsight Compute's
/// names. Where `metrics` has such a name, that one counts.
struct Action {
  Workload workload = Workload::Kernel;
  std::string name;
  std::string demangled_name;  ///< Empty reads as `name`.
  std::string mangled_name;
  std::shared_ptr<const gpu::Case> benchmark;
  std::optional<Dim3> grid;
  std::optional<Dim3> block;
  std::optional<double> duration_ns;
  std::shared_ptr<const Device> device;  ///< Launches that share the object are quicker to store.
  Resources resources;
  std::optional<Process> process;
  std::optional<std::int64_t> thread_id;
  std::optional<std::int64_t> context_id;
  std::optional<std::int64_t> stream_id;
  std::optional<std::int64_t> api_call_id;
  std::optional<std::int64_t> start_ns;
  std::optional<std::int64_t> unix_time;
  std::optional<bool> clock_locked;
  std::optional<std::int64_t> code_hash;
  std::optional<bool> debug_build;
  std::vector<Metric> metrics;                  ///< Of two with one name, the later counts.
  bool has_all_metrics = false;                 ///< Then none are made of its fields.
  std::optional<std::vector<NvtxDomain>> nvtx;  ///< Empty where NVTX was not collected.
  std::vector<std::shared_ptr<const Section>> sections;
  std::vector<RuleResult> rule_results;
  std::vector<StackFrame> call_stack;
  std::vector<std::uint32_t> modules;
  std::shared_ptr<const SourceMap> source_map;
  std::optional<Blob> extra;
  Properties properties;
};

/// The ranges that are open at a launch.
struct NvtxState {
  Digest digest;
  std::vector<NvtxDomain> domains;
};

/// A trace repeats a few setups millions of times, so this holds only what differs between the launches of
/// one.
struct TracedLaunch {
  std::shared_ptr<const Action> setup;  ///< Without the fields below. Equal ones should share the object.
  std::optional<double> duration_ns;
  std::optional<std::int64_t> start_ns;
  std::optional<std::int64_t> thread_id;
  std::optional<std::int64_t> api_call_id;
  std::shared_ptr<const NvtxState> nvtx;
  std::shared_ptr<const gpu::Collective> collective;
};

/// The `events` view describes the fields.
struct Event {
  std::string name_space;
  std::string name;
  std::string_view kind;  ///< A literal.
  std::optional<std::int64_t> start_ns;
  std::optional<std::int64_t> duration_ns;
  std::variant<std::monostate, std::uint64_t, std::int64_t, double> value;
  std::optional<Process> process;
  std::optional<std::int64_t> thread_id;
  std::optional<std::int64_t> depth;
  std::optional<std::int64_t> namespace_id;
  std::optional<std::int64_t> frame;
  std::string payload;  ///< A JSON object, or empty.
  /// Of an operator in a PyTorch trace. Equal ones should share their objects.
  std::shared_ptr<const gpu::Operator> op;
  std::shared_ptr<const gpu::CallSite> site;
};

/// The `namespace_id`, and the NVTX category, of the operators in a PyTorch trace.
inline constexpr std::uint32_t kOperatorCategory = 1;

/// A memory copy or a memset of a trace. The `transfers` view describes the fields; their texts are literals.
struct Transfer {
  bool is_memset = false;
  std::string_view direction = "unknown";
  std::optional<std::int64_t> start_ns;
  std::optional<std::int64_t> duration_ns;
  std::optional<std::int64_t> bytes;
  std::string_view source_memory;
  std::string_view destination_memory;
  std::optional<Process> process;
  std::optional<std::int64_t> device;
  std::optional<std::int64_t> stream_id;
  std::optional<std::int64_t> api_call_id;

  std::string name() const { return is_memset ? "memset" : "memcpy " + std::string(direction); }
};

/// A traced call to CUDA. The actions and transfers that it started have its process and `api_call_id`.
struct ApiCall {
  std::string name;
  std::int64_t start_ns = 0;
  std::optional<std::int64_t> duration_ns;
  std::optional<Process> process;
  std::optional<std::int64_t> thread_id;
  std::optional<std::int64_t> api_call_id;
  std::shared_ptr<const gpu::CallSite> site;  ///< Only of a call outside all operators.
};

/// Which of the machine's GPUs a process's CUDA device is. With CUDA_VISIBLE_DEVICES, the processes of one
/// trace can each have another GPU as their device 0.
struct VisibleGpu {
  Process process;
  std::int64_t device = 0;
  std::int64_t gpu = 0;
};

/// Something wrong that does not spoil the report. Equal ones are counted together.
struct Diagnostic {
  std::string code;
  std::string message;
  std::int64_t count = 1;
};

using Record = std::variant<Action, TracedLaunch, Module, Event, Diagnostic, Transfer, ApiCall, VisibleGpu,
                            StoredModule>;

}  // namespace profdb::db
