#include <fmt/format.h>

#include <algorithm>
#include <array>

#include <map>
#include <span>
#include "base/text.h"
#include "gpu/executed_code.h"
#include "gpu/utilization.h"
#include "gpu/work.h"
#include "rules/builtin/checks.h"

namespace profdb::rules::builtin {
namespace {

constexpr double kLeastSlowShare = 0.15;
constexpr double kLeastPipeLoad = 0.3;

struct SlowOperation {
  std::string_view name;
  Operation operation;
  std::string_view remedy;
};

// The costs are those of the code that nvcc makes, in instructions of the FP64 pipe.
constexpr auto kInFp64 = std::to_array<SlowOperation>({
    {"divisions",
     {R"(MUFU\.RCP64H)", R"((div|rcp)\..*f64)", 8},
     "Compute a reciprocal once and multiply by it, or put several quotients over one denominator."},
    {"square roots", {R"(MUFU\.RSQ64H)", R"(r?sqrt\..*f64)", 8}, "Compare squares in place of their roots."},
});

// In issue slots. The pipe for special functions and conversions takes one instruction in eight cycles.
constexpr auto kInOtherPipes = std::to_array<SlowOperation>({
    {"divisions",
     {"FCHK", R"(div\.(rn|full)\..*f32)", 10},
     "Compute a reciprocal once and multiply by it, or call __fdividef."},
    {"integer divisions and remainders",
     {R"(U?I2F(\.U(32|64))?\.RP)", R"((div|rem)\.[su]\d+)", 20},
     "Make the divisor a constant or a power of two, or take the indices from a grid of more dimensions."},
    {"special functions (exp, log, sqrt, sin, 1/x)",
     {R"(MUFU\.(RCP|RSQ|SQRT|EX2|LG2|SIN|COS|TANH))", R"((rcp|r?sqrt|ex2|lg2|sin|cos|tanh)\..*f32)", 8},
     "Compute each once and reuse it, and try the fast forms, such as __expf and rsqrtf."},
    {"conversions between float and double",
     {kDoubleConversion.sass, kDoubleConversion.ptx, 8},
     "Write literals with an f (0.5f), and call the float functions (sqrtf, powf)."},
});

/// The busiest of the units that slow operations load, unless another is the limit.
const Load* limiting_pipe(const Utilization& use) {
  const auto pipe = std::ranges::find_if(
      use.loads(), [](const Load& it) { return !it.moves_data() && it.unit != Unit::Tensor; });
  if (pipe == use.loads().end() || pipe->share < kLeastPipeLoad) return nullptr;
  return pipe->share > use.busiest_share() - kNegligibleShare ? &*pipe : nullptr;
}

std::optional<Advice> check_slow_math(const IAction& action) {
  const Utilization use(action);
  const Load* pipe = limiting_pipe(use);
  if (pipe == nullptr) return std::nullopt;
  const bool is_fp64 = pipe->unit == Unit::Fp64;
  ExecutedCode code(action);
  // Other kernels have too much code off their hot path to guess from. FP64 by accident is DoublePrecision's.
  if (is_fp64 ? converts_to_double(code) : code.is_guess()) return std::nullopt;

  std::multimap<double, const SlowOperation*, std::greater<>> found;
  for (const SlowOperation& kind : is_fp64 ? std::span<const SlowOperation>(kInFp64) : kInOtherPipes) {
    if (const double share = code.share(kind.operation, is_fp64 ? kFp64Instruction : kAnyInstruction);
        share > 0)
      found.emplace(share, &kind);
  }
  // A division in the other pipes holds a special function, so only the largest kind counts there.
  if (!is_fp64 && !found.empty()) found.erase(std::next(found.begin()), found.end());

  double share = 0;
  std::vector<std::string> names;
  std::vector<std::string> remedies;
  for (const auto& [part, kind] : found) {
    share = std::min(1.0, share + part);
    names.emplace_back(kind->name);
    remedies.emplace_back(kind->remedy);
  }
  if (share < kLeastSlowShare) return std::nullopt;
  ByInstruction places;
  for (const auto& [part, kind] : found) places.merge(code.places(kind->operation));

  Advice advice{
      .title = "Slow math",
      .evidence = fmt::format("With {} at {} of its peak, {} are about {} of the {}{}.", pipe->label(),
                              percent(pipe->share), join(names, " and "), percent(share),
                              is_fp64 ? "FP64 instructions" : "instructions' cost",
                              code.is_guess() ? ", to judge by the loops of the code" : ""),
      .next_step = join(remedies, " "),
      .metrics = {pipe->source},
      .relieved = is_fp64 ? std::set{Unit::Fp64} : units_of_multiprocessor(),
      .spots = hot_spots(action, places),
      .spot_note = "of the slow operations",
  };
  if (const auto ratio = fp32_to_fp64_ratio(action); is_fp64 && ratio)
    advice.next_step += fmt::format(" Where single precision is enough, it is {:.0f} times as fast.", *ratio);
  if (code.is_guess()) return advice;
  std::map<Unit, double> relief;
  for (const Unit unit : advice.relieved) relief[unit] = Load{unit}.moves_data() ? 0 : share;
  advice.saving = use.saving(relief);
  return advice;
}

}  // namespace

Check slow_math() {
  return {{.identifier = "SlowMath",
           .title = "Slow math",
           .description =
               "Divisions, square roots, special functions or conversions take much of the busiest pipe."},
          check_slow_math};
}

}  // namespace profdb::rules::builtin
