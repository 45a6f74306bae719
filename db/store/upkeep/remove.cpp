#include "db/store/upkeep/remove.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <unordered_set>
#include <utility>

#include "base/fail.h"
#include "base/option_name.h"
#include "base/text.h"
#include "db/kernels/predecessors.h"
#include "db/objects/object_store.h"
#include "db/store/id_list.h"
#include "db/store/runs.h"
#include "db/store/upkeep/table_graph.h"
#include "db/store/upkeep/tombstones.h"
#include "profdb/upkeep.h"

namespace profdb {
namespace db {
namespace {

using Ids = std::vector<std::int64_t>;

constexpr std::string_view kChosenReports =
    "SELECT report_id FROM _reports WHERE run_id IN (SELECT value FROM json_each(?))";

/// The first and the last of each series of consecutive ids. The launches of a report are one series.
std::vector<std::pair<std::int64_t, std::int64_t>> series_in(Ids ids) {
  if (!std::ranges::is_sorted(ids)) std::ranges::sort(ids);
  std::vector<std::pair<std::int64_t, std::int64_t>> series;
  for (const std::int64_t id : ids) {
    if (series.empty() || id > series.back().second + 1) series.emplace_back(id, id);
    series.back().second = id;
  }
  return series;
}

/// SQLite's own cascade would also scan, for each deleted row, every table that may use it: that would take
/// an index on each such column, which ingest would pay for.
class Remover {
 public:
  explicit Remover(Connection& db) : db_(db), graph_(db) {}

  /// Deletes the rows in which a column has one of these ids, and their parts.
  void remove(const std::string& name, const std::string& column, const Ids& ids) {
    const Table& table = graph_[name];
    const std::string rows = fmt::format("FROM {} WHERE {} BETWEEN ? AND ?", name, column);
    Ids removed;
    for (const auto& [first, last] : series_in(ids)) {
      note_ids(table, rows, first, last, removed);
      db_.execute("DELETE " + rows, first, last);
    }
    for (const Table::Referrer& part : table.referrers) {
      if (part.is_part) remove(part.table->name, part.column, removed);
    }
  }

  /// These rows of a shared table may have lost their last user.
  void suspect(const std::string& name, const Ids& ids) { suspects_[name].insert(ids.begin(), ids.end()); }

  void remove_unused() {
    while (!suspects_.empty()) {
      // From the end, _value_sets goes before _metric_names, whose check can read all values and should run
      // once.
      auto next = suspects_.extract(std::prev(suspects_.end()));
      const Table& table = graph_[next.key()];
      remove(table.name, table.id_name(), unused(table, std::move(next.mapped())));
    }
  }

 private:
  using IdSet = std::unordered_set<std::int64_t>;

  /// Collects the rows' own ids if they can have parts, and suspects what they use.
  void note_ids(const Table& table, const std::string& rows, std::int64_t first, std::int64_t last,
                Ids& own) {
    std::vector<std::string> columns;
    std::vector<std::pair<IdSet*, std::optional<std::int64_t>>> used;  // with the id that was seen last
    for (const Table::Column& column : table.columns) {
      if (column.target == nullptr || !column.target->is_shared() ||
          column.target->has_part(table, column.name))
        continue;
      columns.push_back(column.name);
      used.emplace_back(&suspects_[column.target->name], std::nullopt);
    }
    const bool has_parts = std::ranges::any_of(table.referrers, &Table::Referrer::is_part);
    if (has_parts) columns.push_back(table.id_name());
    if (columns.empty()) return;
    for (Rows row = db_.query(fmt::format("SELECT {} {}", join(columns, ", "), rows), first, last);
         row.next();) {
      for (int column = 0; auto& [suspects, seen] : used) {
        const std::optional<std::int64_t> id = row.maybe_integer(column++);
        if (id && std::exchange(seen, id) != id) suspects->insert(*id);
      }
      if (has_parts) own.push_back(row.integer(static_cast<int>(used.size())));
    }
  }

  /// It stops once each has shown a user, and otherwise has to read all that could use one.
  Ids unused(const Table& table, IdSet suspects) {
    const auto among = [&](const std::string& from, const std::string& column, std::string_view more) {
      return db_.query(
          fmt::format("SELECT DISTINCT {0} FROM {1} WHERE {0} IN (SELECT value FROM json_each(?)){2}", column,
                      from, more),
          json_ids(suspects));
    };
    // Others find a row by its key, so one without has had a single user.
    Ids found;
    if (!table.key.empty() && !suspects.empty()) {
      const std::string lacks_key = fmt::format(" AND +[{}] IS NULL", table.columns[table.key.front()].name);
      for (Rows row = among(table.name, table.id_name(), lacks_key); row.next();) {
        found.push_back(row.integer(0));
        suspects.erase(found.back());
      }
    }
    // From the end, the summaries of a report come before its actions.
    for (auto user = table.referrers.rbegin(); user != table.referrers.rend() && !suspects.empty(); ++user) {
      if (user->is_part) continue;
      for (Rows row = among(user->table->name, user->column, ""); !suspects.empty() && row.next();)
        suspects.erase(row.integer(0));
    }
    found.insert(found.end(), suspects.begin(), suspects.end());
    return found;
  }

  Connection& db_;
  TableGraph graph_;
  std::map<std::string, IdSet> suspects_;
};

void shrink(Connection& db, const std::function<void(Remover&)>& remove_chosen) {
  // Debian's SQLite would overwrite each freed page with zeros, just before the file loses it.
  db.execute_script("PRAGMA secure_delete = FAST");
  Transaction transaction(db);
  Remover remover(db);
  remove_chosen(remover);
  remover.remove_unused();
  // With FULL, the commit gives back all free pages at once; incremental_vacuum would search their list for
  // each. This pragma takes effect when it is compiled, and EXPLAIN keeps it from being written into the
  // file.
  db.execute_script("EXPLAIN PRAGMA main.auto_vacuum = FULL");
  transaction.commit();
  db.execute_script("EXPLAIN PRAGMA main.auto_vacuum = INCREMENTAL");
  db.execute_script("PRAGMA main.wal_checkpoint(PASSIVE)");
}

/// Deletes runs, and whatever only they used, in one transaction. The file shrinks by as much.
void remove_runs(Connection& db, const Ids& runs) {
  shrink(db, [&](Remover& remover) {
    for (const std::int64_t run : runs) remember_removed_reports(db, RunId{run});
    remover.remove("_runs", "run_id", runs);
    db.execute(
        "DELETE FROM _formats WHERE NOT EXISTS (SELECT 1 FROM _reports r WHERE r.format = _formats.format)");
  });
}

/// Likewise, but deletes only the runs' instance values and cubins, which are most of their bytes.
void thin_runs(Connection& db, const Ids& runs) {
  const std::string chosen = json_ids(runs);
  const auto ids = [&](std::string_view column, std::string_view table) {
    return db.list<std::int64_t>(
        fmt::format("SELECT DISTINCT {0} FROM {1} WHERE {0} NOT NULL AND report_id IN ({2})", column, table,
                    kChosenReports),
        chosen);
  };
  shrink(db, [&](Remover& remover) {
    remover.remove("_instances", "value_set_id", ids("value_set_id", "_actions"));
    remover.suspect("_blobs", ids("cubin_blob_id", "_modules"));
    db.execute(
        fmt::format("UPDATE _modules SET cubin_blob_id = NULL WHERE report_id IN ({})", kChosenReports),
        chosen);
    db.execute(fmt::format(R"(
        INSERT OR IGNORE INTO _diagnostics (report_id, code, message, count)
        SELECT report_id, 'thinned', 'instances and cubins were removed', 1 FROM ({}))",
                           kChosenReports),
               chosen);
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
  db::Ids ids;
  for (const Run& run : db::runs_to_remove(database, options)) {
    ids.push_back(raw(run.id));
    removal.runs.push_back(run.name);
  }
  if (!options.dry_run && !ids.empty()) (options.thin ? db::thin_runs : db::remove_runs)(db, ids);
  if (!options.dry_run) kernels::update_pairs(db);
  removal.bytes_after = db::size_of(db);
  return removal;
}

}  // namespace profdb
