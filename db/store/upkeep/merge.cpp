#include <sqlite3.h>

#include <algorithm>
#include <set>

#include "base/fail.h"
#include "base/option_name.h"
#include "base/text.h"
#include "db/kernels/predecessors.h"
#include "db/objects/object_store.h"
#include "db/store/metric_index.h"
#include "db/store/reports.h"
#include "db/store/runs.h"
#include "db/store/upkeep/remove.h"
#include "db/store/upkeep/row_copier.h"
#include "db/store/upkeep/table_graph.h"
#include "db/store/upkeep/tombstones.h"
#include "profdb/upkeep.h"

namespace profdb {
namespace db {
namespace {

/// Copies what the target lacks of one run, in a transaction of its own.
class RunMerger {
 public:
  RunMerger(Connection& target, Connection& source, const TableGraph& graph, const MergeOptions& options,
            RunId run)
      : target_(target),
        source_(source),
        graph_(graph),
        options_(options),
        copier_(source, target),
        run_(run),
        uid_(source.find<std::string>("SELECT uid FROM _runs WHERE run_id = ?", run).value_or("")),
        outcome_{.name = options.prefix + run_name(source, run)} {}

  MergedRun merge() {
    using enum MergedRun::Status;
    Transaction transaction(target_);
    const std::int64_t changes_before = sqlite3_total_changes64(target_.handle());
    sort_reports();

    std::optional<RunId> copy = target_.find<RunId>("SELECT run_id FROM _runs WHERE uid = ?", BlobView{uid_});
    if (!copy && new_reports_.empty() && removed_reports_ > 0) return {outcome_.name, Removed};
    const bool is_new = !copy && (!new_reports_.empty() || holders_.empty());
    if (is_new && target_.find<RunId>("SELECT run_id FROM _runs WHERE name = ?", outcome_.name)) {
      return {outcome_.name, Conflict};
    }
    // If all its reports are here already, the run that has them stands in for it.
    if (!copy) copy = is_new ? add_run() : *holders_.begin();
    copier_.equate(graph_["_runs"], raw(run_), raw(*copy));
    fill_columns(*copy);
    add_tags(*copy);
    for (const ReportId report : new_reports_)
      index_report(target_, ReportId{copier_.copy(graph_["_reports"], raw(report))});
    note_places(*copy);

    const bool has_changed = sqlite3_total_changes64(target_.handle()) != changes_before;
    outcome_.status = is_new ? Added : has_changed ? Extended : Present;
    transaction.commit();
    return outcome_;
  }

 private:
  /// Content is stored once, so a report that the target has, in whatever run, stays where it is.
  void sort_reports() {
    bool is_thinned_here = false;
    for (Rows row = source_.query("SELECT report_id, digest FROM _reports WHERE run_id = ?", run_);
         row.next();) {
      const auto report = row.get<ReportId>(0);
      const std::string_view digest = row.text(1);
      if (const std::optional<StoredReport> held = find_report(target_, digest)) {
        holders_.insert(held->run);
        is_thinned_here |= is_thinned(target_, held->id) && !is_thinned(source_, report);
        update_report(copier_, graph_, report, held->id);
      } else if (!options_.restore && was_report_removed(target_, digest)) {
        ++removed_reports_;
      } else {
        new_reports_.push_back(report);
      }
    }
    if (is_thinned_here) {
      note("it is thinned here; to get its instances back, remove it and merge with {}",
           option_name("restore"));
    }
    if (removed_reports_ > 0) {
      note("left out {} that had been removed here; {} undoes a removal",
           count_of(removed_reports_, "report"), option_name("restore"));
    }
  }

  RunId add_run() {
    const Table& runs = graph_["_runs"];
    RowCopier::Row row = copier_.read(runs, raw(run_));
    row[runs.position_of("name")] = outcome_.name;
    return RunId{copier_.insert(runs, std::move(row))};
  }

  /// Covers every column that the table has. What the target already says about the run stands.
  void fill_columns(RunId copy) {
    const Table& runs = graph_["_runs"];
    const RowCopier::Row theirs = copier_.read(runs, raw(run_));
    for (std::size_t i = 0; i < theirs.size(); ++i) {
      const Table::Column& column = runs.columns[i];
      const bool identifies = i == runs.id || column.name == "name" || column.name == "uid";
      if (identifies || std::holds_alternative<std::monostate>(theirs[i])) continue;
      const Cell value = copier_.translated(column, theirs[i]);
      target_.execute(
          fmt::format("UPDATE _runs SET [{0}] = ? WHERE run_id = ? AND [{0}] IS NULL", column.name), value,
          copy);
      Rows differing = target_.query(
          fmt::format("SELECT [{0}], ?1 FROM _runs WHERE run_id = ?2 AND [{0}] <> ?1", column.name), value,
          copy);
      if (differing.next()) {
        note("its {} stays '{}' here, though it is '{}' there", column.name, differing.text(0),
             differing.text(1));
      }
    }
  }

  void add_tags(RunId copy) {
    for (Rows tag = source_.query("SELECT key, value FROM _run_tags WHERE run_id = ?", run_); tag.next();) {
      const std::optional<std::string> here = find_tag(target_, copy, tag.text(0));
      if (!here && (options_.restore || !was_tag_removed(target_, copy, tag.text(0)))) {
        set_tag(target_, copy, tag.text(0), tag.text(1));
      }
      if (here && *here != tag.text(1)) {
        note("its tag {} stays '{}' here, though it is '{}' there", tag.text(0), *here, tag.text(1));
      }
    }
  }

  void note_places(RunId copy) {
    if (const std::string name = run_name(target_, copy); name != outcome_.name)
      note("it is here as '{}'", name);
    for (const RunId holder : holders_) {
      if (holder != copy) note("some of its reports stay in the run '{}'", run_name(target_, holder));
    }
  }

  template <class... Args>
  void note(fmt::format_string<Args...> text, Args&&... args) {
    outcome_.notes.push_back(fmt::format(text, std::forward<Args>(args)...));
  }

  Connection& target_;
  Connection& source_;
  const TableGraph& graph_;
  const MergeOptions& options_;
  RowCopier copier_;
  RunId run_;
  std::string uid_;
  MergedRun outcome_;

  std::vector<ReportId> new_reports_;
  std::size_t removed_reports_ = 0;
  std::set<RunId> holders_;  ///< The target's runs that have some of its reports.
};

void require_same_columns(const TableGraph& graph, Connection& source) {
  const TableGraph theirs(source);
  for (const auto& [name, table] : graph.tables()) {
    if (theirs.tables().contains(name) && theirs[name].column_list() == table.column_list()) continue;
    fail(ErrorKind::BadInput, "{}: its table {} has other columns than the one here, so nothing was merged",
         source.path().string(), name);
  }
}

/// Such as the catalogue of metric descriptions.
void merge_tables_of_no_run(Connection& target, Connection& source, const TableGraph& graph) {
  Transaction transaction(target);
  RowCopier copier(source, target);
  const std::vector<std::string> indexed_here = indexed_metrics(target);
  for (const std::string& name : indexed_metrics(source)) {
    if (!std::ranges::binary_search(indexed_here, name)) add_metric_index(target, name);
  }
  for (const auto& [name, table] : graph.tables()) {
    if (!table.has_owner && table.referrers.empty() && name.starts_with('_'))
      copier.copy_where(table, "true", {});
  }
  transaction.commit();
}

}  // namespace

}  // namespace db

bool Merge::is_complete() const {
  return std::ranges::all_of(databases, [](const MergedDatabase& other) {
    return other.error.empty() &&
           std::ranges::count(other.runs, MergedRun::Status::Conflict, &MergedRun::status) == 0;
  });
}

Merge merge(const Database& database, const std::vector<std::filesystem::path>& others,
            const MergeOptions& options) {
  db::Connection& target = db::connection_of(database);
  Merge result;
  for (const std::filesystem::path& path : others) {
    const auto finished = static_cast<double>(result.databases.size());
    MergedDatabase& other = result.databases.emplace_back(MergedDatabase{.path = path});
    try {
      db::Connection source(path, db::OpenMode::Read);
      if (file_size(path) == 0) fail(ErrorKind::BadInput, "{}: the file is empty", path.string());
      const db::Transaction snapshot(source, db::Transaction::Kind::Snapshot);
      const db::TableGraph graph(target);
      db::require_same_columns(graph, source);
      db::merge_tables_of_no_run(target, source, graph);
      const std::vector<RunId> runs = source.list<RunId>("SELECT run_id FROM _runs ORDER BY run_id");
      for (const RunId run : runs) {
        other.runs.push_back(db::RunMerger(target, source, graph, options, run).merge());
        const double done = static_cast<double>(other.runs.size()) / static_cast<double>(runs.size());
        if (options.on_progress) options.on_progress((finished + done) / static_cast<double>(others.size()));
      }
    } catch (const Error& error) {
      other.error = error.what();
    }
  }
  kernels::update_pairs(target);
  return result;
}

}  // namespace profdb
