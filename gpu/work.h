#pragma once

// The work that one pipe did in a launch. roofline.h puts the pipes and the memory traffic together.

#include <optional>
#include <string>
#include <string_view>

#include "gpu/loads.h"
#include "gpu/opcodes.h"

namespace profdb::gpu {

/// Tensor has all matrix instructions, whatever their type: integers and FP64 too.
enum class Pipe { Fp16, Fp32, Fp64, Tensor };

/// "fp16", "fp32", "fp64" or "tensor".
std::string_view name_of(Pipe pipe);
/// "FP16", "FP32", "FP64" or "tensor".
std::string_view label_of(Pipe pipe);
Unit unit_of(Pipe pipe);

struct PipeWork {
  Pipe pipe = Pipe::Fp32;
  /// A multiply-add is two operations. Unknown where the pipe worked, but the report does not say how much.
  std::optional<double> ops;
  std::optional<double> peak_ops_per_second;
  /// The multiply-adds that would keep the pipe as busy: an addition takes as long, with half the operations.
  double slots = 0;
  bool from_opcodes = false;  ///< Otherwise from hardware counters.
  std::string metric;         ///< One that `ops` was read from.
  std::string note;           ///< Why `ops` is unknown, for people.
};

/// For FP16, FP32 or FP64. Nothing where the pipe did no work, or the report does not tell.
std::optional<PipeWork> scalar_work(const IAction& action, Pipe pipe, const OpcodeMix& mix);

/// Nothing where the tensor pipe did no work, or the report does not tell. `mix` must have modifiers.
std::optional<PipeWork> tensor_work(const IAction& action, const OpcodeMix& mix);

/// The operations of a matrix instruction such as "HMMA.16816.F32", for one warp that executes it. It is 0
/// for any other instruction, and unknown for one whose opcode does not give its shape.
std::optional<double> tensor_ops(std::string_view opcode);

/// Whether it counts multiply-adds in FP16, FP32 or FP64, if only to find none.
bool has_operation_counters(const IAction& action);

/// How many times as fast the GPU is in FP32 as in FP64.
std::optional<double> fp32_to_fp64_ratio(const IAction& action);

/// For a pipe without counts: its work, of unknown amount, if it was measured to be busy.
std::optional<PipeWork> uncounted_work(const IAction& action, Pipe pipe);

}  // namespace profdb::gpu
