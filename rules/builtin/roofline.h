#pragma once

#include <optional>

#include "rules/builtin/measure.h"

namespace profdb::rules::builtin {

enum class Precision { Single, Double };

/// The floating-point work of one precision, from the roofline counters. Rates are for each cycle.
struct Arithmetic {
  Measure fused;            ///< Fused multiply-adds.
  double instructions = 0;  ///< Those, additions and multiplications.
  double peak_instructions = 0;

  double flops() const { return instructions + fused.value; }
  double peak_flops() const { return 2 * peak_instructions; }
  double pipe_share() const { return instructions / peak_instructions; }
};

std::optional<Arithmetic> arithmetic(const IAction& action, Precision precision);

/// The traffic of device memory, in bytes a second.
struct Bandwidth {
  Measure achieved;
  double peak = 0;
};

std::optional<Bandwidth> dram_bandwidth(const IAction& action);

/// The share of the traffic of device memory that `needed_bytes` do not account for; 0 where it is unknown.
double avoidable_dram_share(const IAction& action, double needed_bytes);

}  // namespace profdb::rules::builtin
