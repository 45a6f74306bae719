// Whether two launches did the same job. One that moves a quarter of the data is not four times better.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/diff/parts.h"
#include "base/units.h"
#include "gpu/measure.h"
#include "gpu/opcodes.h"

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

/// "25% of the", "4 times the"
std::string proportion(double ratio) {
  return ratio < 1 ? fmt::format("{}% of the", readable(std::round(1000 * ratio) / 10))
                   : fmt::format("{} times the", readable(ratio));
}

/// Without the code, its name and resources must do. An edit seldom leaves all those as they were, but it
/// can.
bool may_be_same_code(const ProfilePair& pair) {
  if (pair.before.code_hash && pair.after.code_hash) return pair.before.code_hash == pair.after.code_hash;
  const auto is_same = [&](std::string_view name) {
    return gpu::value_or(*pair.before.action, name, 0) == gpu::value_or(*pair.after.action, name, 0);
  };
  return pair.before.signature == pair.after.signature && is_same("launch__registers_per_thread") &&
         is_same("launch__shared_mem_per_block_static");
}

/// Code does its work in one way, so another amount of work is another problem. Not so with other blocks,
/// which fill their warps and use the caches differently.
std::optional<WorkDone> work_of_other_problem(const ProfilePair& pair, std::vector<WorkDone> amounts) {
  constexpr double kSameRate = 1.15;
  if (!may_be_same_code(pair) || pair.before.block != pair.after.block) return std::nullopt;
  if (pair.before.code_hash && pair.after.code_hash) {
    // A grid-stride loop does the same arithmetic with fewer instructions in a smaller grid.
    const auto blocks = [](const Profile& it) { return gpu::value_or(*it.action, "launch__grid_size", 0); };
    const auto instructions = amount(WorkKind::Arithmetic, "instructions", "", pair.before.work.instructions,
                                     pair.after.work.instructions);
    if (instructions && blocks(pair.before) == blocks(pair.after)) amounts.push_back(*instructions);
    const auto found = std::ranges::find_if(amounts, &WorkDone::differs);
    // More traffic for the same arithmetic may be a colder cache.
    const bool is_sure =
        found != amounts.end() && (found == amounts.begin() || found->kind == WorkKind::Arithmetic);
    return is_sure ? std::optional(*found) : std::nullopt;
  }
  // Otherwise it takes more: the arithmetic, the data and the time have all changed by one factor.
  const double time = pair.after.duration_ns / pair.before.duration_ns;
  const auto follows_time = [&](const WorkDone& it) {
    return it.differs && std::abs(std::log(it.candidate / it.baseline / time)) < std::log(kSameRate);
  };
  return amounts.size() >= 2 && std::ranges::all_of(amounts, follows_time) ? std::optional(amounts.front())
                                                                           : std::nullopt;
}

/// The share of its duration for which a launch surely did arithmetic, and that for which it may have.
std::pair<double, double> arithmetic_share(const Profile& profile) {
  using enum gpu::Unit;
  const gpu::Utilization& use = profile.utilization;
  if (total_operations(profile) == 0.0 && profile.work.counts_operations &&
      !gpu::opcode_mix(*profile.action).counts.empty())
    return {0, 0};
  const auto pipe = busiest_pipe(profile);
  if (!pipe || use.find(Fp32) == nullptr || profile.duration_ns <= 0) return {0, 1};
  const double fp32 = use.share(Fp32) - use.share(FmaHeavy) / 2;
  return {least_arithmetic_ns(profile, *pipe) / profile.duration_ns,
          std::max({fp32, use.share(Fp16), use.share(Fp64), use.share(Tensor)})};
}

/// "candidate" or "baseline", if that side computes nothing and the other does; else empty.
std::string_view side_without_arithmetic(const ProfilePair& pair) {
  constexpr double kNextToNone = 0.002;
  const auto before = arithmetic_share(pair.before);
  const auto after = arithmetic_share(pair.after);
  const auto lost = [](const Profile& idle, double most, const Profile& busy, double least) {
    return least >= kLeastWorkShare && most * idle.duration_ns < kNextToNone * least * busy.duration_ns &&
           idle.duration_ns < busy.duration_ns;
  };
  if (lost(pair.after, after.second, pair.before, before.first)) return "candidate";
  return lost(pair.before, before.second, pair.after, after.first) ? "baseline" : "";
}

}  // namespace

void add_work(const ProfilePair& pair, Explanation& explanation) {
  const auto operations = arithmetic(pair);
  const auto requested = bytes("bytes that the threads asked for", pair.before.work.requested_bytes,
                               pair.after.work.requested_bytes);
  auto data = dram_traffic(pair);
  if (!data) data = requested;

  if (operations) explanation.work.push_back(*operations);
  if (data) explanation.work.push_back(*data);

  if (pair.before.duration_ns <= 0 || pair.after.duration_ns <= 0) return;

  // Less traffic or fewer operations from other code is what an optimisation is.
  std::vector<WorkDone> amounts;
  if (operations) amounts.push_back(*operations);
  if (requested || data) amounts.push_back(requested ? *requested : *data);
  if (const std::string_view side = side_without_arithmetic(pair); !side.empty()) {
    explanation.caveats.push_back(
        fmt::format("the {} does no floating-point arithmetic at all, and the other does; check that it "
                    "still computes its result",
                    side));
  } else if (const auto done = work_of_other_problem(pair, std::move(amounts))) {
    explanation.caveats.push_back(
        fmt::format("the same kernel did different amounts of work: the candidate has {} {}; check that both "
                    "solve the same problem",
                    proportion(done->candidate / done->baseline),
                    done->kind == WorkKind::Data    ? "data"
                    : done->label == "instructions" ? "instructions"
                                                    : "arithmetic"));
  }
}

}  // namespace profdb::analysis
