#include <fmt/core.h>

#include "rules/builtin/checks.h"
#include "rules/builtin/roofline.h"
#include "rules/builtin/utilization.h"

namespace profdb::rules::builtin {
namespace {

constexpr double kLeastSaving = 0.05;
// Data centre GPUs have one FP64 unit for two FP32 units, and the others one for 32 or 64.
constexpr double kSlowRatio = 8;

/// How many times as fast the GPU is in single precision.
std::optional<double> speed_ratio(const IAction& action) {
  const double stated = value_or(action, "device__attribute_single_to_double_precision_perf_ratio", 0);
  if (stated >= 1) return stated;
  const auto single = arithmetic(action, Precision::Single);
  const auto twice = arithmetic(action, Precision::Double);
  if (single && twice) return single->peak_instructions / twice->peak_instructions;
  return std::nullopt;
}

/// PTX tells the type of an instruction without a disassembler.
ByInstruction double_instructions(const IAction& action) {
  ByInstruction executed = by_instruction(action, "inst_executed");
  std::erase_if(executed, [&](const auto& entry) {
    const std::string ptx = action.ptx_by_pc(entry.first);
    const bool only_moves = ptx.starts_with("ld.") || ptx.starts_with("st.") || ptx.starts_with("mov.");
    return only_moves || ptx.find(".f64") == std::string::npos;
  });
  return executed;
}

std::optional<Advice> advise(const IAction& action) {
  const Utilization use(action);
  const Load* pipe = use.find(Unit::Fp64);
  if (pipe == nullptr || pipe->share < kNegligibleShare) return std::nullopt;
  const auto ratio = speed_ratio(action);
  if (!ratio) return std::nullopt;

  // Where doubles are fast, people use them on purpose, unless most of the kernel is in floats.
  const auto single = arithmetic(action, Precision::Single);
  const auto twice = arithmetic(action, Precision::Double);
  const bool is_mostly_single = single && twice && single->instructions > twice->instructions;
  if (*ratio < kSlowRatio && !is_mostly_single) return std::nullopt;

  const auto saving = use.saving({{Unit::Fp64, 1 - 1 / *ratio}});
  if (saving ? *saving < kLeastSaving : pipe->share < kBoundShare) return std::nullopt;

  Advice advice{
      .title = "Double precision",
      .evidence =
          fmt::format("The FP64 pipe is at {} of its peak, and this GPU is {:.0f} times as fast in FP32.",
                      percent(pipe->share), *ratio),
      .next_step =
          "Unless the precision is needed, look for literals without an f (0.5), double variables, and calls "
          "that they turn into double ones (sqrt, pow).",
      .metrics = {pipe->source},
      .saving = saving,
      .spots = hot_spots(action, double_instructions(action)),
      .spot_note = "of the instructions for double precision",
  };
  if (is_mostly_single) {
    const double share = twice->instructions / (twice->instructions + single->instructions);
    advice.evidence +=
        fmt::format(" Only {} of its arithmetic is FP64, which suggests an accident.", percent(share));
  }
  return advice;
}

}  // namespace

Check double_precision() {
  return {{.identifier = "DoublePrecision",
           .title = "Accidental FP64",
           .description = "Double precision, perhaps unintended, limits the kernel."},
          advise};
}

}  // namespace profdb::rules::builtin
