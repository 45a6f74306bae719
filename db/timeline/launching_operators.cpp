#include "db/timeline/launching_operators.h"

#include <re2/re2.h>

#include "base/text.h"
#include "gpu/trace_names.h"

namespace profdb::db::timeline {
namespace {

std::optional<bool> operator_communicates(const gpu::Operator& it) {
  if (it.kind == gpu::OperatorKind::Collective) return true;
  if (it.name.starts_with("aten::") || it.name.starts_with("triton_")) return false;
  // A function of autograd, such as ReduceScatterBackward, can launch anything.
  const bool is_of_a_library = contains(it.name, "::") && !contains(it.name, "autograd::");
  // One that also computes, such as fused_all_gather_matmul, launches both kinds of kernel.
  static const RE2 kComputes("matmul|gemm|_mm|linear|norm|quant|copy", RE2::Latin1);
  const bool only_communicates =
      is_of_a_library && gpu::names_communication(it.name, it.name) && !RE2::PartialMatch(it.name, kComputes);
  return only_communicates ? std::optional(true) : std::nullopt;
}

}  // namespace

LaunchingOperators::LaunchingOperators(const Trace& trace) : trace_(trace) {
  constexpr int kDeepestWrapper = 4;
  for (const auto& it : trace.operators) communicates_.push_back(operator_communicates(*it));
  for (const Thread& thread : trace.threads) {
    std::vector<bool>& wrappers = is_wrapper_.emplace_back(thread.ranges.size());
    for (const Range& range : thread.ranges) {
      Index outer = range.op == kNone ? kNone : range.previous;
      for (int depth = 0; outer != kNone && depth < kDeepestWrapper; ++depth) {
        const Range& around = thread.ranges[outer];
        if (around.op != kNone && around.time.end >= range.time.end &&
            trace.operators[around.op]->name == trace.operators[range.op]->name) {
          wrappers[outer] = true;
        }
        outer = around.previous;
      }
    }
  }
}

template <class Visit>
void LaunchingOperators::from_innermost(const Work& work, const Visit& visit) const {
  if (work.thread == kNone) return;
  const Thread& thread = trace_.threads[work.thread];
  Index index = thread.last_range_by(work.call.start);
  for (int tried = 0; index != kNone && tried < kMostRangesTried; ++tried) {
    const Range& range = thread.ranges[index];
    if (range.op != kNone && range.time.end > work.call.start && !visit(index, range.op)) return;
    index = range.previous;
  }
}

LaunchingOperators::Found LaunchingOperators::find(const Work& work) const {
  Found found;
  int best = -1;
  from_innermost(work, [&](Index range, Index op) {
    const gpu::Operator& it = *trace_.operators[op];
    const bool is_aten = it.name.starts_with("aten::");
    const int rank = is_wrapper_[work.thread][range]            ? 0
                     : it.kind == gpu::OperatorKind::Collective ? 3
                     : it.kind != gpu::OperatorKind::Other      ? 2
                                                                : static_cast<int>(is_aten);
    if (rank > best || (rank == best && rank > 0)) {
      found = {.owner = range};
      best = rank;
    } else if (is_aten || found.called_as == kNone) {
      found.called_as = range;
    }
    return true;
  });
  return found;
}

std::optional<bool> LaunchingOperators::says_communication(const Work& work) const {
  std::optional<bool> says;
  from_innermost(work, [&](Index /*range*/, Index op) {
    says = communicates_[op];
    return false;
  });
  return says;
}

}  // namespace profdb::db::timeline
