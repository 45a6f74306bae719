#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "profdb/nvrules.h"

namespace profdb::rules::builtin {

/// An amount for each instruction, by address.
using ByInstruction = std::map<std::uint64_t, double>;

/// The instances of a metric that is counted for each instruction; empty where the action lacks it.
ByInstruction by_instruction(const IAction& action, std::string_view metric_name);

/// How far each amount exceeds its counterpart.
ByInstruction excess(ByInstruction actual, const ByInstruction& ideal);

/// A source line or, where `file` is empty, an instruction that has none.
struct HotSpot {
  std::string file;
  std::uint32_t line = 0;
  std::uint64_t pc = 0;
  double share = 0;
};

/// The few places that have a notable share of the total, largest first.
std::vector<HotSpot> hot_spots(const IAction& action, const ByInstruction& amounts);

}  // namespace profdb::rules::builtin
