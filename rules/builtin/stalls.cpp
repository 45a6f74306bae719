#include "rules/builtin/stalls.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>

namespace profdb::rules::builtin {
namespace {

// With fewer, one sample more or less changes which reason leads.
constexpr double kLeastSamples = 100;

constexpr auto kReasons = std::to_array<StallReason>({
    {"selected", "", ""},
    {"not_selected", "", ""},
    {"long_scoreboard", "data from global, local or texture memory",
     "Start loads earlier, keep several in flight for each thread, or hold reused data in shared memory. A "
     "wait shows at the line that uses the data."},
    {"short_scoreboard",
     "a result from shared memory, or from a slow pipe such as that for special functions",
     "Remove bank conflicts, keep values in registers, or put independent work between such an operation and "
     "its use."},
    {"barrier", "the other warps of their block at a barrier",
     "Even out the work before the barrier, or use smaller blocks so that others run meanwhile."},
    {"membar", "a memory fence", "Fence less often, or at a narrower scope."},
    {"wait", "the fixed latency of their previous instruction",
     "Interleave independent chains of arithmetic, or keep more warps resident."},
    {"math_pipe_throttle", "an arithmetic pipe that is full",
     "Move some of the work to another pipe, or do less of it."},
    {"lg_throttle", "room in the queue for global and local memory instructions",
     "Make fewer and wider accesses, and coalesce them."},
    {"mio_throttle", "room in the queue for shared memory and special function instructions",
     "Make fewer and wider accesses to shared memory, and remove bank conflicts."},
    {"tex_throttle", "room in the texture queue, which also feeds FP64 on GPUs with few FP64 units",
     "Make fewer texture fetches, or do less in double precision."},
    {"drain", "their last stores to finish, so that they can exit",
     "Give each thread more elements, so that its stores overlap with other work."},
    {"imc_miss", "the constant cache, as on the first use of a kernel parameter",
     "Give each launch more work, and have all threads of a warp read the same constant."},
    {"no_instruction", "their next instruction to be fetched",
     "Make the hot loop smaller, by less unrolling or inlining; in a very short kernel this is the cost of "
     "starting."},
    {"branch_resolving", "the target of a branch",
     "Unroll short loops, and replace small branches by arithmetic."},
    {"dispatch_stall", "the dispatcher", "Vary the mix of instructions; this stall seldom leads by itself."},
    {"sleeping", "the end of a sleep or a yield", "Shorten the sleeps, or poll from fewer warps."},
    {"gmma", "a warpgroup matrix multiplication",
     "Keep another multiplication in flight before waiting for one."},
    {"misc", "something that the profiler does not name", "Read the instructions at which the samples fall."},
});

std::string counter_metric(const StallReason& reason) {
  return fmt::format("smsp__average_warps_issue_stalled_{}_per_issue_active.ratio", reason.name);
}

std::vector<Stall> read(const IAction& action,
                        const std::function<std::string(const StallReason&)>& metric_of, double least_total) {
  std::vector<Stall> found;
  double total = 0;
  for (const StallReason& reason : kReasons) {
    const auto source = measure(action, metric_of(reason));
    // Without the first, someone picked a few reasons by name, and their sum is not the whole.
    if (!source && found.empty()) return {};
    if (!source) continue;
    found.push_back({&reason, *source});
    total += source->value;
  }
  if (total < least_total) return {};
  for (Stall& stall : found) stall.share = stall.source.value / total;
  std::ranges::stable_sort(found, std::greater(), &Stall::share);
  return found;
}

}  // namespace

std::string StallReason::sample_metric() const {
  return fmt::format("smsp__pcsamp_warps_issue_stalled_{}{}", name, name == "no_instruction" ? "s" : "");
}

std::vector<Stall> stalls(const IAction& action) {
  // The counters are cycles for each instruction, so their sum includes the one in which it issues.
  std::vector<Stall> counted = read(action, counter_metric, 0.5);
  return counted.empty() ? read(action, &StallReason::sample_metric, kLeastSamples) : counted;
}

}  // namespace profdb::rules::builtin
