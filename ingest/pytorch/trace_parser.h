#pragma once

// The PyTorch profiler writes Trace Event JSON:
//
//   {"deviceProperties": [
//     {"id": 0, "name": "NVIDIA A100", "computeMajor": 8, "computeMinor": 0, "numSms": 108, "warpSize": 32}],
//    "cupti_version": 22,
//    "distributedInfo": {"rank": 3},
//    "traceEvents": [
//     {"ph": "X", "cat": "cuda_runtime", "name": "cudaLaunchKernel", "pid": 41, "tid": 41, "ts": 90.5,
//      "dur": 4, "args": {"correlation": 7}},
//     {"ph": "X", "cat": "kernel", "name": "gemm(float*)", "pid": 0, "tid": 7, "ts": 97.125, "dur": 71,
//      "args": {"device": 0, "stream": 7, "correlation": 7, "grid": [864, 1, 1], "block": [256, 1, 1]}}]}
//
// Only the fields named here are read. Others hold user, host and job names.

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string_view>

#include "db/store/writer/records.h"
#include "ingest/pytorch/trace_file.h"

namespace profdb::ingest::pytorch {

/// A complete event: one whose "ph" is "X". Its texts are valid only while it is handed over.
struct TraceEvent {
  using Number = std::optional<std::int64_t>;

  std::string_view category;
  std::string_view name;
  Number start_ns;
  Number duration_ns;
  Number pid;
  Number tid;
  std::string_view pid_tag;  ///< Tools that merge the traces of ranks write a pid as "[TP00] 83".
  // From "args".
  Number device;
  Number context;
  Number stream;
  Number correlation;
  Number registers;
  Number shared_bytes;
  Number bytes;
  std::array<Number, 3> grid;  ///< Empty unless it has three sizes.
  std::array<Number, 3> block;
  Number sequence;        ///< Links an operator of the backward pass to its forward one.
  Number forward_thread;  ///< Above 0 in the backward pass.
  gpu::OperatorInputs inputs;

  // Of a collective.
  std::string_view collective;
  std::string_view group;
  std::string_view group_ranks;
  std::string_view element_type;
  Number group_size;
  Number elements_in;
  Number elements_out;

  /// Not from the file: the reader's number for what it keeps of the event outside the sort.
  Number details;
};

struct TraceFacts {
  std::map<std::int64_t, db::Device> gpus;  ///< Without their vendors and ordinals.
  /// By its profiler's library, its GPUs' names or its calls. AMD's tools borrow NVIDIA's words, so AMD
  /// prevails.
  std::string_view vendor;
  std::optional<std::int64_t> rank;
  std::optional<std::int64_t> base_time_ns;  ///< Since 1970. Newer versions count "ts" from here.
  bool is_cut = false;                       ///< The file ends inside the JSON.

  // How many values were not valid JSON; see broken_json.h.
  std::int64_t mended = 0;
  std::int64_t skipped = 0;
  std::int64_t skipped_work = 0;  ///< Kernels, copies and memsets, which `skipped` leaves out.
};

/// Whether a category is that of the calls to a GPU's runtime or driver, of any vendor.
bool is_call_category(std::string_view category);

/// Reads the whole file in bounded memory. Throws where it is not JSON, unless the fault lies within one
/// event.
TraceFacts parse_trace(TraceFile& file, const std::function<void(TraceEvent&)>& on_event);

}  // namespace profdb::ingest::pytorch
