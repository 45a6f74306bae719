#include <fmt/format.h>

#include "gpu/executed_code.h"
#include "gpu/roofline.h"
#include "gpu/utilization.h"
#include "rules/builtin/checks.h"

namespace profdb::rules::builtin {
namespace {

constexpr double kLeastSaving = 0.05;
// Data centre GPUs have one FP64 unit for two FP32 units, and the others one for 32 or 64.
constexpr double kSlowRatio = 8;

/// The share of the FP32 and FP64 instructions that is FP64. Unknown where the report counts only one kind.
std::optional<double> double_share(const IAction& action) {
  const Work work = work_done(action);
  const PipeWork* single = work.find(Pipe::Fp32);
  const PipeWork* twice = work.find(Pipe::Fp64);
  if (twice == nullptr || !twice->ops) return std::nullopt;
  if (single != nullptr) return twice->slots / (twice->slots + single->slots);
  return opcode_mix(action).counts.empty() ? std::nullopt : std::optional(1.0);
}

std::optional<Advice> check_double_precision(const IAction& action) {
  const Utilization use(action);
  const Load* pipe = use.find(Unit::Fp64);
  if (pipe == nullptr || pipe->share < kNegligibleShare) return std::nullopt;
  const auto ratio = fp32_to_fp64_ratio(action);
  if (!ratio) return std::nullopt;

  // Where doubles are fast, people use them on purpose, unless most of the kernel is in floats.
  const auto share = double_share(action);
  const bool is_mostly_single = share && *share < 0.5;
  if (*ratio < kSlowRatio && !is_mostly_single) return std::nullopt;

  const auto saving = use.saving({{Unit::Fp64, 1 - 1 / *ratio}});
  if (saving ? *saving < kLeastSaving : pipe->share < kBoundShare) return std::nullopt;

  ExecutedCode code(action);
  const bool converts = converts_to_double(code);
  Advice advice{
      .title = "Double precision",
      .evidence =
          fmt::format("The FP64 pipe is at {} of its peak, and this GPU is {:.0f} times as fast in FP32.",
                      percent(pipe->share), *ratio),
      .next_step =
          "If single precision is enough, make its variables, literals (0.5f) and calls (sqrtf, powf) float. "
          "If not, do fewer operations, above all divisions and square roots: reuse results, and hoist them "
          "out of loops.",
      .metrics = {pipe->source},
      .saving = saving,
      .relieved = {Unit::Fp64},
      .spots = hot_spots(action, code.counted_places(kFp64Instruction)),
      .spot_note = "of the instructions for double precision",
  };
  if (is_mostly_single || converts) {
    advice.evidence +=
        is_mostly_single
            ? fmt::format(" Only {} of its arithmetic is FP64, which suggests an accident.", percent(*share))
            : " It converts its data to double and back, which suggests an accident.";
    advice.next_step =
        "Compute in float: look for literals without an f (0.5), double variables, and calls that they turn "
        "into double ones (sqrt, pow).";
  }
  return advice;
}

}  // namespace

Check double_precision() {
  return {{.identifier = "DoublePrecision",
           .title = "Accidental FP64",
           .description = "Double precision, perhaps unintended, limits the kernel."},
          check_double_precision};
}

}  // namespace profdb::rules::builtin
