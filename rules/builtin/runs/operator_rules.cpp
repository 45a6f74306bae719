// The rules about PyTorch's operators.

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "base/units.h"
#include "gpu/modules.h"
#include "rules/builtin/runs/run_facts.h"

namespace profdb::rules::builtin {
namespace {

using db::OperatorRow;

/// Good kernels reach about this share of a peak, and need this long to start and end.
constexpr double kReachableShare = 0.7;
constexpr double kFixedCostNs = 10'000;

/// The time that one rule would save, and the kind of call that has most of it.
class Savings {
 public:
  explicit Savings(const RunFacts& run) : run_(run) {}

  void add(const std::string& what, const gpu::CallSite& site, double ns, const OperatorRow* row = nullptr) {
    if (ns <= 0) return;
    Part& part = parts_[what];
    part.ns += ns / static_cast<double>(run_.devices.size());
    part.sites.add(site, ns);
    if (ns > part.largest_ns) std::tie(part.largest_ns, part.row) = std::pair(ns, row);
  }

  void add(const OperatorRow& row, double ns) {
    const std::string shapes = gpu::brief_shapes(row.op.shapes);
    add(shapes.empty() ? row.op.name : fmt::format("{} of {}", row.op.name, shapes), row.site, ns, &row);
  }

  double ns() const {
    return sum_of(parts_, [](const auto& it) { return it.second.ns; });
  }

  /// A faster operator saves less than a rule about the whole timeline, so less is enough.
  bool matter() const { return ns() >= kLeastNs && run_.share_of_span(ns()) >= 0.015; }

  const OperatorRow& largest_row() const { return *largest().second.row; }

  /// "aten::mm of 64x32, 32x8 in Block/Linear (model.py:31)"
  std::string largest_text() const {
    return largest().first + gpu::place_text(largest().second.sites.leader());
  }

  /// `advice` follows a sentence on the largest part.
  RunFinding finding(std::string title, const std::string& start, const std::string& advice) const {
    const std::string part =
        parts_.size() == 1 ? "That is"
                           : fmt::format("The largest part, {}, is", readable(largest().second.ns, "ns"));
    return {.title = std::move(title),
            .message = fmt::format("{} {} {}. {}", start, part, largest_text(), advice),
            .at_stake_ns = ns()};
  }

 private:
  struct Part {
    double ns = 0;
    gpu::SiteTally sites;
    double largest_ns = 0;
    const OperatorRow* row = nullptr;
  };

  const std::pair<const std::string, Part>& largest() const {
    return *std::ranges::max_element(parts_, {}, [](const auto& it) { return it.second.ns; });
  }

  const RunFacts& run_;
  std::map<std::string, Part> parts_;
};

/// How much longer a matrix product takes than a good kernel would, if it takes `factor` times as long. Else
/// 0.
double excess_of(const OperatorRow& row, double factor) {
  const std::optional<gpu::LeastTime> least = row.least_time();
  if (row.op.kind != gpu::OperatorKind::Matrix || !least) return 0;
  const double reachable_ns = least->ns / kReachableShare + kFixedCostNs;
  // By the median, since a first call or one beside a collective says little about the kernel.
  const double typical_ns = row.durations.median();
  return typical_ns < factor * reachable_ns ? 0 : (typical_ns - reachable_ns) * row.calls();
}

bool loses_to_alignment(const OperatorRow& row) {
  return row.op.is_unaligned && row.precision() != "fp32" && row.precision() != "fp64";
}

std::string share_of_peak(const OperatorRow& row) {
  return fmt::format("{:.0f}% of the GPU's peak for that shape",
                     100 * row.least_time()->ns / row.durations.median());
}

}  // namespace

std::optional<RunFinding> slow_matmul(const RunFacts& run) {
  Savings savings(run);
  for (const OperatorRow& row : run.operators)
    savings.add(row, loses_to_alignment(row) ? 0 : excess_of(row, 2));
  if (!savings.matter()) return std::nullopt;
  return savings.finding(
      "Slow matrix products",
      fmt::format("Matrix products take {} longer than good kernels would.", run.amount(savings.ns())),
      fmt::format("It reaches {}. Very small or thin matrices leave much of a GPU unused, so join them into "
                  "larger ones. "
                  "Otherwise let PyTorch search for a kernel, with TunableOp or max-autotune.",
                  share_of_peak(savings.largest_row())));
}

std::optional<RunFinding> unaligned_matmul(const RunFacts& run) {
  Savings savings(run);
  for (const OperatorRow& row : run.operators)
    savings.add(row, loses_to_alignment(row) ? excess_of(row, 1.25) : 0);
  if (!savings.matter()) return std::nullopt;
  const OperatorRow& row = savings.largest_row();
  return savings.finding(
      "Matrix products with unaligned sizes",
      fmt::format(
          "Matrix products whose rows are no multiple of 16 bytes take {} longer than good kernels would.",
          run.amount(savings.ns())),
      fmt::format("It reaches {}. Pad its sizes to multiples of {}, which the fastest kernels need.",
                  share_of_peak(row),
                  row.precision() == "tf32"  ? 4
                  : row.precision() == "fp8" ? 16
                                             : 8));
}

std::optional<RunFinding> fp32_matmul(const RunFacts& run) {
  Savings savings(run);
  for (const OperatorRow& row : run.operators) {
    if (!row.op.multiplies_matrices() || row.op.precision != "fp32" || !row.op.bytes) continue;
    gpu::Operator halved = row.op;
    *halved.bytes /= 2;
    const auto now = row.least_time();
    const auto then = now ? gpu::least_time(halved, "fp16", *row.peaks) : std::nullopt;
    // On any GPU, there are half as many bytes to move.
    const double left = then && now->ns > 0 ? then->ns / now->ns : 0.5;
    savings.add(row, (row.gpu_ns - kFixedCostNs * row.calls()) * (1 - left));
  }
  if (!savings.matter()) return std::nullopt;
  const OperatorRow& row = savings.largest_row();
  const bool could_use_tf32 =
      row.precision() == "fp32" && row.peaks != nullptr && row.peaks->tf32 > row.peaks->fp32;
  return savings.finding(
      "Matrix products in FP32",
      fmt::format("Matrix products and convolutions in FP32 take {} longer than they could in 16 bits.",
                  run.amount(savings.ns())),
      fmt::format(
          "Use torch.autocast if the model's accuracy allows it.{}",
          could_use_tf32
              ? " TF32 gains part of that with more precision: torch.set_float32_matmul_precision('high')."
              : ""));
}

std::optional<RunFinding> unfused_elementwise(const RunFacts& run) {
  Savings savings(run);
  for (const db::OperatorChain& it : db::read_chains(run.db, run.run))
    savings.add(fmt::format("{} on {} elements", it.operators, readable(it.elements)), it.site, it.saving_ns);
  if (!savings.matter()) return std::nullopt;
  return savings.finding("Elementwise operators that could be fused",
                         fmt::format("Elementwise operators run one after another on tensors of one size. "
                                     "Where each uses the result of the one "
                                     "before, one kernel would save {}.",
                                     run.amount(savings.ns())),
                         "torch.compile fuses such chains.");
}

std::optional<RunFinding> copies_and_casts(const RunFacts& run) {
  Savings savings(run);
  for (const OperatorRow& row : run.operators) {
    if (row.op.kind != gpu::OperatorKind::Copy || row.copies_with_host) continue;
    const std::string what = contains(row.op.precision, " to ") ? "casts from " + row.op.precision : "copies";
    const bool is_hidden = !row.called_as.empty() && row.called_as != row.op.name;
    savings.add(is_hidden ? fmt::format("{} made by {}", what, row.called_as) : what + " with " + row.op.name,
                row.site, row.gpu_ns, &row);
  }
  if (!savings.matter()) return std::nullopt;
  const OperatorRow& row = savings.largest_row();
  const char* advice = "Write each result where it is needed, in place of copying it there.";
  if (contains(row.op.precision, " to ")) {
    advice =
        "Keep each tensor in the type in which it is used, or let torch.compile fuse the cast into its "
        "neighbour.";
  } else if (row.called_as.starts_with("aten::") && row.called_as != "aten::clone" &&
             row.called_as != row.op.name) {
    advice =
        "An operator copies a tensor that is not laid out as it needs, as after a transpose. Produce it in "
        "that layout.";
  }
  return savings.finding("Copies and casts",
                         fmt::format("Copies and casts within the GPU take {}.", run.amount(savings.ns())),
                         advice);
}

}  // namespace profdb::rules::builtin
