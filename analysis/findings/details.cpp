#include "analysis/findings/details.h"

#include <fmt/format.h>
#include <algorithm>
#include <iterator>

#include "db/kernels/namesakes.h"
#include "db/query/kernel_names.h"
#include "gpu/bottleneck.h"
#include "gpu/closed_library.h"

namespace profdb::analysis {
namespace {

/// Markers belong to a result, which can have several findings. One that repeats a finding's message, as
/// those of SQL rules do, belongs to that finding alone.
std::vector<MarkedLine> marked_lines(db::Connection& db, std::int64_t result_id, const std::string& message) {
  std::vector<MarkedLine> lines;
  std::set<std::pair<std::string, std::int64_t>> seen;
  for (auto row = db.query(R"(
           SELECT file, line, message FROM source_markers
           WHERE result_id = ?1 AND file IS NOT NULL AND line > 0
             AND (message = ?2 OR message NOT IN (SELECT message FROM findings WHERE result_id = ?1)))",
                           result_id, message);
       row.next();) {
    if (seen.emplace(row.text(0), row.integer(1)).second)
      lines.push_back({row.get<std::string>(0), row.integer(1), row.get<std::string>(2)});
  }
  return lines;
}

RuleMessage stored_message(db::Connection& db, std::int64_t finding_id, RuleAuthor author) {
  auto row = db.query(R"(
      SELECT f.rule, coalesce(nullif(x.title, ''), f.rule), f.origin, f.type,
        coalesce(nullif(f.title, ''), nullif(x.title, ''), f.rule), f.message, f.speedup, f.speedup_type, f.result_id
      FROM findings f JOIN rule_results x USING (result_id) WHERE f.finding_id = ?)",
                      finding_id);
  row.next();
  const auto text = [&](int column) { return row.get<std::string>(column); };
  RuleMessage said{finding_id, text(0), text(1),
                   author,     text(2), text(3),
                   text(4),    text(5), row.get<std::optional<double>>(6),
                   text(7)};
  said.lines = marked_lines(db, row.integer(8), said.message);
  for (auto metric = db.query("SELECT name, value, info FROM focus_metrics WHERE finding_id = ?", finding_id);
       metric.next();) {
    said.evidence.push_back(
        {metric.get<std::string>(0), metric.get<std::optional<double>>(1), metric.get<std::string>(2)});
  }
  return said;
}

/// What a built-in rule said about a launch.
std::optional<std::int64_t> finding_of(db::Connection& db, ActionId action, std::string_view rule) {
  return db.find<std::int64_t>(R"(
      SELECT finding_id FROM rule_results x CROSS JOIN findings f USING (result_id)
      WHERE x.action_id = ? AND x.rule = ? AND x.author = 'profdb' AND f.type <> 'error')",
                               action, rule);
}

}  // namespace

RuleMessage Details::message(const Problem& problem) {
  const std::optional<LaunchFinding>& leading = problem.estimate.leading;
  if (leading && leading->finding_id) return stored_message(*db_, *leading->finding_id, problem.author);
  if (leading && leading->unstored) return *leading->unstored;
  RuleMessage said{.rule = problem.key.rule, .origin = "rerun"};
  if (problem.about_run) {
    said.author = problem.author;
    said.type = problem.about_run->type;
    said.title = problem.about_run->title.empty() ? said.rule : problem.about_run->title;
    said.message = problem.about_run->message;
    said.rule_speedup = problem.estimate.speedup;
    said.speedup_type = said.rule_speedup ? "global" : "";
  } else if (leading) {
    said.finding_id = finding_of(*db_, leading->launch.action, gpu::kDebugBuildRule);
    said.type = "warning";
    said.title = gpu::kDebugBuildTitle;
    said.message = fmt::format("{} {}", gpu::kDebugBuildEvidence, gpu::kDebugBuildNextStep);
  }
  said.rule_title = said.title;
  return said;
}

KernelInfo Details::kernel(const Launch& launch) {
  runs_.insert(finder_->runs()[launch.run]);
  auto row =
      db_->query("SELECT name, demangled_name, stable_name FROM actions WHERE action_id = ?", launch.action);
  row.next();
  return {.action = launch.action,
          .id = launch.kernel,
          .name = row.get<std::string>(0),
          .demangled_name = row.get<std::string>(1),
          .stable_name = row.get<std::string>(2),
          .device = launch.device};
}

MarkedLine Details::fallback_line(const Problem& problem) {
  if (!problem.estimate.leading) {
    const RunId run = finder_->runs()[problem.run];
    return {db_->find<std::string>("SELECT path FROM reports WHERE run_id = ?", run).value_or(""), 1};
  }
  const ActionId action = problem.estimate.leading->launch.action;
  const auto [entry, is_new] = first_lines_.try_emplace(action);
  if (is_new) {
    auto row = db_->query(R"(
        SELECT * FROM (SELECT file, line FROM source_lines WHERE action_id = ?1 AND line > 0 ORDER BY pc LIMIT 1)
        UNION ALL SELECT path, 1 FROM actions JOIN reports USING (report_id) WHERE action_id = ?1)",
                          action);
    row.next();
    entry->second = {row.get<std::string>(0), row.integer(1)};
  }
  return entry->second;
}

Finding Details::finding(const Problem& problem) {
  const Estimate& estimate = problem.estimate;
  Finding found{message(problem)};
  if (estimate.leading) found.kernel = kernel(estimate.leading->launch);
  found.run = finder_->run_name(problem.run);
  found.status = problem.status;
  for (const Problem& other : problem.same_cause) {
    found.same_cause.push_back(message(other));
    if (found.lines.empty()) found.lines = found.same_cause.back().lines;
  }
  if (found.lines.empty()) found.fallback_line = fallback_line(problem);
  found.launches = estimate.launches;
  found.kernel_ns = estimate.kernel_ns;
  found.speedup = estimate.speedup;
  found.at_stake_ns = estimate.at_stake_ns;
  found.weight_ns = problem.weight_ns;
  found.is_upper_bound = estimate.is_upper_bound;
  found.caveat = estimate.caveat;
  if (problem.uncovered_by) {
    found.caveat +=
        fmt::format("{}The kernel is {:.1f} times as fast as in the baseline, so this fails no gate.",
                    found.caveat.empty() ? "" : " ", *problem.uncovered_by);
  }
  found.is_description = estimate.is_description;
  found.repeats_bottleneck = problem.repeats_bottleneck;
  found.baseline_unchecked = problem.baseline_unchecked;
  found.fails_gate = problem.fails_gate;
  if (const auto& dates = problem.dates) {
    found.first_seen = finder_->run_name(dates->first_seen);
    found.last_seen = finder_->run_name(dates->last_seen);
    if (dates->gone_in && problem.is_fault()) found.fixed_in = finder_->run_name(*dates->gone_in);
  }
  return found;
}

std::optional<KernelSummary> Details::summary(const KernelTime& time) {
  const Launch& launch = time.longest;
  if (launch.debug_build.value_or(false)) return std::nullopt;
  const auto bottleneck = gpu::find_bottleneck(estimator_->utilization(launch.action));
  if (!bottleneck) return std::nullopt;
  KernelSummary made{kernel(launch), finder_->run_name(launch.run),  time.launches,
                     time.total_ns,  std::string(bottleneck->title), bottleneck->sentence()};
  // The rule adds the roofline, and what to do.
  if (std::string advice = reader_->bottleneck_of(launch); !advice.empty()) {
    made.explanation = std::move(advice);
  } else if (const auto library = gpu::closed_library(made.kernel.demangled_name); !library.empty()) {
    made.explanation += fmt::format(" The kernel is from {}, so only the call can change.", library);
  }
  return made;
}

void Details::add_labels(db::ObjectStore& store, Findings& result) {
  std::string key = "labels of the runs";
  for (const RunId run : runs_) key += fmt::format(" {}", raw(run));
  const auto labels = store.kept(key, [&] {
    std::vector<KernelId> kernels;
    for (const RunId run : runs_)
      std::ranges::copy(kernels::kernels_of(*db_, run), std::back_inserter(kernels));
    return db::label_kernels(*db_, kernels);
  });
  const auto label = [&](KernelInfo& info) {
    if (info.id) info.label = labels->at(*info.id);
  };
  for (Finding& found : result.findings) label(found.kernel);
  for (KernelSummary& made : result.kernels) label(made.kernel);
}

}  // namespace profdb::analysis
