#include "rules/builtin/roofline.h"

#include <fmt/core.h>

namespace profdb::rules::builtin {

std::optional<Arithmetic> arithmetic(const IAction& action, Precision precision) {
  const char letter = precision == Precision::Single ? 'f' : 'd';
  const auto rate_of = [&](std::string_view operation) {
    return fmt::format("smsp__sass_thread_inst_executed_op_{}{}_pred_on.sum.per_cycle_elapsed", letter,
                       operation);
  };
  const auto fused = measure(action, rate_of("fma"));
  if (!fused) return std::nullopt;
  const double peak = value_or(
      action, fmt::format("sm__sass_thread_inst_executed_op_{}fma_pred_on.sum.peak_sustained", letter), 0);
  if (peak <= 0) return std::nullopt;
  return Arithmetic{
      *fused, fused->value + value_or(action, rate_of("add"), 0) + value_or(action, rate_of("mul"), 0), peak};
}

std::optional<Bandwidth> dram_bandwidth(const IAction& action) {
  const auto achieved = measure(action, "dram__bytes.sum.per_second");
  if (!achieved) return std::nullopt;
  const double peak = value_or(action, "dram__bytes.sum.peak_sustained", 0) *
                      value_or(action, "dram__cycles_elapsed.avg.per_second", 0);
  if (peak <= 0) return std::nullopt;
  return Bandwidth{*achieved, peak};
}

double avoidable_dram_share(const IAction& action, double needed_bytes) {
  const double moved =
      value_or(action, "dram__bytes.sum.per_second", 0) * value_or(action, "gpu__time_duration.sum", 0) / 1e9;
  return moved > needed_bytes && moved > 0 ? 1 - needed_bytes / moved : 0;
}

}  // namespace profdb::rules::builtin
