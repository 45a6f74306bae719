#include "profdb/tune.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/findings/finding_text.h"
#include "analysis/findings/findings.h"
#include "analysis/launch/launch.h"
#include "analysis/settings/options.h"
#include "analysis/tuning/steps.h"
#include "base/fail.h"
#include "base/ranges.h"
#include "base/statistics.h"
#include "base/text.h"
#include "db/query/hot_lines.h"
#include "db/store/runs.h"
#include "gpu/bottleneck.h"
#include "profdb/diff.h"
#include "rules/builtin/builtin.h"
#include "rules/causes.h"

namespace profdb::analysis {
namespace {

TunedKernel kernel_named(db::Connection& db, RunId run, const std::string& name) {
  const KernelId id = *db.find<KernelId>("SELECT kernel_id FROM actions WHERE action_id = ?",
                                         find_launch(db, name, run).action);
  const std::vector<TunedKernel> kernels = kernels_by_time(db, run);
  const auto found = std::ranges::find(kernels, id, &TunedKernel::id);
  if (found == kernels.end()) fail(ErrorKind::NotFound, "'{}' has no launch with a measured duration", name);
  return *found;
}

std::string id_of(const TunedKernel& kernel) { return std::to_string(raw(kernel.longest)); }

Explanation explain_step(const Database& database, const TunedKernel& before, const TunedKernel& after) {
  return diff(database, id_of(before), id_of(after)).explanation;
}

/// More launches are more repetitions of a benchmark, unless each now does only its part of the work.
bool is_work_shared_out(const Database& database, const TunedKernel& before, const TunedKernel& now) {
  if (before.launches == now.launches) return false;
  const double more_launches =
      std::log(static_cast<double>(now.launches) / static_cast<double>(before.launches));
  for (const WorkDone& work : explain_step(database, before, now).work) {
    if (work.baseline <= 0 || work.candidate <= 0) continue;
    const double more_work = std::log(work.candidate / work.baseline);
    return work.differs && std::abs(more_work + more_launches) < std::abs(more_work);
  }
  return false;
}

EarlierStep step_of(const Database& database, const TunedKernel& before, const TunedKernel& now) {
  const bool is_of_all = is_work_shared_out(database, before, now);
  const auto time = is_of_all ? &TunedKernel::total_ns : &TunedKernel::duration_ns;
  return {describe_launch(db::connection_of(database), before.longest, now.longest), before.*time,
          relative_change(before.*time, now.*time), is_of_all};
}

void add_previous(const Database& database, const TunedKernel& before, const TunedKernel& now,
                  Tuning& tuning) {
  constexpr std::size_t kMostReasons = 3;
  tuning.previous = step_of(database, before, now);
  if (tuning.previous->is_of_all_launches) {
    tuning.why = {fmt::format("launches that share the work: {} → {}", before.launches, now.launches)};
    return;
  }
  const Explanation explanation = explain_step(database, before, now);
  tuning.warnings = explanation.caveats;
  for (const MovedMetric& metric : explanation.metrics) {
    if (!metric.opposes && tuning.why.size() < kMostReasons) tuning.why.push_back(metric.text);
  }
}

/// A step that was fast by mistake, as with a smaller problem, sets no record.
std::optional<EarlierStep> best_of(const Database& database, const std::vector<TunedKernel>& steps,
                                   const TunedKernel& now) {
  const auto is_fair = [&](const TunedKernel& before, const TunedKernel& after) {
    return is_work_shared_out(database, before, after) ||
           explain_step(database, before, after).caveats.empty();
  };
  const auto earlier = each_of(steps, [&](const TunedKernel& it) { return step_of(database, it, now); });
  std::vector<std::size_t> order(steps.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) { return earlier[i].change; });
  for (const std::size_t i : order) {
    const bool is_gain = i + 1 < steps.size() && earlier[i].change > earlier[i + 1].change;
    if (is_fair(steps[i], now) && (!is_gain || is_fair(steps[i + 1], steps[i]))) return earlier[i];
  }
  return std::nullopt;
}

/// Nsight Compute says much that has no estimate, and no bearing on the time.
bool is_worth_trying(const Finding& finding) {
  constexpr double kLeastSaving = 0.03;
  return !finding.is_description && finding.weight_ns >= kLeastSaving * finding.kernel_ns &&
         (finding.at_stake_ns || finding.author != RuleAuthor::NsightCompute);
}

/// Waste on the side of the limit is worth knowing of, even where its fix alone would gain little.
bool is_beside(const gpu::Bottleneck& limit, const Finding& finding) {
  const rules::Cause* cause =
      finding.author == RuleAuthor::Profdb ? rules::cause_named(finding.rule) : nullptr;
  return cause != nullptr && !finding.lines.empty() && cause->relieves_side_of(limit.busiest);
}

NextStep step_from(db::Connection& db, const Finding& finding, ActionId action) {
  NextStep step{finding.rule, finding.title, readable_message(finding.message), finding.speedup};
  if (finding.lines.empty()) return step;
  std::tie(step.file, step.line) = std::tie(finding.lines.front().file, finding.lines.front().line);
  for (const CodeLine& line : db::hot_lines(db, action)) {
    if (line.file == step.file && line.line == step.line) step.source = line.source.value_or("");
  }
  return step;
}

/// The first fault that is worth trying. Without one, the kernel is where its limit leaves it.
void add_advice(db::ObjectStore& store, const Settings& settings, const TunedKernel& kernel, Tuning& tuning) {
  const db::Transaction snapshot(store.db(), db::Transaction::Kind::Snapshot);
  const auto action = store.action(kernel.longest);
  const auto limit =
      tuning.launch.debug_build ? std::nullopt : gpu::find_bottleneck(gpu::Utilization(*action));
  if (limit)
    tuning.limit = {std::string(limit->title), std::string(limit->busiest.label()), limit->busiest.share};

  const Findings found = list_findings(
      store, {.action = kernel.longest, .types = {"optimization", "warning"}}, settings, Changes::LeaveOut);
  if (const auto first = std::ranges::find_if(found.findings, is_worth_trying);
      first != found.findings.end()) {
    tuning.next = step_from(store.db(), *first, kernel.longest);
  } else if (limit) {
    const std::string step = rules::step_past_limit(*action);
    const auto waste =
        std::ranges::find_if(found.findings, [&](const Finding& it) { return is_beside(*limit, it); });
    tuning.next = waste == found.findings.end() ? NextStep{"Bottleneck", "No fault stands out"}
                                                : step_from(store.db(), *waste, kernel.longest);
    tuning.next->advice += (tuning.next->advice.empty() ? "" : " ") + step;
  }
  if (!limit && !tuning.launch.debug_build)
    tuning.warnings.emplace_back(
        "too few counters were collected to tell the limit; profile with `ncu --set full`");
}

void add_commands(const std::string& database, Tuning& tuning) {
  const std::int64_t id = raw(tuning.launch.action);
  tuning.more = {fmt::format("profdb findings {}", id)};
  if (tuning.previous)
    tuning.more.push_back(fmt::format("profdb diff {} {}", raw(tuning.previous->launch.action), id));
  if (tuning.next && !tuning.next->file.empty())
    tuning.more.push_back(fmt::format("profdb show {} --source", id));
  for (std::string& command : tuning.more) command += database.empty() ? "" : " --db " + for_shell(database);
}

}  // namespace
}  // namespace profdb::analysis

profdb::Tuning profdb::tune(const Database& database, const TuneOptions& options) {
  using namespace analysis;
  db::Connection& db = db::connection_of(database);
  Settings settings;
  settings.aliases = read_aliases(options.aliases);
  const RunId run = db::find_run(db, options.run.empty() ? "latest" : options.run);
  const TunedKernel kernel =
      options.kernel.empty() ? kernel_that_matters(db, run) : kernel_named(db, run, options.kernel);

  const std::vector<TunedKernel> all = kernels_by_time(db, run);
  double total_ns = 0;
  for (const TunedKernel& it : all) total_ns += it.total_ns;
  Tuning tuning{.launch = describe_launch(db, kernel.longest),
                .launches = kernel.launches,
                .total_ns = kernel.total_ns,
                .kernels = all.size(),
                .share = kernel.total_ns / total_ns};
  if (std::string warning = warning_about_setup(db, run); !warning.empty()) {
    tuning.warnings.push_back(std::move(warning));
    return tuning;
  }

  if (const std::vector<TunedKernel> steps = earlier_steps(db, settings, kernel); !steps.empty()) {
    add_previous(database, steps.front(), kernel, tuning);
    // A gain that is in doubt sets no record either.
    if (tuning.warnings.empty() || tuning.previous->change > 0)
      tuning.best = best_of(database, steps, kernel);
  }
  add_advice(db::store_of(database), settings, kernel, tuning);
  add_commands(options.database_argument, tuning);
  return tuning;
}
