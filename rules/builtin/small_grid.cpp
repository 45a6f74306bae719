#include <fmt/format.h>

#include <algorithm>

#include "gpu/launch_shape.h"
#include "gpu/utilization.h"
#include "rules/builtin/checks.h"

namespace profdb::rules::builtin {
namespace {

std::optional<Advice> check_small_grid(const IAction& action) {
  const auto shape = launch_shape(action);
  if (!shape || !shape->is_small()) return std::nullopt;
  // A timeline has only durations, and a brief one may be all the cost of launching.
  const auto active = active_share(action);
  if (!active && is_brief(action)) return std::nullopt;
  const double headroom = Utilization(action).shared_headroom();
  if (headroom <= 1 - kSaturatedShare) return std::nullopt;

  const double unused = shape->unused_share();
  Advice advice{
      .title = "Small grid",
      .evidence = fmt::format("The grid has {:.0f} block{} for {:.0f} {}s, so {} of them get no work.",
                              shape->blocks.value, shape->blocks.value == 1 ? "" : "s",
                              shape->multiprocessors.value, terms_of(action).multiprocessor, percent(unused)),
      .next_step =
          "Split the work into more and smaller blocks, or run other kernels beside it on other streams.",
      .library_step =
          "Give it a larger problem, batch several calls into one, or run them on several streams.",
      .metrics = {shape->blocks, shape->multiprocessors},
  };
  // An empty kernel takes nearly as long, so more blocks would gain nothing.
  if (value_or(action, "gpu__time_duration.sum", kEmptyLaunchNs) < kEmptyLaunchNs) {
    advice.next_step = "It has too little work to split: fuse it with a neighbour, or launch it less often.";
    advice.library_step = "It has too little work to split: call it less often.";
    return advice;
  }
  // Only the time for which the blocks run can be divided; the rest is the cost of any launch.
  if (active) {
    const double running = std::min(1.0, *active / (1 - unused));
    advice.saving = std::min(running * unused, headroom);
  }
  return advice;
}

}  // namespace

Check small_grid() {
  return {{.identifier = "SmallGrid",
           .title = "Small grid",
           .description = "The grid has fewer blocks than the GPU has multiprocessors.",
           .required_metrics = {"launch__grid_size"}},
          check_small_grid};
}

}  // namespace profdb::rules::builtin
