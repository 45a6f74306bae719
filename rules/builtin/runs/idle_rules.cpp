// The rules about a GPU that waits for the host.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <map>
#include <string_view>

#include "base/text.h"
#include "base/units.h"
#include "rules/builtin/runs/run_facts.h"

namespace profdb::rules::builtin {
namespace {

/// The idle time of some causes, as the mean of the run's GPUs.
struct Idle {
  double ns = 0;
  double gaps = 0;
  std::map<std::string, double> by_call;
  std::map<std::string, double> by_range;

  /// The entry that has at least a third of the time; else empty.
  std::string leading(const std::map<std::string, double>& parts) const {
    const auto most = std::ranges::max_element(parts, {}, [](const auto& part) { return part.second; });
    return most != parts.end() && most->second * 3 >= ns ? most->first : "";
  }

  /// A sentence on the leading range, after a space; or nothing.
  std::string where() const {
    const std::string range = leading(by_range);
    if (range.empty()) return "";
    return fmt::format(" {} of that is in gaps which the host spends mostly in the range '{}'.",
                       readable(by_range.at(range), "ns"), range);
  }
};

/// Gaps that the trace cannot explain are told apart by their length. Back to back, a GPU needs a few
/// microseconds from one kernel to the next.
std::string_view cause_by_length(std::string_view cause, double mean_gap_ns) {
  if (cause == "queued") return mean_gap_ns < 20'000 ? "launch_rate" : cause;
  if (cause == "unknown") return mean_gap_ns < 100'000 ? "launch_rate" : cause;
  return cause;
}

Idle idle_from(const RunFacts& run, std::initializer_list<std::string_view> causes) {
  Idle idle;
  const auto gpus = static_cast<double>(run.devices.size());
  for (const DeviceTime& device : run.devices) {
    db::Rows row = run.db.query(R"(
        SELECT idle_ns, gaps, api_call, range_name, cause FROM timeline_idle WHERE report_id = ? AND device = ?)",
                                device.report, device.device);
    while (row.next()) {
      if (std::ranges::count(causes,
                             cause_by_length(row.text(4), row.real(0) / std::max(1.0, row.real(1)))) == 0)
        continue;
      const double ns = row.real(0) / gpus;
      idle.ns += ns;
      idle.gaps += row.real(1) / gpus;
      if (!row.is_null(2)) idle.by_call[row.get<std::string>(2)] += ns;
      if (!row.is_null(3)) idle.by_range[row.get<std::string>(3)] += ns;
    }
  }
  return idle;
}

}  // namespace

std::optional<RunFinding> launch_bound(const RunFacts& run) {
  constexpr double kLeastGaps = 20;
  const Idle idle = idle_from(run, {"launch_rate"});
  if (!run.matters(idle.ns) || idle.gaps < kLeastGaps) return std::nullopt;
  return RunFinding{.title = "Bound by launches",
                    .message = fmt::format(
                        "{} is idle for {} in {} short gaps, of {} on average: its pieces of work are short "
                        "beside the cost of launching them.{} Fuse small kernels, give each more work, or "
                        "launch them as one graph. Tracing slows launches down, so the gain can be smaller.",
                        run.the_gpu(), run.amount(idle.ns), readable(std::round(idle.gaps)),
                        readable(idle.ns / idle.gaps, "ns"), idle.where()),
                    .at_stake_ns = idle.ns};
}

std::optional<RunFinding> idle_after_sync(const RunFacts& run) {
  const Idle idle = idle_from(run, {"synchronisation"});
  if (!run.matters(idle.ns)) return std::nullopt;
  const std::string call = idle.leading(idle.by_call);
  const bool is_async_copy = call.find("Async") != std::string::npos;
  return RunFinding{
      .title = "Idle behind a synchronisation",
      .message = fmt::format(
          "{} is idle for {} after synchronisations{}: the host waits until it has finished, and only then "
          "prepares its next work.{} Launch the next work before waiting, do the host's work on another "
          "thread, or "
          "wait less often.{}",
          run.the_gpu(), run.amount(idle.ns), call.empty() ? "" : " such as " + call, idle.where(),
          is_async_copy ? " The asynchronous copy waits because its host memory is pageable. Pinning that "
                          "memory helps only "
                          "if the host does not need the data at once."
                        : ""),
      .at_stake_ns = idle.ns};
}

std::optional<RunFinding> late_host(const RunFacts& run) {
  const Idle idle = idle_from(run, {"late_host", "cuda_call"});
  if (!run.matters(idle.ns)) return std::nullopt;
  const std::string call = idle.leading(idle.by_call);
  const std::string in_call =
      call.empty()
          ? ""
          : fmt::format(" {} itself takes {} of that{}.", call, readable(idle.by_call.at(call), "ns"),
                        call.find("Launch") != std::string::npos
                            ? ", as it can when a kernel's code is first loaded"
                            : "");
  return RunFinding{
      .title = "Waiting for the host",
      .message = fmt::format(
          "{} is idle for {} in {}, while the host does other work.{}{} Do that work earlier or on another "
          "thread. If it is start-up, trace only the steps after it.",
          run.the_gpu(), run.amount(idle.ns),
          count_of(static_cast<std::size_t>(std::ceil(idle.gaps)), "long gap"), idle.where(), in_call),
      .at_stake_ns = idle.ns};
}

std::optional<RunFinding> other_idle(const RunFacts& run) {
  const Idle idle = idle_from(run, {"queued", "unknown"});
  if (!run.matters(idle.ns)) return std::nullopt;
  const bool was_launched = idle_from(run, {"queued"}).ns * 2 >= idle.ns;
  // A clock that drifts is corrected for its worst moment, and makes all other work seem to start late.
  if (was_launched && run.db
                          .query("SELECT 1 FROM reports JOIN diagnostics USING (report_id) WHERE run_id = ? "
                                 "AND code = 'clock_skew'",
                                 run.run)
                          .next())
    return std::nullopt;
  return RunFinding{
      .title = was_launched ? "Launched work is held up" : "Idle for an unknown reason",
      .message = fmt::format(
          "{} is idle for {}{}", run.the_gpu(), run.amount(idle.ns),
          was_launched
              ? " although its next work has been launched. That work waits for something that is not in the "
                "trace: an event of another GPU, a host function, or another process on this GPU."
              : ". The trace lacks the CUDA calls that launched its next work, so it does not tell why."),
      .at_stake_ns = idle.ns};
}

}  // namespace profdb::rules::builtin
