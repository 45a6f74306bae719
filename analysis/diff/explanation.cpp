#include "analysis/diff/explanation.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include "analysis/diff/parts.h"
#include "analysis/findings/finding_text.h"
#include "analysis/findings/findings.h"
#include "analysis/launch/code.h"
#include "base/units.h"
#include "db/objects/action_code_function.h"
#include "db/query/hot_lines.h"

namespace profdb::analysis {
namespace {

/// Those that only one launch has, although their rule saw both.
void add_findings(db::ObjectStore& store, const ProfilePair& pair, Explanation& explanation) {
  constexpr std::size_t kMostFindings = 3;
  Findings listed = list_findings(store,
                                  {.action = pair.after.action->id(),
                                   .baseline_action = pair.before.action->id(),
                                   .types = {"optimization", "warning"}},
                                  {}, Changes::LeaveOut);
  // A launch that failed has fixed nothing.
  const bool can_have_fixed = pair.trend != Trend::Slower && pair.after.duration_ns > 0;
  for (Finding& it : listed.findings) {
    const bool is_new = it.status == FindingStatus::New && !it.baseline_unchecked;
    if (!is_new && (it.status != FindingStatus::Fixed || !can_have_fixed)) continue;
    std::vector<NewFinding>& list = is_new ? explanation.findings : explanation.fixed_findings;
    if (list.size() < kMostFindings)
      list.push_back({std::move(it.rule), std::move(it.title), readable_message(it.message), it.speedup});
  }
}

std::vector<CodeLine> sampled_lines(db::Connection& db, const Profile& profile) {
  std::vector<CodeLine> lines = db::hot_lines(db, profile.action->id());
  std::erase_if(lines, [](const CodeLine& line) { return !line.samples; });
  return lines;
}

/// The profiler samples a longer launch less often, so counts are compared as the time that they stand for.
std::vector<HotterLine> moved_lines(db::Connection& db, const ProfilePair& pair) {
  constexpr std::size_t kMostLines = 3;
  constexpr double kLeastDeviations = 3;
  const std::vector<CodeLine> before = sampled_lines(db, pair.before);
  if (before.empty()) return {};
  const std::vector<CodeLine> after = sampled_lines(db, pair.after);
  if (after.empty()) return {};

  // Builds happen in other folders, and an edit moves the lines below it.
  const auto has_text = [](const CodeLine& line) { return line.source.has_value(); };
  const bool by_text = std::ranges::any_of(before, has_text) && std::ranges::any_of(after, has_text);
  struct Gain {
    HotterLine line;
    double ns = 0;
    double variance = 0;  // of `ns`, from the chance in sampling

    void add(double samples, double time) {
      ns += time;
      if (samples > 0) variance += time * time / samples;
    }
  };
  std::map<std::string, Gain> gains;
  const auto gain_of = [&](const CodeLine& line) -> Gain& {
    const std::string key =
        by_text && line.source ? *line.source : fmt::format("{}:{}", file_name(line.file), line.line);
    return gains.try_emplace(key, Gain{{line.file, line.line, line.source.value_or("")}}).first->second;
  };
  for (const CodeLine& line : after) {
    Gain& gain = gain_of(line);
    const auto samples = static_cast<double>(line.samples.value_or(0));
    gain.line.candidate_samples += samples;
    gain.add(samples, line.percent / 100 * pair.after.duration_ns);
  }
  for (const CodeLine& line : before) {
    Gain& gain = gain_of(line);
    const auto samples = static_cast<double>(line.samples.value_or(0));
    gain.line.baseline_samples += samples;
    gain.add(samples, -line.percent / 100 * pair.before.duration_ns);
  }

  const double least = std::max(0.05 * std::abs(pair.after.duration_ns - pair.before.duration_ns),
                                (pair.trend == Trend::Same ? 0.05 : 0.01) * pair.after.duration_ns);
  std::multimap<double, Gain, std::greater<>> largest_first;
  for (auto& [key, gain] : gains) {
    const double size = std::abs(gain.ns);
    if (size > std::max(least, kLeastDeviations * std::sqrt(gain.variance)) && !pair.opposes(gain.ns))
      largest_first.emplace(size, std::move(gain));
  }
  std::vector<HotterLine> lines;
  for (auto& [size, gain] : largest_first) {
    if (lines.size() == kMostLines) break;
    HotterLine& line = lines.emplace_back(std::move(gain.line));
    line.text =
        fmt::format("{}:{}{}: {} → {} samples ({}{})", file_name(line.file), line.line,
                    line.candidate_samples == 0 ? " of the baseline" : "", readable(line.baseline_samples),
                    readable(line.candidate_samples), gain.ns > 0 ? '+' : '-', readable(size, "ns"));
  }
  return lines;
}

std::string busiest_units(const ProfilePair& pair) {
  const gpu::Load* before = pair.before.utilization.busiest();
  const gpu::Load* after = pair.after.utilization.busiest();
  if (before == nullptr || after == nullptr || !pair.before.utilization.is_complete() ||
      !pair.after.utilization.is_complete())
    return {};
  // An idle unit explains nothing, and nor does one that stayed as it was, unless it is the limit.
  constexpr double kSameShare = 0.03;
  const double most = std::max(before->share, after->share);
  const bool is_same = std::abs(after->share - before->share) < kSameShare;
  if (most < (is_same ? gpu::kBoundShare : gpu::kNegligibleShare)) return {};
  return fmt::format("{} at {} → {}{} of its peak", before->label(), gpu::percent(before->share),
                     before->unit == after->unit ? "" : fmt::format("{} at ", after->label()),
                     gpu::percent(after->share));
}

}  // namespace

Explanation explain(db::ObjectStore& store, const ProfilePair& pair) {
  Explanation explanation{.trend = pair.trend};
  if (pair.before.debug_build != pair.after.debug_build) {
    explanation.caveats.push_back(fmt::format(
        "only the {} is a debug build (nvcc -G), so the difference says nothing about a change to the code; "
        "build both without -G",
        pair.before.debug_build ? "baseline" : "candidate"));
    return explanation;
  }
  if (pair.before.debug_build) {
    explanation.caveats.emplace_back(
        "both are debug builds (nvcc -G), so what holds here may not hold once they are optimized");
  }
  add_work(pair, explanation);
  explanation.metrics = moved_metrics(pair);
  explanation.busiest_unit = busiest_units(pair);
  explanation.lines = moved_lines(store.db(), pair);

  add_findings(store, pair, explanation);
  return explanation;
}

Explanation explain(db::Connection& db, ActionId baseline, ActionId candidate) {
  const auto store = db::borrow_store(db);
  return explain(*store, ProfilePair(*store, baseline, candidate));
}

}  // namespace profdb::analysis
