#include "analysis/diff/profile.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/statistics.h"
#include "base/units.h"

namespace profdb::analysis {
namespace {

/// Unchanged kernels repeat within this.
constexpr double kSameDuration = 0.01;
constexpr double kNegligibleLoad = 0.001;
/// From here on, a percentage is hard to read.
constexpr double kLargeRatio = 10;

}  // namespace

Profile::Profile(db::ObjectStore& store, ActionId id)
    : action(store.action(id)),
      stalls(gpu::stalls(*action)),
      utilization(*action),
      work(gpu::work_done(*action)) {
  db::Rows row = store.db().query(
      "SELECT duration_ns, debug_build, code_hash, demangled_name, printf('%d %d %d', block_x, block_y, "
      "block_z) "
      "FROM actions WHERE action_id = ?",
      id);
  row.next();
  duration_ns = row.real(0);
  debug_build = row.integer(1) != 0;
  code_hash = row.get<std::optional<std::int64_t>>(2);
  signature = row.text(3);
  block = row.text(4);
}

std::optional<double> Profile::busy_ns(gpu::Unit unit) const {
  const gpu::Load* load = utilization.find(unit);
  return load != nullptr && duration_ns > 0 ? std::optional(load->share * duration_ns) : std::nullopt;
}

std::optional<double> Profile::operations(gpu::Pipe pipe) const {
  if (const gpu::PipeWork* counted = work.find(pipe)) return counted->ops;
  const gpu::Load* load = utilization.find(gpu::unit_of(pipe));
  const bool is_idle = load != nullptr && load->share < kNegligibleLoad;
  return is_idle || !gpu::opcode_mix(*action).counts.empty() ? std::optional(0.0) : std::nullopt;
}

ProfilePair::ProfilePair(db::ObjectStore& store, ActionId baseline, ActionId candidate)
    : before(store, baseline), after(store, candidate) {
  if (before.duration_ns <= 0 || after.duration_ns <= 0) return;
  const double change = relative_change(before.duration_ns, after.duration_ns);
  if (std::abs(change) > kSameDuration) trend = change > 0 ? Trend::Slower : Trend::Faster;
}

bool ProfilePair::opposes(double added_time) const {
  return trend != Trend::Same && (added_time > 0) != (trend == Trend::Slower);
}

double ProfilePair::share_of_time(double ns) const {
  const double longer = std::max(before.duration_ns, after.duration_ns);
  return longer > 0 ? ns / longer : 0;
}

std::string describe_change(std::string_view label, double baseline, double candidate,
                            std::string_view unit) {
  // The label says what is counted.
  const std::string_view shown = unit.starts_with("byte/s")    ? "byte/s"
                                 : unit.starts_with("byte")    ? "byte"
                                 : unit == "%" || unit == "ns" ? unit
                                                               : "";
  std::string text = fmt::format("{}: {} → {}", label, readable(baseline, shown), readable(candidate, shown));
  if (shown == "%" || baseline == 0 || candidate == 0) return text;
  const double ratio = candidate / baseline;
  text += ratio >= kLargeRatio ? fmt::format(" ({} times as much)", readable(std::round(ratio)))
                               : fmt::format(" ({})", signed_percent(relative_change(baseline, candidate)));
  return text;
}

}  // namespace profdb::analysis
