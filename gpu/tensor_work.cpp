// The operations of the tensor pipe: from its counters, or else from the shapes that opcodes carry.

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <vector>

#include "base/text.h"
#include "gpu/sass.h"
#include "gpu/work.h"

namespace profdb::gpu {
namespace {

constexpr std::string_view kTensorCounterPrefix = "sm__ops_path_tensor";

/// A counter such as `sm__ops_path_tensor_op_hmma_src_fp16_dst_fp32_sparsity_off`. Each part of the name
/// narrows what it counts, and a report can have both a wide counter and the narrow ones within it.
struct Counter {
  std::string name;
  std::vector<std::string> parts;  // instruction, source types, destination type, sparsity; empty for any
  Measure count;

  std::ptrdiff_t width() const {
    return std::ranges::count(parts, "") * 10 + std::ranges::count(parts[1], '_');
  }

  bool overlaps(const Counter& other) const {
    return std::ranges::equal(parts, other.parts, [](const std::string& a, const std::string& b) {
      const auto ours = split(a, '_');
      return a.empty() || b.empty() || std::ranges::find_first_of(ours, split(b, '_')) != ours.end();
    });
  }
};

std::vector<Counter> counters_of(const IAction& action) {
  static const RE2 kName(R"((?:_op_(\w+?))?(?:_src_(\w+?))?(?:_dst_(\w+?))?(?:_sparsity_(on|off))?)");
  std::vector<Counter> counters;
  for (const std::string& metric : action.metric_names()) {
    if (!metric.starts_with(kTensorCounterPrefix)) continue;
    Counter counter{metric.substr(0, metric.find('.')), std::vector<std::string>(4)};
    if (!counters.empty() && counters.back().name == counter.name) continue;
    std::vector<std::string>& parts = counter.parts;
    const auto count = total_count(action, counter.name);
    if (!count || !RE2::FullMatch(counter.name.substr(kTensorCounterPrefix.size()), kName, parts.data(),
                                  &parts[1], &parts[2], &parts[3]))
      continue;
    counter.count = *count;
    counters.push_back(std::move(counter));
  }
  std::erase_if(counters, [](const Counter& counter) { return counter.count.value <= 0; });
  return counters;
}

/// Takes the counters in their order, and leaves out each that would count some operations again.
std::vector<Counter> without_overlaps(const std::vector<Counter>& counters) {
  std::vector<Counter> kept;
  for (const Counter& counter : counters) {
    if (std::ranges::none_of(kept, [&](const Counter& it) { return it.overlaps(counter); }))
      kept.push_back(counter);
  }
  return kept;
}

double sum_of(const std::vector<Counter>& counters) {
  return std::transform_reduce(counters.begin(), counters.end(), 0.0, std::plus(),
                               [](const Counter& counter) { return counter.count.value; });
}

std::optional<PipeWork> from_counters(const IAction& action) {
  std::vector<Counter> counters = counters_of(action);
  if (counters.empty()) return std::nullopt;
  // A narrow counter has the right peak: a wide one has that of its fastest kind, such as sparse matrices.
  std::ranges::stable_sort(counters, {}, &Counter::width);
  std::vector<Counter> chosen = without_overlaps(counters);
  std::ranges::stable_sort(counters, std::greater(), [](const Counter& it) { return it.count.value; });
  if (auto largest = without_overlaps(counters); sum_of(largest) > 1.001 * sum_of(chosen))
    chosen = std::move(largest);

  PipeWork work{.pipe = Pipe::Tensor, .ops = sum_of(chosen), .metric = chosen.front().count.name};
  double cycles_at_peak = 0;
  for (const Counter& counter : chosen) {
    const double peak = value_or(action, counter.name + ".sum.peak_sustained", 0);
    if (peak <= 0) return work;
    cycles_at_peak += counter.count.value / peak;
  }
  if (const auto clock = clock_rate(action)) work.peak_ops_per_second = *work.ops / cycles_at_peak * *clock;
  return work;
}

std::optional<PipeWork> from_opcodes(const OpcodeMix& mix, int warp_size) {
  PipeWork work{.pipe = Pipe::Tensor, .from_opcodes = true, .metric = mix.source.name};
  double ops = 0;
  for (const OpcodeCount& count : mix.counts) {
    // A matrix instruction runs for all threads of a warp, or for none.
    const double warps = count.threads ? *count.threads / warp_size : count.warps;
    const auto each = tensor_ops(count.opcode);
    if (each) ops += warps * *each;
    if (each || warps <= 0) continue;
    work.note = fmt::format("the opcode {} does not give the size of its matrices", count.opcode);
    return work;
  }
  work.ops = ops;
  return ops > 0 ? std::optional(work) : std::nullopt;
}

}  // namespace

std::optional<double> tensor_ops(std::string_view opcode) {
  const std::string_view base = base_opcode(opcode);
  if (!is_tensor_opcode(opcode)) return 0;
  // M, N and K, as in "HGMMA.64x128x16" and "HMMA.16816". In the short form N is always 8.
  static const RE2 kLongShape(R"(\.(\d{1,3})x(\d{1,3})x(\d{1,3})(?:\.|$))");
  static const RE2 kShortShape(R"(\.(8|16)(8)(4|8|16|32|64|128|256)(?:\.|$))");
  const re2::StringPiece text(opcode.data(), opcode.size());
  int m = 0;
  int n = 0;
  int k = 0;
  if (!RE2::PartialMatch(text, kLongShape, &m, &n, &k) && !RE2::PartialMatch(text, kShortShape, &m, &n, &k))
    return std::nullopt;
  const double ops = 2.0 * m * n * k;
  // Each of the four warps of a warpgroup executes the instruction, and computes a quarter of it.
  if (base.ends_with("GMMA")) return ops / 4;
  // On Volta a warp computes four such products at once: in four instructions for FP32 sums, two for FP16.
  if (base == "HMMA" && m == 8) return opcode.find(".884.F16") == std::string_view::npos ? ops : 2 * ops;
  return ops;
}

std::optional<PipeWork> tensor_work(const IAction& action, const OpcodeMix& mix) {
  auto work = from_counters(action);
  if (!work)
    work = mix.counts.empty() ? uncounted_work(action, Pipe::Tensor) : from_opcodes(mix, action.warp_size());
  if (!work || !work->ops) return work;
  work->slots = *work->ops / 2;
  // The peak depends on the type and the shape. It follows from how busy this work kept the pipe.
  const auto load = measured_load(action, Unit::Tensor);
  const auto seconds = duration_seconds(action);
  if (!work->peak_ops_per_second && load && load->share > 0 && seconds)
    work->peak_ops_per_second = *work->ops / *seconds / load->share;
  return work;
}

}  // namespace profdb::gpu
