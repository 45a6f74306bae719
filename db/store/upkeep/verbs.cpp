// The functions of profdb/upkeep.h that work on a Database.

#include <algorithm>
#include <set>

#include "base/fail.h"
#include "base/option_name.h"
#include "db/kernels/predecessors.h"
#include "db/objects/object_store.h"
#include "db/store/runs.h"
#include "db/store/upkeep/check.h"
#include "db/store/upkeep/edit.h"
#include "db/store/upkeep/merge.h"
#include "db/store/upkeep/remove.h"
#include "profdb/upkeep.h"

namespace profdb {
namespace {

namespace fs = std::filesystem;

std::uint64_t size_of(db::Connection& db) {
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
    if (const std::string found = db::run_name(database.store().db(), run); found != name) {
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

Database open_to_change(const fs::path& path) {
  // Opening a missing file for reading gives the error.
  return Database::open(path, exists(path) ? Database::Access::Create : Database::Access::Read);
}

Edit edit(const Database& database, std::string_view run, const EditOptions& options) {
  db::Connection& db = database.store().db();
  db::Transaction transaction(db);
  Edit done = db::edit_run(db, db::find_run(db, run), options);
  transaction.commit();
  kernels::update_pairs(db);
  return done;
}

Removal remove(const Database& database, const RemoveOptions& options) {
  db::Connection& db = database.store().db();
  const db::Connection::Hold one_turn(db);
  Removal removal{.thin = options.thin, .dry_run = options.dry_run, .bytes_before = size_of(db)};
  std::vector<RunId> ids;
  for (const Run& run : runs_to_remove(database, options)) {
    ids.push_back(run.id);
    removal.runs.push_back(run.name);
  }
  if (!options.dry_run && !ids.empty()) (options.thin ? db::thin_runs : db::remove_runs)(db, ids);
  if (!options.dry_run) kernels::update_pairs(db);
  removal.bytes_after = size_of(db);
  return removal;
}

bool Merge::is_complete() const {
  return std::ranges::all_of(databases, [](const MergedDatabase& other) {
    return other.error.empty() &&
           std::ranges::count(other.runs, MergedRun::Status::Conflict, &MergedRun::status) == 0;
  });
}

Merge merge(const Database& database, const std::vector<fs::path>& others, const MergeOptions& options) {
  Merge result;
  for (const fs::path& path : others) {
    const auto finished = static_cast<double>(result.databases.size());
    MergedDatabase& other = result.databases.emplace_back(MergedDatabase{.path = path});
    try {
      db::Connection source(path, db::OpenMode::Read);
      if (file_size(path) == 0) fail(ErrorKind::BadInput, "{}: the file is empty", path.string());
      db::merge_database(database.store().db(), source, options, [&](const MergedRun& run, double done) {
        other.runs.push_back(run);
        if (options.on_progress) options.on_progress((finished + done) / static_cast<double>(others.size()));
      });
    } catch (const Error& error) {
      other.error = error.what();
    }
  }
  kernels::update_pairs(database.store().db());
  return result;
}

Check check(const Database& database) {
  db::Connection& db = database.store().db();
  return {db.path(), db::check_database(db)};
}

Backup backup(const Database& database, const fs::path& copy) {
  return backup(database.store().db().path(), copy);
}

}  // namespace profdb
