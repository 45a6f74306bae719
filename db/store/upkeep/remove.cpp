#include "db/store/upkeep/remove.h"

#include <fmt/format.h>

#include <functional>
#include <set>
#include <span>

#include "base/fail.h"
#include "base/option_name.h"
#include "db/kernels/predecessors.h"
#include "db/objects/object_store.h"
#include "db/store/runs.h"
#include "db/store/upkeep/table_graph.h"
#include "db/store/upkeep/tombstones.h"
#include "profdb/upkeep.h"

namespace profdb {
namespace db {
namespace {

constexpr std::string_view kChosenReports = "SELECT report_id FROM _reports WHERE run_id IN temp.chosen";

/// SQLite's own cascade would also scan, for each deleted row, every table that may use it: that would take
/// an index on each such column, which ingest would pay for.
class Remover {
 public:
  explicit Remover(Connection& db) : db_(db), graph_(db) {}

  /// Deletes the matching rows, after their parts.
  void remove(const std::string& name, const std::string& condition) {
    const Table& table = graph_[name];
    for (const Table::Referrer& part : table.referrers) {
      if (!part.is_part) continue;
      remove(part.table->name, fmt::format("{} IN (SELECT {} FROM {} WHERE {})", part.column, table.id_name(),
                                           name, condition));
    }
    if (db_.execute(fmt::format("DELETE FROM {} WHERE {}", name, condition)) == 0) return;
    for (const Table::Column& column : table.columns) {
      if (column.target != nullptr && column.target->is_shared()) suspect(column.target->name);
    }
  }

  /// Some rows of this shared table may have lost their last user.
  void suspect(const std::string& name) { suspects_.insert(name); }

  void remove_unused() {
    while (!suspects_.empty()) {
      // From the end, _value_sets goes before _metric_names, whose check reads all values and should run
      // once.
      const std::string name = suspects_.extract(std::prev(suspects_.end())).value();
      db_.execute_script("CREATE TEMP TABLE unused (id INTEGER PRIMARY KEY)");
      db_.execute("INSERT INTO temp.unused (id) " + select_unused(graph_[name]));
      remove(name, graph_[name].id_name() + " IN temp.unused");
      suspects_.erase(name);
      db_.execute_script("DROP TABLE temp.unused");
    }
  }

 private:
  Connection& db_;
  TableGraph graph_;
  std::set<std::string> suspects_;
};

void shrink(Connection& db, std::span<const RunId> runs, const std::function<void(Remover&)>& remove_chosen) {
  // Debian's SQLite would overwrite each freed page with zeros, just before the file loses it.
  db.execute_script("PRAGMA secure_delete = FAST");
  Transaction transaction(db);
  db.execute_script("CREATE TEMP TABLE chosen (run_id INTEGER PRIMARY KEY)");
  for (const RunId run : runs) db.execute("INSERT OR IGNORE INTO temp.chosen (run_id) VALUES (?)", run);

  Remover remover(db);
  remove_chosen(remover);
  remover.remove_unused();
  db.execute_script("DROP TABLE temp.chosen; PRAGMA main.incremental_vacuum");
  transaction.commit();
  db.execute_script("PRAGMA main.wal_checkpoint(PASSIVE)");
}

/// Deletes runs, and whatever only they used, in one transaction. The file shrinks by as much.
void remove_runs(Connection& db, std::span<const RunId> runs) {
  shrink(db, runs, [&](Remover& remover) {
    for (const RunId run : runs) remember_removed_reports(db, run);
    remover.remove("_runs", "run_id IN temp.chosen");
    db.execute(
        "DELETE FROM _formats WHERE NOT EXISTS (SELECT 1 FROM _reports r WHERE r.format = _formats.format)");
  });
}

/// Likewise, but deletes only the runs' instance values and cubins, which are most of their bytes.
void thin_runs(Connection& db, std::span<const RunId> runs) {
  shrink(db, runs, [&](Remover& remover) {
    remover.remove("_instances",
                   fmt::format("value_set_id IN (SELECT value_set_id FROM _actions WHERE report_id IN ({}))",
                               kChosenReports));
    db.execute(
        fmt::format("UPDATE _modules SET cubin_blob_id = NULL WHERE report_id IN ({})", kChosenReports));
    remover.suspect("_blobs");
    db.execute(fmt::format(R"(
        INSERT OR IGNORE INTO _diagnostics (report_id, code, message, count)
        SELECT report_id, 'thinned', 'instances and cubins were removed', 1 FROM ({}))",
                           kChosenReports));
  });
}

std::uint64_t size_of(Connection& db) {
  return db.find<std::uint64_t>("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
      .value_or(0);
}

std::vector<Run> runs_to_remove(const Database& database, const RemoveOptions& options) {
  if (options.runs.empty() && options.filter.is_empty()) {
    fail(ErrorKind::InvalidArgument, "name the runs, or choose them with {}, {}, {} or {}",
         option_name("older_than"), option_name("before"), option_name("tag"), option_name("branch"));
  }
  std::set<RunId> named;
  for (const std::string& name : options.runs) {
    // Repeating `rm 3`, where runs are named by build numbers, must not go on to the run with the id 3.
    const RunId run = database.find_run(name);
    if (const std::string found = run_name(db::connection_of(database), run); found != name) {
      fail(ErrorKind::NotFound, "no run is named '{}', and rm takes only names; did you mean '{}'?", name,
           found);
    }
    named.insert(run);
  }
  std::vector<Run> runs = select_runs(database, options.filter);
  if (!named.empty()) std::erase_if(runs, [&](const Run& run) { return !named.contains(run.id); });
  return runs;
}

}  // namespace

bool is_thinned(Connection& db, ReportId report) {
  return db.find<int>("SELECT 1 FROM _diagnostics WHERE report_id = ? AND code = 'thinned'", report)
      .has_value();
}

void remove_rule_result(Connection& db, std::int64_t result_id) {
  // This runs for every replaced result, too often to read the table graph each time.
  for (const std::string_view part : {"_focus_metrics", "_finding_tables"}) {
    db.execute(
        fmt::format(
            "DELETE FROM {} WHERE finding_id IN (SELECT finding_id FROM _findings WHERE result_id = ?)",
            part),
        result_id);
  }
  for (const std::string_view table :
       {"_findings", "_source_markers", "_rule_attachments", "_rule_results"}) {
    db.execute(fmt::format("DELETE FROM {} WHERE result_id = ?", table), result_id);
  }
}

}  // namespace db

Removal remove(const Database& database, const RemoveOptions& options) {
  db::Connection& db = db::connection_of(database);
  const db::Connection::Hold one_turn(db);
  Removal removal{.thin = options.thin, .dry_run = options.dry_run, .bytes_before = db::size_of(db)};
  std::vector<RunId> ids;
  for (const Run& run : db::runs_to_remove(database, options)) {
    ids.push_back(run.id);
    removal.runs.push_back(run.name);
  }
  if (!options.dry_run && !ids.empty()) (options.thin ? db::thin_runs : db::remove_runs)(db, ids);
  if (!options.dry_run) kernels::update_pairs(db);
  removal.bytes_after = db::size_of(db);
  return removal;
}

}  // namespace profdb
