#include "db/kernels/predecessors.h"

#include <fmt/format.h>

#include "db/kernels/pairing.h"
#include "db/query/kernel_functions.h"

namespace profdb::kernels {
namespace {

bool has_stale_pairs(db::Connection& db) { return db.query("SELECT 1 FROM profdb_stale_runs").next(); }

auto kernels_on_gpus(db::Connection& db, RunId run) {
  return db.rows<std::pair<KernelId, std::string>, 2>(
      "SELECT DISTINCT kernel_id, device FROM main._run_kernels WHERE run_id = ?", run);
}

}  // namespace

Predecessors::Predecessors(db::Connection& db, std::vector<Alias> aliases)
    : db_(db),
      selection_{std::move(aliases)},
      reader_(db, selection_, {find_metric(db, kDuration)}),
      namesakes_(db, reader_.catalog()),
      reads_stored_(selection_.aliases.empty() && !has_stale_pairs(db)) {}

/// The nearest run before or after `from` that has a namesake of the kernel on its GPU model.
std::optional<Predecessors::Place> Predecessors::nearest(const Place& from, const KernelOnGpu& kernel,
                                                         bool is_later, bool same_branch) {
  // The first test spares a new kernel the walk through all of history.
  const std::string sql = fmt::format(R"(
      SELECT time, run_id, branch FROM _runs e
      WHERE ({0} OR EXISTS (
          SELECT 1 FROM _report_kernels k CROSS JOIN _reports USING (report_id) CROSS JOIN _runs x USING (run_id)
          WHERE k.family = ?3 AND (x.time, x.run_id) < (?1, ?2)))
        AND {1} AND (time, run_id) {2} (?1, ?2)
        AND EXISTS (SELECT 1 FROM main._run_kernels k WHERE k.run_id = e.run_id AND k.family = ?3)
      ORDER BY time {3}, run_id {3} LIMIT 1)",
                                      is_later, same_branch ? "branch IS ?4" : "(?4 IS ?4)",
                                      is_later ? ">" : "<", is_later ? "ASC" : "DESC");
  std::set<Place> found;
  for (const std::string& name : namesakes_.of(kernel.first)) {
    const std::int64_t family = sql::text_key({name, kernel.second});
    const auto [known, is_new] = nearest_.try_emplace({from.run, family, is_later, same_branch});
    if (is_new)
      known->second = db_.row<Place, 3>(sql, from.time, from.run, family, db::unless_empty(from.branch));
    if (known->second) found.insert(*known->second);
  }
  if (found.empty()) return std::nullopt;
  return is_later ? *found.begin() : *found.rbegin();
}

std::map<Predecessors::KernelOnGpu, RunId> Predecessors::choose_runs(RunId run) {
  nearest_.clear();
  std::map<KernelOnGpu, RunId> chosen;
  const std::optional<Place> own = Place::of(db_, run);
  if (!own) return chosen;
  for (const KernelOnGpu& kernel : kernels_on_gpus(db_, run)) {
    std::optional<Place> previous = nearest(*own, kernel, false, true);
    if (!previous) previous = nearest(*own, kernel, false, false);
    if (previous) chosen[kernel] = previous->run;
  }
  return chosen;
}

std::set<RunId> Predecessors::previous_runs(RunId run) {
  std::set<RunId> runs;
  if (reads_stored_) {
    for (const auto one :
         db_.list<RunId>("SELECT DISTINCT previous_run_id FROM profdb_pairs WHERE run_id = ?", run))
      runs.insert(one);
  } else {
    for (const auto& [kernel, previous] : choose_runs(run)) runs.insert(previous);
  }
  return runs;
}

Predecessors::OfRun Predecessors::pair(RunId run) {
  const std::map<KernelOnGpu, RunId> chosen = choose_runs(run);
  if (chosen.empty()) return {};
  const Measurements now = reader_.read_kernels(run);
  std::map<RunId, std::vector<std::size_t>> of_previous_run;
  for (std::size_t i = 0; i < now.size(); ++i) {
    const auto found = chosen.find({now[i].kernel, now[i].identity.gpu->name});
    if (found != chosen.end()) of_previous_run[found->second].push_back(i);
  }
  OfRun pairs;
  for (const auto& [previous_run, members] : of_previous_run) {
    const Measurements before = reader_.read_kernels(previous_run);
    const std::vector<const Measurement*> partners = partners_of(before, now);
    for (const std::size_t i : members) {
      Predecessor found{now[i].kernel, previous_run};
      if (const Measurement* partner = partners[i]) {
        found.previous_kernel = partner->kernel;
        found.previous_action =
            partner->typical
                ? *partner->typical
                : db_.find<ActionId>("SELECT action_id FROM _actions WHERE report_id = ? AND idx = ?",
                                     partner->firsts[0].first, partner->firsts[0].second)
                      .value_or(ActionId());
      }
      for (const auto& [report, idx] : now[i].firsts) {
        const auto key = db_.find<std::string>(
            "SELECT launch_key FROM main._launch_keys WHERE report_id = ? AND idx = ?", report, idx);
        found.first_idx = idx;
        pairs.emplace(std::pair(report, key.value_or("")), found);
      }
    }
  }
  return pairs;
}

const Predecessors::OfRun& Predecessors::of(RunId run) {
  if (kept_.first == run) return kept_.second;
  kept_ = {run, reads_stored_ ? OfRun() : pair(run)};
  if (!reads_stored_) return kept_.second;
  for (db::Rows row = db_.query(R"(
           SELECT kernel_id, previous_run_id, previous_action_id,
             (SELECT kernel_id FROM _actions WHERE action_id = previous_action_id), first_idx, report_id, launch_key
           FROM profdb_pairs WHERE run_id = ?)",
                                run);
       row.next();) {
    kept_.second.emplace(std::pair(row.get<ReportId>(5), row.text(6)), row.as<Predecessor, 5>());
  }
  return kept_.second;
}

std::optional<Predecessor> Predecessors::of(ActionId action) {
  const auto key = db_.row<std::tuple<RunId, ReportId, std::string>, 3>(
      "SELECT run_id, report_id, launch_key FROM main._launch_keys WHERE action_id = ?", action);
  if (!key) return std::nullopt;
  const auto& [run, report, text] = *key;
  const OfRun& pairs = of(run);
  const auto found = pairs.find({report, text});
  if (found == pairs.end() || found->second.previous_action == ActionId()) return std::nullopt;
  return found->second;
}

void Predecessors::store() {
  // A run changes the pairs of those that led to it, and of the next ones that have its kernels.
  std::set<RunId> due;
  for (const auto run : db_.list<RunId>("SELECT run_id FROM profdb_stale_runs")) {
    due.insert(run);
    for (const auto other :
         db_.list<RunId>("SELECT DISTINCT run_id FROM profdb_pairs WHERE previous_run_id = ?", run))
      due.insert(other);
  }
  const auto newest_settled = db_.row<Place, 3>(
      "SELECT time, run_id, branch FROM _runs WHERE run_id NOT IN profdb_stale_runs ORDER BY time DESC, "
      "run_id DESC");
  for (const Place& own :
       db_.rows<Place, 3>("SELECT time, run_id, branch FROM profdb_stale_runs JOIN _runs USING (run_id)")) {
    if (newest_settled < own) continue;
    for (const KernelOnGpu& kernel : kernels_on_gpus(db_, own.run)) {
      for (const bool same_branch : {true, false}) {
        if (const auto next = nearest(own, kernel, true, same_branch)) due.insert(next->run);
      }
    }
  }
  for (const RunId run : due) {
    db_.execute("DELETE FROM profdb_pairs WHERE run_id = ?", run);
    for (const auto& [key, it] : pair(run)) {
      db_.execute(R"(
          INSERT INTO profdb_pairs (run_id, report_id, launch_key, first_idx, kernel_id, previous_run_id,
            previous_action_id)
          VALUES (?, ?, ?, ?, ?, ?, nullif(?, 0)))",
                  run, key.first, key.second, it.first_idx, it.kernel, it.previous_run, it.previous_action);
    }
  }
  db_.execute("DELETE FROM profdb_stale_runs");
}

void update_pairs(db::Connection& db) {
  if (!has_stale_pairs(db)) return;
  db::Transaction transaction(db);
  Predecessors(db, {}).store();
  transaction.commit();
}

}  // namespace profdb::kernels
