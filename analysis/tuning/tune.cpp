#include "profdb/tune.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/findings/finding_text.h"
#include "analysis/findings/findings.h"
#include "analysis/launch/launch.h"
#include "analysis/settings/options.h"
#include "analysis/tuning/progress.h"
#include "analysis/tuning/steps.h"
#include "base/fail.h"
#include "base/text.h"
#include "db/query/hot_lines.h"
#include "db/store/runs.h"
#include "gpu/bottleneck.h"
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

std::string warning_about_failed_launches(db::Connection& db, RunId run) {
  const auto names = db.list<std::string>(R"(
      SELECT DISTINCT name FROM actions WHERE run_id = ? AND workload = 'kernel' AND NOT ifnull(duration_ns > 0, 0) LIMIT 3)",
                                          run);
  return names.empty() ? ""
                       : fmt::format("a launch of {} failed, or has no measured duration", join(names, ", "));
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
  const bool has_own_title = finding.title != finding.rule_title && finding.title != finding.rule;
  const rules::Cause* cause =
      finding.author != RuleAuthor::NsightCompute
          ? nullptr
          : rules::cause_in_vendor_rule(finding.rule, has_own_title ? finding.title : finding.message);
  // Nsight Compute's message tells where to look in its own windows, and not what to do.
  if (cause != nullptr && !cause->remedy.empty()) {
    step.title = cause->title;
    step.advice = fmt::format("{} {}", abridged_message(step.advice, 0), cause->remedy);
  }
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

void add_commands(db::Connection& db, const TunedKernel& kernel, const std::string& database,
                  Tuning& tuning) {
  const std::int64_t id = raw(tuning.launch.action);
  tuning.more = {fmt::format("profdb findings {}", id)};
  if (tuning.previous)
    tuning.more.push_back(fmt::format("profdb diff {} {}", raw(tuning.previous->launch.action), id));
  if (tuning.next && !tuning.next->file.empty() && !db::hot_lines(db, kernel.longest, 1).empty())
    tuning.more.push_back(fmt::format("profdb show {} --source", id));
  if (!kernel.has_counters) tuning.more.push_back(fmt::format("profdb timeline {}", raw(kernel.run)));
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

  if (all.front().id != kernel.id) tuning.passed_over = all.front().name;
  if (std::string warning = warning_about_failed_launches(db, run); !warning.empty())
    tuning.warnings.push_back(std::move(warning));
  add_progress(database, kernel, earlier_steps(db, settings, kernel), tuning);
  add_advice(db::store_of(database), settings, kernel, tuning);
  add_commands(db, kernel, options.database_argument, tuning);
  return tuning;
}
