// Whether two launches did the same job. One that moves a quarter of the data is not four times better.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/diff/parts.h"
#include "base/units.h"

namespace profdb::analysis {
namespace {

/// Amounts differ if the larger is this many times the smaller.
constexpr double kDifferentFactor = 1.1;
/// A unit that is less busy than this on both sides does not show what the kernel is for.
constexpr double kLeastWorkShare = 0.02;
/// Caches hold this much, so the traffic of a tiny kernel depends on what ran before it.
constexpr double kLeastBytes = 1e5;

std::optional<WorkDone> amount(WorkKind kind, std::string label, std::string unit,
                               std::optional<double> before, std::optional<double> after) {
  if (!(before > 0.0 && after > 0.0)) return std::nullopt;
  const bool differs = std::max(*before, *after) > kDifferentFactor * std::min(*before, *after);
  std::string text = describe_change(label, *before, *after, unit);
  return WorkDone{kind, std::move(label), std::move(unit), *before, *after, differs, std::move(text)};
}

std::optional<double> total_operations(const Profile& profile) {
  double total = 0;
  for (const gpu::PipeWork& pipe : profile.work.pipes) {
    if (!pipe.ops) return std::nullopt;
    total += *pipe.ops;
  }
  return total;
}

std::optional<gpu::Unit> busiest_pipe(const Profile& profile) {
  for (const gpu::Load& load : profile.utilization.loads()) {
    using enum gpu::Unit;
    if (load.unit == Fp16 || load.unit == Fp32 || load.unit == Fp64 || load.unit == Tensor) return load.unit;
  }
  return std::nullopt;
}

/// The part of a pipe's busy time that was surely arithmetic. The FP32 pipe also computes addresses, but only
/// in one of its halves. Where that half was not measured, addresses may have been nearly all of it.
double least_arithmetic_ns(const Profile& profile, gpu::Unit pipe) {
  constexpr double kLeastPart = 0.125;
  const double busy = profile.busy_ns(pipe).value_or(0);
  if (pipe != gpu::Unit::Fp32) return busy;
  const auto half = profile.busy_ns(gpu::Unit::FmaHeavy);
  return half ? std::max(0.0, busy - *half / 2) : kLeastPart * busy;
}

std::optional<WorkDone> estimated_arithmetic(const ProfilePair& pair) {
  const auto pipe = busiest_pipe(pair.before);
  if (!pipe || pipe != busiest_pipe(pair.after)) return std::nullopt;
  const double before = least_arithmetic_ns(pair.before, *pipe);
  const double after = least_arithmetic_ns(pair.after, *pipe);
  if (before < kLeastWorkShare * pair.before.duration_ns && after < kLeastWorkShare * pair.after.duration_ns)
    return std::nullopt;
  auto done =
      amount(WorkKind::Arithmetic, fmt::format("arithmetic, as busy time of {}", gpu::label_of(*pipe)), "ns",
             pair.before.busy_ns(*pipe), pair.after.busy_ns(*pipe));
  const bool is_unclear = done && done->differs && before <= kDifferentFactor * done->candidate &&
                          after <= kDifferentFactor * done->baseline;
  return is_unclear ? std::nullopt : done;
}

std::optional<WorkDone> arithmetic(const ProfilePair& pair) {
  const auto counted = amount(WorkKind::Arithmetic, "arithmetic operations", "",
                              total_operations(pair.before), total_operations(pair.after));
  return counted ? counted : estimated_arithmetic(pair);
}

std::optional<WorkDone> bytes(std::string label, std::optional<double> before, std::optional<double> after) {
  if (std::max(before, after) < kLeastBytes) return std::nullopt;
  return amount(WorkKind::Data, std::move(label), "byte", before, after);
}

/// The default sections have no count of bytes. While it is busy, the bus moves its width twice in a cycle.
std::optional<double> estimated_dram_bytes(const Profile& profile) {
  if (profile.work.dram_bytes) return profile.work.dram_bytes;
  const auto busy = profile.busy_ns(gpu::Unit::Dram);
  const double bits_per_second =
      2 * gpu::value_or(*profile.action, "device__attribute_global_memory_bus_width", 0) *
      gpu::value_or(*profile.action, "dram__cycles_elapsed.avg.per_second", 0);
  return busy && bits_per_second > 0 ? std::optional(*busy / 1e9 * bits_per_second / 8) : std::nullopt;
}

std::optional<WorkDone> dram_traffic(const ProfilePair& pair) {
  constexpr gpu::Unit kDram = gpu::Unit::Dram;
  if (pair.before.work.dram_bytes && pair.after.work.dram_bytes)
    return bytes("bytes moved to and from device memory", pair.before.work.dram_bytes,
                 pair.after.work.dram_bytes);
  if (std::max(pair.before.utilization.share(kDram), pair.after.utilization.share(kDram)) < kLeastWorkShare)
    return std::nullopt;
  const auto before = estimated_dram_bytes(pair.before);
  const auto after = estimated_dram_bytes(pair.after);
  if (before && after) return bytes("bytes moved to and from device memory, estimated", before, after);
  return amount(WorkKind::Data, "bytes moved, as busy time of device memory", "ns",
                pair.before.busy_ns(kDram), pair.after.busy_ns(kDram));
}

/// How much of the change in time an amount could account for: 1 where the two are in proportion.
double part_of_change(const ProfilePair& pair, const WorkDone& done) {
  if (!done.differs || pair.trend == Trend::Same) return 0;
  return std::log(done.candidate / done.baseline) /
         std::log(pair.after.duration_ns / pair.before.duration_ns);
}

/// "25% of the", "4 times the"
std::string proportion(double ratio) {
  return ratio < 1 ? fmt::format("{}% of the", readable(std::round(1000 * ratio) / 10))
                   : fmt::format("{} times the", readable(ratio));
}

/// A profile cannot tell a smaller problem from a thriftier way to solve the same one. The user can.
std::string caveat_about(const ProfilePair& pair, const WorkDone& done) {
  constexpr double kSameRate = 0.05;
  const double work = done.candidate / done.baseline;
  const double rate = pair.after.duration_ns / pair.before.duration_ns / work;
  const bool is_data = done.kind == WorkKind::Data;
  return fmt::format(
      "the two did different amounts of work: the candidate has {} {}, and takes {} time for each {}; "
      "check that both solve the same problem",
      proportion(work), is_data ? "data" : "arithmetic",
      std::abs(rate - 1) < kSameRate ? "about the same" : proportion(rate), is_data ? "byte" : "operation");
}

}  // namespace

void add_work(const ProfilePair& pair, Explanation& explanation) {
  constexpr double kLeastPartOfChange = 0.5;
  const auto operations = arithmetic(pair);
  const auto requested = bytes("bytes that the threads asked for", pair.before.work.requested_bytes,
                               pair.after.work.requested_bytes);
  auto data = dram_traffic(pair);
  if (!data) data = requested;

  if (operations) explanation.work.push_back(*operations);
  if (data) explanation.work.push_back(*data);

  // More traffic for the same requests, or for the same arithmetic, is a slower way to do the same job.
  const bool is_same_job = requested ? !requested->differs : operations && !operations->differs;
  const WorkDone* closest = nullptr;
  const auto distance = [&](const WorkDone& done) { return std::abs(std::log(part_of_change(pair, done))); };
  for (const WorkDone& done : explanation.work) {
    if (part_of_change(pair, done) < kLeastPartOfChange || (done.kind == WorkKind::Data && is_same_job))
      continue;
    if (closest == nullptr || distance(done) < distance(*closest)) closest = &done;
  }
  if (closest != nullptr) explanation.caveats.push_back(caveat_about(pair, *closest));
}

}  // namespace profdb::analysis
