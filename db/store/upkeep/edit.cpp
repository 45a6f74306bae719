#include "db/store/upkeep/edit.h"

#include <algorithm>

#include "base/fail.h"
#include "base/option_name.h"
#include "base/time.h"
#include "db/kernels/predecessors.h"
#include "db/objects/object_store.h"
#include "db/store/runs.h"
#include "db/store/upkeep/private_details.h"
#include "db/store/upkeep/tombstones.h"

namespace profdb {
namespace db {
namespace {

using Text = std::optional<std::string>;

struct Field {
  std::string_view name;
  std::string_view column;
  std::string EditOptions::* value;
  bool may_be_unset;
};

constexpr Field kFields[] = {{"name", "name", &EditOptions::name, false},
                             {"commit", "commit_id", &EditOptions::commit, true},
                             {"branch", "branch", &EditOptions::branch, true},
                             {"time", "time", &EditOptions::time, false},
                             {"note", "user_note", &EditOptions::note, true}};

/// What the run's reports say, which can only be cleared.
struct ReportField {
  std::string_view name;
  std::vector<std::string> (*clear)(Connection&, RunId);
};

constexpr ReportField kReportFields[] = {{"command_line", clear_command_lines}, {"host", clear_hosts}};

void refuse_contradictions(const EditOptions& options) {
  for (const std::string& name : options.unset) {
    if (std::ranges::count(kReportFields, std::string_view(name), &ReportField::name) > 0) continue;
    const Field* field = std::ranges::find(kFields, std::string_view(name), &Field::name);
    if (field == std::end(kFields) || !field->may_be_unset) {
      fail(ErrorKind::InvalidArgument, "{} takes commit, branch, note, command_line or host, not '{}'",
           option_name("unset"), name);
    }
    if (!(options.*field->value).empty())
      fail(ErrorKind::InvalidArgument, "the {} is both set and unset", name);
  }
  for (const std::string& key : options.untag) {
    if (options.tags.contains(key))
      fail(ErrorKind::InvalidArgument, "the tag '{}' is both set and removed", key);
  }
  if (options.tags.contains("")) fail(ErrorKind::InvalidArgument, "the key of a tag is empty");
}

}  // namespace

Edit edit_run(Connection& db, RunId run, const EditOptions& options) {
  refuse_contradictions(options);
  if (db.find<RunId>("SELECT run_id FROM _runs WHERE name = ? AND run_id <> ?", options.name, run)) {
    fail(ErrorKind::InvalidArgument, "another run is already named '{}'", options.name);
  }
  EditOptions wanted = options;
  if (!wanted.time.empty()) wanted.time = format_time(parse_time(wanted.time));

  Edit done;
  for (const Field& field : kFields) {
    const bool is_unset = std::count(wanted.unset.begin(), wanted.unset.end(), field.name) > 0;
    if (!is_unset && (wanted.*field.value).empty()) continue;
    const Text before =
        db.find<std::string>(fmt::format("SELECT {} FROM _runs WHERE run_id = ?", field.column), run);
    const Text after = is_unset ? Text() : Text(wanted.*field.value);
    if (before == after) continue;
    db.execute(fmt::format("UPDATE _runs SET {} = ? WHERE run_id = ?", field.column), after, run);
    done.changes.push_back({std::string(field.name), before, after});
  }
  for (const ReportField& field : kReportFields) {
    if (std::count(wanted.unset.begin(), wanted.unset.end(), field.name) == 0) continue;
    for (const std::string& before : field.clear(db, run))
      done.changes.push_back({std::string(field.name), before, std::nullopt});
  }
  done.run = run_name(db, run);
  for (const auto& [key, value] : wanted.tags) {
    const Text before = find_tag(db, run, key);
    if (before == value) continue;
    set_tag(db, run, key, value);
    done.changes.push_back({"tag " + key, before, value});
  }
  for (const std::string& key : wanted.untag) {
    const Text before = find_tag(db, run, key);
    if (!before) fail(ErrorKind::NotFound, "the run has no tag '{}', so nothing was changed", key);
    db.execute("DELETE FROM _run_tags WHERE run_id = ? AND key = ?", run, key);
    remember_removed_tag(db, run, key);
    done.changes.push_back({"tag " + key, before, std::nullopt});
  }
  return done;
}

}  // namespace db

Edit edit(const Database& database, std::string_view run, const EditOptions& options) {
  db::Connection& db = db::connection_of(database);
  db::Transaction transaction(db);
  Edit done = db::edit_run(db, db::find_run(db, run), options);
  transaction.commit();
  kernels::update_pairs(db);
  return done;
}

}  // namespace profdb
