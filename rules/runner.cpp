#include "rules/runner.h"

#include <fmt/format.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <span>
#include <thread>
#include <utility>

#include "db/kernels/pair_scope.h"
#include "db/rules/results.h"
#include "db/rules/versions.h"
#include "db/store/runs.h"
#include "db/store/traits.h"
#include "db/store/upkeep/remove.h"
#include "rules/action_pass.h"
#include "rules/python/discovery.h"
#include "rules/run_pass.h"
#include "rules/sql_rule.h"

namespace profdb::rules {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kTimeBetweenCommits{100};
constexpr std::size_t kLargestShare = 256;

std::size_t usable_processors() {
  cpu_set_t allowed;  // on a cluster, far fewer than the machine has
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

struct Finished {
  Target target;
  std::vector<NewResult> results;
};

void count(const LoadedRule& rule, const std::function<std::string()>& subject, const db::RuleResult& result,
           RuleTally& tally, const RunObserver& observer) {
  if (result.status == "done") {
    ++tally.done;
    tally.findings += result.findings.size();
  } else if (result.status == "skipped") {
    ++tally.skipped;
  } else if (++tally.failed == 1 && observer.on_failure) {
    observer.on_failure(fmt::format("{} failed on {}: {}", rule.info.identifier, subject(), result.reason));
  }
}

/// Several threads call work(), each with a connection of its own, and with its own Python worker.
class Runner {
 public:
  Runner(const Plan& plan, std::size_t jobs, const RunObserver& observer, std::vector<RuleTally>& tallies)
      : plan_(plan), jobs_(jobs), observer_(observer), tallies_(tallies) {}

  /// Keeps the first exception for finish(), and has the other threads stop.
  void guarded(const std::function<void()>& task) noexcept {
    try {
      task();
    } catch (...) {
      if (!stopped_.exchange(true)) error_ = std::current_exception();
    }
  }

  void work(db::ObjectStore& store) {
    // A worker must not spend a rule's time on waiting for another host.
    const db::Connection::Hold one_turn(store.db());
    PythonApplier python(store.db().path(), plan_.settings->time_limit);
    std::vector<Finished> finished;
    auto last_commit = Clock::now();
    for (auto share = take_share(); !share.empty(); share = take_share()) {
      for (const Target& target : share) {
        if (stopped_) return;
        finished.push_back({target, pass_through_rules(plan_, target, store, python)});
        if (Clock::now() - last_commit < kTimeBetweenCommits) continue;
        commit(store.db(), std::exchange(finished, {}));
        last_commit = Clock::now();
      }
    }
    commit(store.db(), finished);
  }

  void finish(db::Connection& db) {
    if (error_) std::rethrow_exception(error_);
    if (replaced_any_) {
      db::Transaction transaction(db);
      erase_unused_rules(db);
      transaction.commit();
    }
    remember_descriptions(db, plan_.set->rules());
  }

 private:
  /// Neighbours share cubins and the executions of SQL rules, so a thread takes many, of one run. Shares
  /// shrink towards the end, so that all threads finish together.
  std::span<const Target> take_share() {
    const std::scoped_lock lock(queue_mutex_);
    const auto left = std::span(plan_.pending).subspan(taken_);
    const std::size_t most = std::clamp<std::size_t>(left.size() / (4 * jobs_), 1, kLargestShare);
    std::size_t size = 0;
    while (size < std::min(most, left.size()) && left[size].run == left[0].run) ++size;
    // A traced kernel's first launch must be stored after all its others.
    while (size > 0 && size < left.size() && left[size].traced != nullptr &&
           left[size].traced == left[size - 1].traced)
      ++size;
    taken_ += size;
    return left.first(size);
  }

  /// SQLite would make the second writer poll for its turn; the mutex wakes it.
  void commit(db::Connection& db, const std::vector<Finished>& finished) {
    if (finished.empty()) return;
    const std::scoped_lock lock(write_mutex_);
    db::Transaction transaction(db);
    for (const Finished& one : finished) write(db, one);
    transaction.commit();
    committed_ += finished.size();
    if (observer_.on_progress) {
      observer_.on_progress(static_cast<double>(committed_) / static_cast<double>(plan_.pending.size()));
    }
  }

  void write(db::Connection& db, const Finished& finished) {
    const ActionId action = finished.target.action;
    const TracedKernel* traced = finished.target.traced;
    if (!db.find<int>("SELECT 1 FROM actions WHERE action_id = ?", action)) return;  // removed meanwhile
    // Read here, not in the pass: another `rules run` may have stored some since.
    auto old = rerun_results_of(db, action);
    for (const auto& [index, result] : finished.results) {
      const LoadedRule& rule = plan_.set->rules()[index];
      // While a file is too broken to tell its identifier, it goes by its name.
      for (const std::string& name : {rule.info.identifier, rule.file.filename().string()}) {
        if (const auto replaced = old.extract(name)) {
          db::remove_rule_result(db, replaced.mapped().id);
          replaced_any_ = true;
        }
      }
      if (traced != nullptr && action == traced->first) {
        db::RuleResult for_all = result;
        for_all.attachments.push_back({std::string(kCoverKind), traced->cover});
        db::write_rule_result(db, action, for_all);
      } else if (traced == nullptr || !says_nothing(result)) {
        db::write_rule_result(db, action, result);
      }
      count(rule, [&] { return fmt::format("action {}", raw(action)); }, result, tallies_[index], observer_);
    }
  }

  const Plan& plan_;
  std::size_t jobs_;
  const RunObserver& observer_;

  std::mutex queue_mutex_;
  std::size_t taken_ = 0;

  std::mutex write_mutex_;
  std::size_t committed_ = 0;
  bool replaced_any_ = false;
  std::vector<RuleTally>& tallies_;

  std::atomic<bool> stopped_ = false;
  std::exception_ptr error_;
};

/// Returns whether there was anything to do.
bool apply_agenda(db::ObjectStore& store, const RuleSet& set, const RunSettings& settings,
                  const Agenda& agenda, const RunObserver& observer, RunSummary& summary) {
  const Plan plan = make_plan(store, set, settings, agenda);
  const std::filesystem::path& path = store.db().path();
  // A temporary database has no path by which a second connection could open it.
  const std::size_t wanted = path.empty() ? 1 : settings.jobs > 0 ? settings.jobs : usable_processors();
  const std::size_t jobs = std::clamp<std::size_t>(plan.pending.size(), 1, wanted);

  Runner runner(plan, jobs, observer, summary.tallies);
  const auto work_on_new_connection = [&] {
    const auto db = std::make_shared<db::Connection>(path, db::OpenMode::Write);
    const kernels::PairScope aliases(*db, settings.aliases);
    runner.work(*std::make_shared<db::ObjectStore>(db));
  };
  {
    std::vector<std::jthread> others;
    while (others.size() + 1 < jobs) others.emplace_back([&] { runner.guarded(work_on_new_connection); });
    runner.guarded([&] { runner.work(store); });
  }
  runner.finish(store.db());
  summary.selected = plan.selected;
  summary.pending = std::max(summary.pending, plan.pending.size() + plan.spared);
  for (std::size_t rule = 0; rule < agenda.size(); ++rule) {
    summary.tallies[rule].done += plan.spared_tallies[rule].done;
    summary.tallies[rule].skipped += plan.spared_tallies[rule].skipped;
  }
  return !plan.pending.empty();
}

bool reads_results(const LoadedRule& rule) {
  const SqlRule* sql = as_sql_rule(rule);
  return sql != nullptr && sql->reads_results();
}

/// Applies either those that read results or the others, and returns whether there was anything to do. They
/// are few and quick, so one thread does.
bool apply_run_rules(db::ObjectStore& store, const RuleSet& set, const RunSettings& settings, bool readers,
                     RuleRunOptions::Redo redo, const RunObserver& observer, RunSummary& summary) {
  const auto is_due = [&](const LoadedRule& rule) {
    return rule.is_about_runs && reads_results(rule) == readers;
  };
  if (!settings.nvtx.empty() || std::ranges::none_of(set.rules(), is_due)) return false;
  db::Connection& db = store.db();
  const ResultKeys keys(db, set, settings.run, settings.aliases);
  std::size_t runs = 0;
  for (const RunId run : keys.runs()) {
    const bool is_traced = db::is_traced(db, run);
    const std::vector<db::Message> stored = db::messages_about(db, run);
    std::vector<db::RuleResult> results;
    for (std::size_t i = 0; i < set.rules().size(); ++i) {
      const LoadedRule& rule = set.rules()[i];
      if (!is_due(rule) || (rule.author == RuleAuthor::Profdb && !is_traced)) continue;
      const std::string key = keys.key(rule, run);
      const auto old =
          std::ranges::find(stored, db::rule_ids(db, rule.info, key)[key], &db::Message::rule_id);
      using enum RuleRunOptions::Redo;
      if (old != stored.end() && redo != Everything && (old->is_done || redo != Failed)) continue;
      label(results.emplace_back(apply_to_run(rule, store, run, settings.time_limit)), rule, key);
      count(
          rule, [&] { return "run " + db::run_name(db, run); }, results.back(), summary.tallies[i], observer);
    }
    if (results.empty()) continue;
    ++runs;
    db::Transaction transaction(db);
    for (const db::RuleResult& result : results) db::write_run_result(db, run, result);
    transaction.commit();
  }
  if (runs == 0) return false;
  summary.whole_runs = std::max(summary.whole_runs, runs);
  db::Transaction transaction(db);
  erase_unused_rules(db);
  transaction.commit();
  return true;
}

}  // namespace

RunSummary apply_rules(db::ObjectStore& store, const RuleSet& set, const RunSettings& settings,
                       const RunObserver& observer) {
  const kernels::PairScope aliases(store.db(), settings.aliases);
  RunSummary summary;
  Agenda agenda;
  std::vector<std::size_t> readers;  // of other rules' results, which must be stored first
  for (const LoadedRule& rule : set.rules()) {
    db::forget_other_kind(store.db(), rule.info.identifier, rule.is_about_runs, settings.run);
    const bool waits = reads_results(rule) && !rule.is_about_runs;
    if (waits) readers.push_back(agenda.size());
    agenda.push_back(waits || rule.is_about_runs ? std::nullopt : std::optional(settings.redo));
    summary.tallies.push_back({.identifier = rule.info.identifier});
  }
  apply_agenda(store, set, settings, agenda, observer, summary);
  apply_run_rules(store, set, settings, false, settings.redo, observer, summary);

  // One reader may read another. Rules that feed each other for ever are stopped after a round for each.
  bool has_changed = true;
  const auto rounds = std::ranges::count_if(set.rules(), reads_results);
  for (int round = 0; round < rounds && std::exchange(has_changed, false); ++round) {
    const auto wanted = round == 0 ? settings.redo : RuleRunOptions::Redo::Nothing;
    for (const std::size_t reader : readers) {
      for (auto& redo : agenda) {
        if (redo) redo = RuleRunOptions::Redo::Nothing;
      }
      for (const std::size_t other : readers) agenda[other].reset();
      agenda[reader] = wanted;
      has_changed = apply_agenda(store, set, settings, agenda, observer, summary) || has_changed;
    }
    has_changed = apply_run_rules(store, set, settings, true, wanted, observer, summary) || has_changed;
  }
  return summary;
}

}  // namespace profdb::rules
