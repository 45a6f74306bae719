#include "gpu/roofline.h"

#include <algorithm>

namespace profdb::gpu {
namespace {

std::optional<double> ratio(std::optional<double> amount, std::optional<double> divisor) {
  return amount && divisor > 0.0 ? std::optional(*amount / *divisor) : std::nullopt;
}

std::optional<double> scaled(const std::optional<Measure>& found, double factor = 1) {
  return found ? std::optional(found->value * factor) : std::nullopt;
}

std::optional<Measure> dram_traffic(const IAction& action) {
  auto read = total_count(action, "dram__bytes_read");
  const auto written = total_count(action, "dram__bytes_write");
  if (auto both = total_count(action, "dram__bytes"); both || !read || !written) return both;
  read->value += written->value;
  return read;
}

std::optional<double> dram_peak(const IAction& action, std::optional<double> achieved) {
  const double peak = value_or(action, "dram__bytes.sum.peak_sustained", 0) *
                      value_or(action, "dram__cycles_elapsed.avg.per_second", 0);
  if (peak > 0) return peak;
  const auto load = measured_load(action, Unit::Dram);
  return load && achieved > 0.0 ? ratio(achieved, load->share) : std::nullopt;
}

}  // namespace

const PipeWork* Work::find(Pipe pipe) const {
  const auto found = std::ranges::find(pipes, pipe, &PipeWork::pipe);
  return found == pipes.end() ? nullptr : &*found;
}

const PipeWork* Work::leading_pipe() const {
  const auto found = std::ranges::max_element(
      pipes, {}, [&](const PipeWork& pipe) { return std::pair(busy_share(pipe), pipe.ops); });
  return found == pipes.end() || !found->ops ? nullptr : &*found;
}

std::optional<double> Work::per_second(std::optional<double> amount) const { return ratio(amount, seconds); }

std::optional<double> Work::busy_share(const PipeWork& pipe) const {
  return ratio(per_second(2 * pipe.slots), pipe.peak_ops_per_second);
}

std::optional<double> Work::dram_share() const {
  return ratio(per_second(dram_bytes), peak_dram_bytes_per_second);
}

std::optional<double> Work::intensity(const PipeWork& pipe) const { return ratio(pipe.ops, dram_bytes); }

std::optional<double> Work::ridge(const PipeWork& pipe) const {
  return ratio(pipe.peak_ops_per_second, peak_dram_bytes_per_second);
}

std::optional<double> Work::roof(const PipeWork& pipe) const {
  if (dram_bytes == 0.0) return pipe.peak_ops_per_second;
  const auto each_byte = intensity(pipe);
  if (!each_byte || !pipe.peak_ops_per_second || !peak_dram_bytes_per_second) return std::nullopt;
  return std::min(*pipe.peak_ops_per_second, *each_byte * *peak_dram_bytes_per_second);
}

Work work_done(const IAction& action) {
  const auto traffic = dram_traffic(action);
  Work work{
      .seconds = duration_seconds(action),
      .instructions =
          scaled(measure(action, {"smsp__inst_executed.sum", "sm__inst_executed.sum", "inst_executed"})),
      .requested_bytes = scaled(measure(action, "memory_l2_theoretical_sectors_global_ideal"), kSectorBytes),
      .dram_bytes = scaled(traffic),
      .dram_metric = traffic ? traffic->name : "",
  };
  work.peak_dram_bytes_per_second = dram_peak(action, work.per_second(work.dram_bytes));

  const OpcodeMix mix = opcode_mix(action, OpcodeDetail::Modifiers);
  for (const Pipe pipe : {Pipe::Fp16, Pipe::Fp32, Pipe::Fp64}) {
    if (auto done = scalar_work(action, pipe, mix)) work.pipes.push_back(std::move(*done));
  }
  if (auto done = tensor_work(action, mix)) work.pipes.push_back(std::move(*done));
  work.counts_operations =
      !mix.counts.empty() || has_operation_counters(action) ||
      std::ranges::any_of(work.pipes, [](const PipeWork& it) { return it.ops.has_value(); });
  return work;
}

double avoidable_dram_share(const IAction& action, double needed_bytes) {
  const double moved = scaled(dram_traffic(action)).value_or(0);
  return moved > needed_bytes && moved > 0 ? 1 - needed_bytes / moved : 0;
}

}  // namespace profdb::gpu
