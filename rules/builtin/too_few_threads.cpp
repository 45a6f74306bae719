#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "base/units.h"
#include "gpu/launch_shape.h"
#include "gpu/utilization.h"
#include "rules/builtin/checks.h"

namespace profdb::rules::builtin {
namespace {

constexpr double kSchedulers = 4;  // of a multiprocessor; each runs one warp at a time
constexpr double kMostFill = 0.5;

std::optional<Advice> check_too_few_threads(const IAction& action) {
  const auto shape = launch_shape(action);
  const auto block = measure(action, "launch__block_size");
  const Utilization use(action);
  // A trace does not show whether the threads have work enough to split.
  if (!shape || !block || block->value < 1 || use.busiest() == nullptr) return std::nullopt;
  const double blocks = shape->blocks.value;
  const double least_ns = blocks == 1 ? kBriefNs : kEmptyLaunchNs;
  if (value_or(action, "gpu__time_duration.sum", 0) < least_ns) return std::nullopt;

  const double warp_size = action.warp_size();
  const double warps = std::ceil(block->value / warp_size);
  const double warp_fill = block->value / (warps * warp_size);
  const double scheduler_fill =
      std::min(1.0, blocks * warps / (kSchedulers * std::min(blocks, shape->multiprocessors.value)));
  const double fill = warp_fill * scheduler_fill;
  if (fill > kMostFill || use.shared_headroom() <= 1 - kSaturatedShare) return std::nullopt;

  const double lanes = shape->multiprocessors.value * kSchedulers * warp_size;
  Advice advice{
      .title = "Too few threads",
      .evidence = fmt::format("A block has {}, in {}s of {:.0f}.",
                              count_of(static_cast<std::size_t>(block->value), "thread"),
                              terms_of(action).warp, warp_size),
      .next_step = fmt::format("Use blocks of {:.0f} or {:.0f} threads.", 4 * warp_size, 8 * warp_size),
      .metrics = {*block, shape->blocks},
      .saving = std::min(1 - fill * (1 - shape->unused_share()), use.shared_headroom()),
      .relieved = units_of_multiprocessor(),
  };
  if (blocks * block->value < lanes) {
    advice.evidence += fmt::format(" The grid has {} in all, and this GPU runs {} at once.",
                                   readable(blocks * block->value), readable(lanes));
    advice.next_step += " Split the work among enough of them to fill the GPU several times over.";
  }
  return advice;
}

}  // namespace

Check too_few_threads() {
  return {{.identifier = "TooFewThreads",
           .title = "Too few threads",
           .description = "Small blocks leave half of a multiprocessor's lanes or more without a thread.",
           .required_metrics = {"launch__grid_size"}},
          check_too_few_threads};
}

}  // namespace profdb::rules::builtin
