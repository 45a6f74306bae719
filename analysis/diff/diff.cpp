#include "profdb/diff.h"

#include <cmath>
#include <utility>

#include "analysis/diff/explanation.h"
#include "analysis/diff/parts.h"
#include "analysis/diff/same_job.h"
#include "analysis/launch/code_changes.h"
#include "analysis/launch/launch.h"
#include "base/fail.h"
#include "base/ranges.h"
#include "base/statistics.h"
#include "base/text.h"
#include "base/units.h"
#include "gpu/code_metrics.h"
#include "gpu/launch_shape.h"

namespace profdb {
namespace analysis {
namespace {

ActionId find_side(db::Connection& db, std::string_view text, Diff& diff,
                   std::optional<ActionId> other = std::nullopt) {
  if (trim(text).empty())
    fail(ErrorKind::InvalidArgument, "a launch is an action_id, KERNEL or RUN:KERNEL, and one is empty");
  const FoundLaunch found = find_launch(db, text, std::nullopt, other);
  if (found.is_whole_run && found.names > 1) {
    const LaunchInfo longest = describe_launch(db, found.action);
    fail(ErrorKind::InvalidArgument,
         "the run '{0}' has {1} kernels; name one, as in '{0}:{2}', or set whole runs against each other "
         "with `compare`",
         longest.run.name, found.names, longest.label);
  }
  if (found.launches > 1) diff.notes.push_back(found.choice(text) + ".");
  return found.action;
}

/// `compare` refuses such sides, or judges them by cycles. Here the user may well mean them.
void add_circumstances(const ProfilePair& pair, Diff& diff) {
  constexpr double kSameClock = 0.05;
  constexpr double kLeastPartOfChange = 0.2;
  std::vector<std::string>& caveats = diff.explanation.caveats;
  if (!diff.baseline.device.empty() && !diff.candidate.device.empty() &&
      diff.baseline.device != diff.candidate.device) {
    caveats.insert(caveats.begin(), fmt::format("the two ran on different GPUs: {} → {}",
                                                diff.baseline.device, diff.candidate.device));
    return;
  }
  const auto before = gpu::clock_rate(*pair.before.action);
  const auto after = gpu::clock_rate(*pair.after.action);
  // The rate is cycles over duration, and those two are measured a little differently in a brief launch.
  if (!(before > 0.0 && after > 0.0) || gpu::is_brief(*pair.before.action) ||
      gpu::is_brief(*pair.after.action))
    return;
  const double clock = std::abs(std::log(*after / *before));
  if (clock <= kSameClock) return;
  const std::string rates = fmt::format("{} → {}", readable(*before, "hz"), readable(*after, "hz"));
  if (clock > kLeastPartOfChange * std::abs(std::log1p(diff.change.value_or(0)))) {
    caveats.push_back("the GPU's clock changed: " + rates);
  } else {
    diff.notes.push_back(
        fmt::format("The GPU's clock changed too, by far less than the time did: {}.", rates));
  }
}

std::string summary_of(const Diff& diff, const JobMatch& jobs) {
  if (!diff.change) {
    return fmt::format("{} no measured duration", diff.baseline.duration_ns > 0.0    ? "the candidate has"
                                                  : diff.candidate.duration_ns > 0.0 ? "the baseline has"
                                                                                     : "the two have");
  }
  const double change = *diff.change;
  const Trend trend = diff.explanation.trend;
  if (trend == Trend::Same)
    return fmt::format("the two take about the same time ({})", signed_percent(change));
  std::string summary = fmt::format("the candidate takes {} {} time", readable_percent(std::abs(change)),
                                    change > 0 ? "more" : "less");
  if (jobs.is_shared_out) {
    return fmt::format("{}, but the same work takes {} in place of {}: in all, {}", summary,
                       count_of(jobs.after.count, "launch", "launches"), jobs.before.count,
                       signed_percent(relative_change(jobs.before.total_ns, jobs.after.total_ns)));
  }
  if (!diff.explanation.caveats.empty()) return summary + ", but see below";
  return summary + (change > 0 ? fmt::format(": {} times as long", readable(1 + change))
                               : fmt::format(": it is {} times as fast", readable(1 / (1 + change))));
}

void explain_code(db::Connection& db, Diff& diff) {
  const CodeChanges found = code_changes(db, diff.baseline.action, diff.candidate.action);
  diff.summary = !found.changes.empty() ? "the compiled code differs"
                 : found.sass_differs   ? "the SASS is the same, apart from register numbers and addresses"
                                        : "the two need the same registers and memory";
  diff.explanation.metrics = each_of(found.changes, [](const CodeChange& it) {
    return MovedMetric{it.metric,   "",           std::string(gpu::code::unit_of(it.metric)),
                       it.baseline, it.candidate, it.text};
  });
}

void add_notes(const ProfilePair& pair, Diff& diff) {
  constexpr double kNoiseOfBriefLaunches = 0.15;
  if (pair.trend != Trend::Same && std::abs(diff.change.value_or(0)) < kNoiseOfBriefLaunches &&
      gpu::is_brief(*pair.before.action)) {
    diff.notes.emplace_back(
        "Launches this brief can differ as much without any change; `compare` judges against the noise.");
  } else if (pair.trend != Trend::Same && diff.explanation.caveats.empty() && !has_cause(pair)) {
    diff.notes.emplace_back(
        "No counter that both reports have moved enough to account for the difference in time.");
  }
  if (diff.options.source || diff.options.sass || !diff.options.metrics.empty()) return;
  for (const auto& [side, profile] :
       {std::pair("baseline", &pair.before), std::pair("candidate", &pair.after)}) {
    const gpu::PipeWork* tensor = profile->work.find(gpu::Pipe::Tensor);
    if (tensor != nullptr && !tensor->ops)
      diff.notes.push_back(fmt::format("The {}'s tensor operations are unknown: {}.", side, tensor->note));
  }
  const auto note_missing = [&](bool has, std::string_view side, std::string_view what,
                                std::string_view section) {
    if (has) return;
    add_note(diff, fmt::format("The {} has no {}. Profile with `ncu --section {}` or `--set full`.", side,
                               what, section));
  };
  note_missing(!pair.before.stalls.ranked.empty(), "baseline", "stall reasons", "WarpStateStats");
  note_missing(!pair.after.stalls.ranked.empty(), "candidate", "stall reasons", "WarpStateStats");
  const OpcodeDiff first = diff.opcodes.empty() ? OpcodeDiff() : diff.opcodes.front();
  note_missing(first.baseline.has_value(), "baseline", "opcode counts", "InstructionStats");
  note_missing(first.candidate.has_value(), "candidate", "opcode counts", "InstructionStats");
}

}  // namespace
}  // namespace analysis

Diff diff(const Database& database, std::string_view baseline, std::string_view candidate,
          const DiffOptions& options) {
  using namespace analysis;
  db::ObjectStore& store = db::store_of(database);
  db::Connection& db = store.db();
  const db::Transaction snapshot(db, db::Transaction::Kind::Snapshot);
  Diff diff{.options = options};
  const ActionId before = find_side(db, baseline, diff);
  const ActionId after = find_side(db, candidate, diff, before);
  diff.baseline = describe_launch(db, before, after);
  diff.candidate = describe_launch(db, after, before);

  const ProfilePair pair(store, before, after);
  if (pair.before.duration_ns > 0 && pair.after.duration_ns > 0)
    diff.change = relative_change(pair.before.duration_ns, pair.after.duration_ns);
  diff.explanation = explain(store, pair);
  add_circumstances(pair, diff);
  if (before == after)
    diff.explanation.caveats = {
        "both sides are the same launch; RUN:KERNEL names a kernel's launch in another run"};
  diff.summary = summary_of(diff, match_jobs(db, pair));
  if (diff.baseline.is_compiled() && diff.candidate.is_compiled()) explain_code(db, diff);
  add_tables(db, pair, diff);
  if (diff.baseline.is_launch() || diff.candidate.is_launch()) add_notes(pair, diff);
  add_code(db, pair, diff);
  return diff;
}

}  // namespace profdb
