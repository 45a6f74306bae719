#include "analysis/compare/look_back.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "analysis/noise/policy.h"
#include "analysis/sides/run_selection.h"
#include "analysis/sides/runs.h"
#include "db/kernels/pairing.h"

namespace profdb::analysis {
namespace {

// The look-back ends at whichever comes first, so that its cost does not grow with the database.
constexpr std::size_t kMostRunsToSearch = 2000;
constexpr std::size_t kMostLaunchesToRead = 5'000'000;

class Search {
 public:
  Search(db::Connection& db, MeasurementReader& reader, const Side& baseline, const std::set<RunId>& later,
         const Side& candidate)
      : db_(db), reader_(reader), baseline_(baseline), later_(later), candidate_(candidate) {}

  /// Jobs with other tags may use another toolkit or other inputs. They serve only where those with the
  /// baseline's tags are too few, as where each job has a tag of its own.
  void add_runs_like(const RunInfo& baseline_run) {
    const Models models(db_, baseline_run);
    if (searched_.covers(models)) return;
    searched_.add(db_, baseline_run);
    std::vector<RunId> runs = search(models, baseline_run, own_tags_of(db_, baseline_run.id));
    if (runs.size() < kPolicy.confirming_runs) runs = search(models, baseline_run, std::nullopt);
    chosen_.insert(runs.begin(), runs.end());
  }

  std::vector<EarlierRun> finish() {
    std::vector<EarlierRun> runs;
    for (const RunId id : chosen_) runs.push_back(std::move(read_.at(id)));
    std::ranges::sort(runs, is_older, &EarlierRun::info);
    return runs;
  }

  void want(const Measurement& measurement) { functions_.insert(loosest_name(measurement.identity)); }

 private:
  bool is_ruled_out(const RunInfo& run) const {
    const std::string& commit = candidate_.runs.back().commit;
    return has_run(baseline_.runs, run.id) || later_.contains(run.id) || has_run(candidate_.runs, run.id) ||
           (is_same_commit(run.commit, commit) && !is_same_commit(baseline_.runs.back().commit, commit));
  }

  std::vector<RunId> search(const Models& models, const RunInfo& from, const std::optional<Tags>& tags) {
    constexpr std::size_t kPage = 40;
    constexpr std::size_t kMostRunsToRead = 100;
    RunInfo last = from;
    const std::size_t launches_before = reader_.launches_read();
    std::vector<RunId> found;
    std::size_t tried = 0;
    for (std::size_t seen = 0; seen < kMostRunsToSearch; seen += kPage) {
      const Runs page =
          select_runs(db_, "WHERE (time, run_id) < (?, ?) ORDER BY time DESC, run_id DESC LIMIT ?", last.time,
                      last.id, kPage);
      for (const RunInfo& run : std::views::reverse(page)) {
        if (is_ruled_out(run) || run.branch != from.branch || is_set_aside(db_, run)) continue;
        if ((tags && own_tags_of(db_, run.id) != tags) || !models.overlaps(Models(db_, run))) continue;
        if (has_wanted_kernel(run)) found.push_back(run.id);
        if (found.size() == kPolicy.most_earlier_runs || ++tried == kMostRunsToRead ||
            reader_.launches_read() - launches_before >= kMostLaunchesToRead) {
          return found;
        }
      }
      if (page.size() < kPage) break;
      last = page.front();
    }
    return found;
  }

  bool has_wanted_kernel(const RunInfo& run) {
    const auto [entry, is_new] = read_.try_emplace(run.id);
    if (is_new) entry->second = {run, reader_.read_run(run.id)};
    return std::ranges::any_of(entry->second.measurements, [&](const Measurement& it) {
      return functions_.contains(loosest_name(it.identity));
    });
  }

  db::Connection& db_;
  MeasurementReader& reader_;
  const Side& baseline_;
  const std::set<RunId>& later_;
  const Side& candidate_;
  std::set<Key> functions_;
  Models searched_;
  std::map<RunId, EarlierRun> read_;
  std::set<RunId> chosen_;
};

}  // namespace

std::vector<EarlierRun> look_back(db::Connection& db, MeasurementReader& reader, const MeasuredSide& baseline,
                                  const std::set<RunId>& later, const Side& candidate) {
  if (baseline.tracks.empty() || candidate.runs.empty() ||
      has_run(baseline.side.runs, candidate.runs.back().id))
    return {};
  Search search(db, reader, baseline.side, later, candidate);
  for (const Track& track : baseline.tracks) search.want(track.back().measurement);
  for (const RunInfo& run : baseline.side.runs) search.add_runs_like(run);
  return search.finish();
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
