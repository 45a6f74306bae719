// The earlier runs that tell a comparison about noise.

#include <algorithm>
#include <map>
#include <ranges>

#include "analysis/compare/stages.h"
#include "analysis/noise/policy.h"
#include "analysis/sides/branch.h"
#include "db/kernels/pairing.h"

namespace profdb::analysis {
namespace {

// The look-back ends at whichever comes first, so that its cost does not grow with the database.
constexpr std::size_t kMostRunsToSearch = 2000;
constexpr std::size_t kMostRunsToRead = 100;
constexpr std::size_t kMostLaunchesToRead = 5'000'000;

struct LookBack {
  const Context& context;
  MeasurementReader& reader;
  const std::set<RunId>& later;
  std::set<Key> functions;  ///< A run is of use if it has one of these.
  std::map<RunId, EarlierRun> read;

  bool is_ruled_out(const RunInfo& run) const {
    const Runs& baseline = context.baseline.runs;
    const std::string& commit = context.candidate.runs.back().commit;
    return has_run(baseline, run.id) || later.contains(run.id) || has_run(context.candidate.runs, run.id) ||
           (is_same_commit(run.commit, commit) && !is_same_commit(baseline.back().commit, commit));
  }

  bool has_wanted_kernel(const RunInfo& run) {
    const auto [entry, is_new] = read.try_emplace(run.id);
    if (is_new) entry->second = {run, reader.read_run(run.id)};
    return std::ranges::any_of(entry->second.measurements, [&](const Measurement& it) {
      return functions.contains(loosest_name(it.identity));
    });
  }

  std::set<RunId> search(const Models& models, const RunInfo& from, const std::optional<Tags>& tags) {
    constexpr std::size_t kPage = 40;
    db::Connection& db = context.db;
    RunInfo last = from;
    const std::size_t launches_before = reader.launches_read();
    std::set<RunId> found;
    std::size_t tried = 0;
    for (std::size_t seen = 0; seen < kMostRunsToSearch; seen += kPage) {
      const Runs page =
          select_runs(db, "WHERE (time, run_id) < (?, ?) ORDER BY time DESC, run_id DESC LIMIT ?", last.time,
                      last.id, kPage);
      for (const RunInfo& run : std::views::reverse(page)) {
        if (is_ruled_out(run) || run.branch != from.branch || is_set_aside(db, run)) continue;
        if ((tags && own_tags_of(db, run.id) != tags) || !models.overlaps(Models(db, run))) continue;
        if (has_wanted_kernel(run)) found.insert(run.id);
        if (found.size() == kPolicy.most_earlier_runs || ++tried == kMostRunsToRead ||
            reader.launches_read() - launches_before >= kMostLaunchesToRead) {
          return found;
        }
      }
      if (page.size() < kPage) break;
      last = page.front();
    }
    return found;
  }
};

}  // namespace

std::vector<EarlierRun> look_back(const Context& context, MeasurementReader& reader,
                                  const std::set<RunId>& later) {
  const MeasuredSide& baseline = context.baseline;
  const Runs& candidate = context.candidate.runs;
  if (baseline.tracks.empty() || candidate.empty() || has_run(baseline.runs, candidate.back().id)) return {};
  LookBack back{context, reader, later};
  for (const Track& track : baseline.tracks) back.functions.insert(loosest_name(identity_of(track)));

  Models searched;
  std::set<RunId> chosen;
  for (const RunInfo& run : baseline.runs) {
    const Models models(context.db, run);
    if (searched.covers(models)) continue;
    searched.add(context.db, run);
    // Jobs with other tags may use another toolkit or other inputs. They serve only where those with the
    // baseline's tags are too few, as where each job has a tag of its own.
    std::set<RunId> found = back.search(models, run, own_tags_of(context.db, run.id));
    if (found.size() < kPolicy.confirming_runs) found = back.search(models, run, std::nullopt);
    chosen.merge(found);
  }
  std::vector<EarlierRun> runs;
  for (const RunId id : chosen) runs.push_back(std::move(back.read.at(id)));
  std::ranges::sort(runs, is_older, &EarlierRun::info);
  return runs;
}

void add_earlier_runs(std::span<const EarlierRun> runs, std::span<Kernel> kernels) {
  for (std::size_t run = 0; run < runs.size(); ++run) {
    std::set<const Gpu*> gpus;
    for (const Measurement& measurement : runs[run].measurements) gpus.insert(measurement.identity.gpu);
    std::vector<Kernel*> owners;
    std::vector<const Measurement*> known;
    for (Kernel& kernel : kernels) {
      if (kernel.baseline == nullptr) continue;
      const Gpu& own = *identity_of(*kernel.baseline).gpu;
      if (std::ranges::none_of(gpus, [&](const Gpu* gpu) { return gpu == &own || gpu->may_be(own); }))
        continue;
      owners.push_back(&kernel);
      known.push_back(&kernel.baseline->back().measurement);
    }
    for (const Pair& pair : pair_up(known, addresses_of(runs[run].measurements)).pairs)
      owners[pair.left]->earlier.push_back({run, runs[run].measurements[pair.right]});
  }
}

}  // namespace profdb::analysis
