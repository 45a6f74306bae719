#include "gpu/work.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "gpu/launch_shape.h"

namespace profdb::gpu {
namespace {

struct PipeNames {
  std::string_view name;
  std::string_view label;
  Unit unit;
};

constexpr auto kPipes = std::to_array<PipeNames>({{"fp16", "FP16", Unit::Fp16},
                                                  {"fp32", "FP32", Unit::Fp32},
                                                  {"fp64", "FP64", Unit::Fp64},
                                                  {"tensor", "tensor", Unit::Tensor}});

/// An arithmetic instruction, as Nsight Compute's roofline counts it.
struct Instruction {
  Pipe pipe;
  std::string_view counter;
  std::string_view opcode;
  double lanes;  // values that a thread works on at once
  double ops;    // for each value
};

constexpr auto kInstructions = std::to_array<Instruction>({
    {Pipe::Fp16, "hfma", "HFMA2", 2, 2},
    {Pipe::Fp16, "hadd", "HADD2", 2, 1},
    {Pipe::Fp16, "hmul", "HMUL2", 2, 1},
    {Pipe::Fp32, "ffma", "FFMA", 1, 2},
    {Pipe::Fp32, "fadd", "FADD", 1, 1},
    {Pipe::Fp32, "fmul", "FMUL", 1, 1},
    {Pipe::Fp32, "ffma2", "FFMA2", 2, 2},
    {Pipe::Fp32, "fadd2", "FADD2", 2, 1},
    {Pipe::Fp32, "fmul2", "FMUL2", 2, 1},
    {Pipe::Fp64, "dfma", "DFMA", 1, 2},
    {Pipe::Fp64, "dadd", "DADD", 1, 1},
    {Pipe::Fp64, "dmul", "DMUL", 1, 1},
});

// A pipe also serves a few instructions that are no arithmetic, such as those that set a constant.
constexpr double kLeastBusyShare = 0.01;

const Instruction& multiply_add(Pipe pipe) {
  return *std::ranges::find(kInstructions, pipe, &Instruction::pipe);
}

std::optional<Measure> counted(const IAction& action, const Instruction& instruction) {
  for (const std::string_view unit : {"smsp", "sm"}) {
    const auto counter =
        fmt::format("{}__sass_thread_inst_executed_op_{}_pred_on", unit, instruction.counter);
    if (auto count = total_count(action, counter)) return count;
  }
  return std::nullopt;
}

double executed(const OpcodeMix& mix, const Instruction& instruction, int warp_size) {
  double threads = 0;
  for (const OpcodeCount& count : mix.counts) {
    std::string_view opcode = base_opcode(count.opcode);
    // "FMUL32I" and "HFMA2_32I" have a constant operand.
    if (opcode.ends_with("32I")) opcode.remove_suffix(opcode.ends_with("_32I") ? 4 : 3);
    // "HADD2.F32" is how the compiler converts a half to a float.
    const bool converts = opcode == "HADD2" && count.opcode.find(".F32") != std::string::npos;
    if (opcode == instruction.opcode && !converts) threads += count.threads.value_or(count.warps * warp_size);
  }
  return threads;
}

/// In operations for each cycle.
std::optional<double> measured_peak(const IAction& action, Pipe pipe) {
  const Instruction& fused = multiply_add(pipe);
  const auto name =
      fmt::format("sm__sass_thread_inst_executed_op_{}_pred_on.sum.peak_sustained", fused.counter);
  const double peak = value_or(action, name, 0);
  return peak > 0 ? std::optional(peak * fused.lanes * fused.ops) : std::nullopt;
}

/// The usual sections do not measure it. These results for each cycle and multiprocessor give the rates in
/// NVIDIA's data sheets.
std::optional<double> documented_fp16_peak(const IAction& action) {
  const int capability = compute_capability(action);
  const bool is_narrow = capability == 70 || capability == 75 || capability == 86 || capability == 89;
  const double results = capability == 80 || capability == 90 ? 256 : is_narrow ? 128 : 0;
  const double peak = 2 * results * value_or(action, "device__attribute_multiprocessor_count", 0);
  return peak > 0 ? std::optional(peak) : std::nullopt;
}

}  // namespace

std::string_view name_of(Pipe pipe) { return kPipes.at(static_cast<std::size_t>(pipe)).name; }
std::string_view label_of(Pipe pipe) { return kPipes.at(static_cast<std::size_t>(pipe)).label; }
Unit unit_of(Pipe pipe) { return kPipes.at(static_cast<std::size_t>(pipe)).unit; }

std::optional<PipeWork> scalar_work(const IAction& action, Pipe pipe, const OpcodeMix& mix) {
  PipeWork work{.pipe = pipe};
  double ops = 0;
  const auto add = [&](const Instruction& instruction, double count) {
    ops += count * instruction.lanes * instruction.ops;
    work.slots += count * instruction.lanes;
  };
  for (const Instruction& instruction : kInstructions) {
    if (instruction.pipe != pipe) continue;
    const auto count = counted(action, instruction);
    add(instruction, count ? count->value : executed(mix, instruction, action.warp_size()));
    if (count && work.metric.empty()) work.metric = count->name;
  }
  if (work.metric.empty()) {
    // The FP32 pipe also multiplies integers, so its being busy proves nothing.
    if (mix.counts.empty()) return pipe == Pipe::Fp32 ? std::nullopt : uncounted_work(action, pipe);
    work.metric = mix.source.name;
    work.from_opcodes = true;
  }
  if (!(ops > 0)) return std::nullopt;

  work.ops = ops;
  auto peak = measured_peak(action, pipe);
  if (!peak && pipe == Pipe::Fp16) peak = documented_fp16_peak(action);
  if (const auto clock = clock_rate(action); peak && clock) work.peak_ops_per_second = *peak * *clock;
  return work;
}

bool has_operation_counters(const IAction& action) {
  return std::ranges::any_of(std::array{Pipe::Fp32, Pipe::Fp64, Pipe::Fp16},
                             [&](Pipe pipe) { return counted(action, multiply_add(pipe)).has_value(); });
}

std::optional<double> fp32_to_fp64_ratio(const IAction& action) {
  const auto single = measured_peak(action, Pipe::Fp32);
  const auto twice = measured_peak(action, Pipe::Fp64);
  if (single && twice) return *single / *twice;
  // These have 128 FP32 units and two FP64 units in a multiprocessor, though some drivers state a ratio
  // of 32.
  const int capability = compute_capability(action);
  if (capability == 86 || capability == 89) return 64;
  const double stated = value_or(action, "device__attribute_single_to_double_precision_perf_ratio", 0);
  return stated >= 1 ? std::optional(stated) : std::nullopt;
}

std::optional<PipeWork> uncounted_work(const IAction& action, Pipe pipe) {
  const auto load = measured_load(action, unit_of(pipe));
  if (!load || load->share < kLeastBusyShare) return std::nullopt;
  return PipeWork{.pipe = pipe,
                  .metric = load->source.name,
                  .note = "the pipe was busy, but the report does not count its operations"};
}

}  // namespace profdb::gpu
