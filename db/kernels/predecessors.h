#pragma once

// What each launch is held against when no baseline is named. The view `previous_actions` shows it.

#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <utility>

#include "db/kernels/measurements.h"
#include "db/kernels/namesakes.h"

namespace profdb::kernels {

/// Of the launches of one report that have one `launch_key`; see the view `_launch_keys`.
struct Predecessor {
  KernelId kernel{};
  RunId previous_run{};
  ActionId previous_action{};  ///< 0 if that run has the name, but not the kernel. So is the next.
  KernelId previous_kernel{};
  std::int64_t first_idx = 0;
};

/// Reads stored pairs where they hold, and else asks the matcher. The database must not change meanwhile.
class Predecessors {
 public:
  using OfRun = std::map<std::pair<ReportId, std::string>, Predecessor>;

  Predecessors(db::Connection& db, std::vector<Alias> aliases);

  /// Valid until the next call.
  const OfRun& of(RunId run);
  std::optional<Predecessor> of(ActionId action);

  /// The earlier runs that its kernels lead to, found without reading a launch.
  std::set<RunId> previous_runs(RunId run);

  /// Brings the stored pairs up to date, inside the caller's transaction. There must be no aliases.
  void store();

  bool reads_stored() const { return reads_stored_; }
  MeasurementReader& reader() { return reader_; }
  Namesakes& namesakes() { return namesakes_; }

 private:
  /// A run's place in history.
  struct Place {
    std::string time;
    RunId run{};
    std::string branch;

    static std::optional<Place> of(db::Connection& db, RunId run) {
      return db.row<Place, 3>("SELECT time, run_id, branch FROM _runs WHERE run_id = ?", run);
    }
    auto operator<=>(const Place&) const = default;
  };
  using KernelOnGpu = std::pair<KernelId, std::string>;

  std::optional<Place> nearest(const Place& from, const KernelOnGpu& kernel, bool is_later, bool same_branch);
  std::map<KernelOnGpu, RunId> choose_runs(RunId run);
  OfRun pair(RunId run);

  db::Connection& db_;
  Selection selection_;
  MeasurementReader reader_;
  Namesakes namesakes_;
  bool reads_stored_;
  /// Numbered kernels can be thousands, and all ask the same.
  std::map<std::tuple<RunId, std::int64_t, bool, bool>, std::optional<Place>> nearest_;
  std::pair<RunId, OfRun> kept_;
};

/// For whatever has added, removed or moved runs. It has a transaction of its own.
void update_pairs(db::Connection& db);

}  // namespace profdb::kernels
