#include "analysis/history/history.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "analysis/history/levels.h"
#include "analysis/kernels/tracks.h"
#include "analysis/noise/policy.h"
#include "analysis/operators/operator_sites.h"
#include "analysis/settings/options.h"
#include "analysis/sides/run_selection.h"
#include "base/fail.h"
#include "base/option_name.h"
#include "base/ranges.h"
#include "base/statistics.h"
#include "base/text.h"
#include "db/objects/object_store.h"
#include "db/query/action_selection.h"
#include "db/query/kernel_names.h"
#include "db/timeline/stored_operators.h"
#include "gpu/kernel_name_pattern.h"

namespace profdb::analysis {
namespace {

/// The positions of the names that a text picks, and of those that are the same kernel under another name.
std::vector<std::size_t> select(const std::vector<const KernelName*>& names, std::string_view text) {
  std::set<gpu::Key> stable;
  std::set<gpu::Key> aliases;
  for (const std::size_t i : gpu::pick_kernels(names, text)) {
    stable.insert(names[i]->stable);
    if (names[i]->alias) aliases.insert(*names[i]->alias);
  }
  std::vector<std::size_t> positions;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (stable.contains(names[i]->stable) || (names[i]->alias && aliases.contains(*names[i]->alias)))
      positions.push_back(i);
  }
  return positions;
}

/// No earlier report needs to be read for these runs.
ReportId first_report_of(db::Connection& db, const std::vector<RunInfo>& runs) {
  const auto firsts = values_in<ReportId>(
      db, runs, "SELECT report_id FROM reports WHERE run_id = ? ORDER BY report_id LIMIT 1");
  return firsts.empty() ? ReportId{} : *firsts.begin();
}

std::map<RunId, Measurements> read_by_name(MeasurementReader& reader, const std::string& pattern,
                                           ReportId first) {
  const auto all_kernels = reader.catalog().all_kernels();
  const auto all_events = reader.catalog().all_events();
  std::vector<const KernelName*> names;
  for (const KernelId id : all_kernels) names.push_back(reader.catalog().kernel(id));
  for (const std::int64_t id : all_events) names.push_back(reader.catalog().event(id));

  for (const std::string& attempt : {pattern, "*" + pattern + "*"}) {
    std::vector<KernelId> kernels;
    std::vector<std::int64_t> events;
    for (const std::size_t i : select(names, attempt)) {
      if (i < all_kernels.size()) {
        kernels.push_back(all_kernels[i]);
      } else {
        events.push_back(all_events[i - all_kernels.size()]);
      }
    }
    if (!kernels.empty() || !events.empty()) return reader.read_everywhere(kernels, events, first);
  }
  fail(ErrorKind::NotFound, "no kernel or event is called '{}'; {}", pattern,
       did_you_mean(pattern, each_of(names, &KernelName::function), "`profdb kernels` lists them"));
}

std::string cause_of(db::Connection& db, const Metric& metric, const Measurement& before,
                     const Measurement& after, double change) {
  std::vector<std::string> causes;
  const bool is_kernel = after.identity.name->part_kind.empty();
  if (after.identity.variant.code_differs_from(before.identity.variant) == true) {
    causes.emplace_back(is_kernel ? "the machine code changed" : "it runs other kernels");
  }
  if (before.debug_build && after.debug_build && before.debug_build != after.debug_build)
    causes.emplace_back(*after.debug_build ? "it is now a debug build" : "it is no longer a debug build");
  if (before.identity.shape != after.identity.shape)
    causes.emplace_back(is_kernel ? "the launch shape changed" : "the shapes of its inputs changed");
  if (metric.is_duration() && before.typical && after.typical) {
    const std::optional<double> old_clock = clock_during(db, *before.typical);
    const std::optional<double> new_clock = clock_during(db, *after.typical);
    if (old_clock && new_clock &&
        std::abs((1 + change) * *new_clock / *old_clock - 1) < std::abs(change) / 3) {
      causes.emplace_back("the clock changed, the cycles did not");
    }
  }
  return join(causes, "; ");
}

LevelOptions level_options(const Metric& metric, const Measurement& like) {
  constexpr double kTimerStepNs = 32;
  if (metric.is_exact()) return {.smallest_change = 0, .relative_jump = 0};
  if (!metric.is_duration() || like.identity.name->benchmark) return {};
  return {.resolution = std::max(kTimerStepNs, 2 * like.duration_rounding_ns),
          .absolute_jump = assumed_floor_ns(static_cast<double>(like.launches))};
}

/// The module in which an operator changed from one run to the next, as a clause; or nothing.
std::string place_of_change(OperatorSites& sites, std::span<const RunInfo> runs, const TrackPoint& before,
                            const TrackPoint& after, double change) {
  if (after.measurement.identity.name->part_kind != "operator") return "";
  gpu::SiteTally tally;
  for (const auto& [point, sign] : {std::pair(&before, -1.0), {&after, 1.0}}) {
    const Measurement& it = point->measurement;
    sites.add_to(tally, std::array{runs[point->run].id}, it.identity,
                 (change > 0 ? sign : -sign) / static_cast<double>(it.launches));
  }
  constexpr std::size_t kLongestModule = 36;
  const gpu::CallSite site = tally.leader();
  const std::string place =
      site.module.empty() ? site.source() : gpu::brief_module(site.module, kLongestModule);
  return place.empty() ? "" : "mostly in " + place;
}

Series series_of(db::Connection& db, const Metric& metric, Track track, std::span<const RunInfo> runs,
                 OperatorSites& sites) {
  Series series{.metric = metric.name, .unit = metric.unit, .better = metric.better};
  std::erase_if(track, [](const TrackPoint& point) { return !point.measurement.values.front(); });
  for (const auto& [run, measurement] : track) {
    series.points.push_back(
        {run, *measurement.values.front(), measurement.launches, measurement.typical,
         measurement.identity.shape.inputs.empty() ? "" : measurement.identity.shape.description()});
  }
  if (track.empty()) return series;

  const auto value = [](const Measurement& it) { return it.values.front(); };
  const Measurement& newest = track.back().measurement;
  const auto [levels, ends_in_spike] =
      find_levels(observations_of(track, value), level_options(metric, newest));
  for (std::size_t i = 1; i < levels.size(); ++i) {
    ChangePoint point{levels[i].begin, median(levels[i - 1].values), median(levels[i].values)};
    point.change = relative_change(point.before, point.after);
    point.cause = cause_of(db, metric, track[point.point - 1].measurement, track[point.point].measurement,
                           point.change);
    const std::string place =
        place_of_change(sites, runs, track[point.point - 1], track[point.point], point.change);
    point.cause += point.cause.empty() || place.empty() ? place : "; " + place;
    series.changes.push_back(std::move(point));
  }
  if (ends_in_spike)
    series.unconfirmed = relative_change(median(levels.back().values), series.points.back().value);
  return series;
}

double largest_change(const Series& series) {
  double largest = 0;
  for (const ChangePoint& point : series.changes) largest = std::max(largest, std::abs(point.change));
  return largest;
}

/// The operators or modules of a run that a text names, or is part of. A module comes with those inside it.
Measurements parts_named(Measurements all, const std::string& pattern) {
  const auto names = each_of(all, [](const Measurement& it) { return it.identity.name; });
  std::vector<std::size_t> picked = gpu::pick_kernels(names, pattern);
  for (const std::string& inside : {pattern + "/*", "*/" + pattern + "/*"})
    std::ranges::copy(gpu::pick_kernels(names, inside), std::back_inserter(picked));
  if (picked.empty()) picked = gpu::pick_kernels(names, "*" + pattern + "*");
  return each_of(std::set(picked.begin(), picked.end()), [&](std::size_t i) { return std::move(all[i]); });
}

/// No kernel's series follows an operator from one kernel to another.
bool restates_its_kernels(const Track& track) {
  const auto code = [](const TrackPoint& it) { return it.measurement.identity.variant.code_hash; };
  const KernelName& name = *identity_of(track).name;
  return !name.part_kind.empty() &&
         (name.function.starts_with('(') ||
          std::ranges::adjacent_find(track, std::not_equal_to(), code) == track.end());
}

/// Of one branch, or else of all.
History read_line(db::Connection& db, const HistoryQuery& query, const std::optional<std::string>& branch,
                  const Settings& settings) {
  const auto gate = std::ranges::find(settings.gates, usual_name(query.metric),
                                      [](const Gate& it) { return usual_name(it.metric); });
  const Metric metric =
      find_metric(db, query.metric, gate == settings.gates.end() ? std::nullopt : gate->better);
  MeasurementReader reader(db, settings, {metric});
  History history{
      .metric = metric.name, .unit = metric.unit, .better = metric.better, .branch = branch.value_or("")};

  std::vector<RunInfo> wanted = runs_of_line(db, branch, query.last);
  if (branch && !branch->empty()) {
    // A commit that is measured again belongs where it was.
    const Commits commits = group_by_commit(std::exchange(wanted, {}));
    for (const Runs& runs : commits) wanted.insert(wanted.end(), runs.begin(), runs.end());
  }
  std::map<RunId, Measurements> named;
  const bool is_by_kernel = settings.by == GroupBy::Kernel;
  if (!query.kernel.empty() && is_by_kernel)
    named = read_by_name(reader, query.kernel, query.last > 0 ? first_report_of(db, wanted) : ReportId{});
  std::vector<Measurements> runs;
  for (RunInfo& run : wanted) {
    Measurements measurements = query.kernel.empty() ? reader.read_run(run.id)
                                : is_by_kernel       ? std::move(named[run.id])
                                                     : parts_named(reader.read_run(run.id), query.kernel);
    if (query.kernel.empty() && is_by_kernel && settings.nvtx.empty() && !settings.group_by_nvtx)
      std::ranges::move(reader.read_operators(run.id), std::back_inserter(measurements));
    if (measurements.empty()) continue;
    runs.push_back(std::move(measurements));
    history.runs.push_back(std::move(run));
  }

  std::vector<Track> tracks = join_changed_shapes(follow(std::move(runs)));
  if (is_by_kernel) std::erase_if(tracks, restates_its_kernels);
  OperatorSites sites(db);
  std::vector<Subject> subjects = describe(identities_of(tracks));
  for (std::size_t i = 0; i < tracks.size(); ++i) {
    const Metric own = metric_for(settings, metric, identity_of(tracks[i]));
    history.series.push_back(series_of(db, own, std::move(tracks[i]), history.runs, sites));
    history.series.back().subject = std::move(subjects[i]);
  }
  std::ranges::stable_sort(history.series, std::greater(), [](const Series& series) {
    return std::tuple(largest_change(series), std::abs(series.unconfirmed.value_or(0)),
                      !series.points.empty());
  });
  return history;
}

std::string why_empty(db::Connection& db, const Settings& settings, std::string_view metric,
                      std::string_view kernel) {
  const db::ActionSelection selection{.nvtx = settings.nvtx};
  if (!selection.nvtx.empty() && !db::selects_any(db, selection)) return db::explain_no_match(db, selection);
  return fmt::format("no run has measured the {} of {}", metric, kernel.empty() ? "anything" : kernel);
}

}  // namespace

History read_history(db::Connection& db, const HistoryQuery& query, const Settings& settings) {
  if (query.branch == kAllBranches) return read_line(db, query, std::nullopt, settings);
  if (!query.branch.empty()) {
    newest_runs(db, query.branch, 1);  // throws for a branch without runs
    return read_line(db, query, query.branch, settings);
  }
  const std::optional<std::string> branch = main_line(db);
  History history = read_line(db, query, branch, settings);
  if (!branch) return history;
  // A kernel that is only being worked on has no other history.
  if (history.series.empty()) return read_line(db, query, std::nullopt, settings);
  if (db.find<bool>("SELECT 1 FROM runs WHERE coalesce(branch, '') <> ?", *branch)) {
    history.notes.push_back(fmt::format("These are the runs {}; {} takes another, and {} all runs.",
                                        branch->empty() ? "without a branch" : "of the branch " + *branch,
                                        option_name("branch"), option_name("branch", "'*'")));
  }
  return history;
}

}  // namespace profdb::analysis

profdb::History profdb::history(const Database& database, const HistoryOptions& options) {
  if (options.last && *options.last < 1) {
    fail(ErrorKind::InvalidArgument, "{}: give a number of runs, 1 or more",
         option_name("last", std::to_string(*options.last)));
  }
  analysis::Settings settings = analysis::settings_from(options.matching);
  const analysis::HistoryQuery query{options.kernel, options.metric, options.branch,
                                     static_cast<std::size_t>(options.last.value_or(0))};
  db::Connection& db = db::connection_of(database);
  const db::Transaction snapshot(db, db::Transaction::Kind::Snapshot);
  if (options.matching.by.empty() && settings.nvtx.empty() && !settings.group_by_nvtx &&
      analysis::usual_name(options.metric) == kDuration && db::is_operator(db, options.kernel)) {
    settings.by = analysis::GroupBy::Operator;
  }
  History found = analysis::read_history(db, query, settings);
  std::ranges::move(db::alias_warnings(db, settings.aliases), std::back_inserter(found.notes));
  if (found.series.empty())
    found.notes.push_back(analysis::why_empty(db, settings, found.metric, options.kernel));
  return found;
}
