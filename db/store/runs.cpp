#include "db/store/runs.h"

#include <charconv>
#include "base/fail.h"
#include "base/option_name.h"
#include "base/text.h"
#include "base/time.h"

namespace profdb::db {
namespace {

std::optional<RunId> run_named(Connection& db, std::string_view name) {
  return db.find<RunId>("SELECT run_id FROM _runs WHERE name = ?", name);
}

/// A nightly job calls every report "profile", so the next number is found in the index, not by counting up.
std::string unused_name(Connection& db, std::string_view stem) {
  if (!run_named(db, stem)) return std::string(stem);
  auto number = 2 + *db.find<std::int64_t>(
                        "SELECT count(*) FROM _runs WHERE name > ?1 || '-' AND name < ?1 || '-:' "
                        "AND substr(name, length(?1) + 2) NOT GLOB '*[^0-9]*'",
                        stem);
  while (run_named(db, fmt::format("{}-{}", stem, number))) ++number;
  return fmt::format("{}-{}", stem, number);
}

void join_run(Connection& db, RunId run, const RunOptions& options, const std::optional<std::string>& time) {
  Rows row = db.query("SELECT commit_id, branch FROM _runs WHERE run_id = ?", run);
  row.next();
  const auto require_same = [&](int column, std::string_view what, std::string_view given) {
    if (given.empty() || row.is_null(column) || row.text(column) == given) return;
    fail(ErrorKind::InvalidArgument, "run '{}' already has {} '{}', not '{}'; choose another name with {}",
         options.name, what, row.text(column), given, option_name("run"));
  };
  require_same(0, "commit", options.commit);
  require_same(1, "branch", options.branch);
  db.execute(
      "UPDATE _runs SET commit_id = ifnull(?, commit_id), branch = ifnull(?, branch), time = ifnull(?, time) "
      "WHERE run_id = ?",
      unless_empty(options.commit), unless_empty(options.branch), time, run);
}

}  // namespace

RunId open_run(Connection& db, const RunOptions& options, std::string_view default_name,
               std::optional<std::int64_t> default_unix_time) {
  std::optional<std::string> time;
  if (!options.time.empty()) time = format_time(parse_time(options.time));

  std::optional<RunId> run = options.name.empty() ? std::nullopt : run_named(db, options.name);
  if (run) {
    join_run(db, *run, options, time);
  } else {
    run = db.insert<RunId>("INSERT INTO _runs (name, uid, commit_id, branch, time) VALUES (?, ?, ?, ?, ?)",
                           options.name.empty() ? unused_name(db, default_name) : options.name,
                           random_digest(), unless_empty(options.commit), unless_empty(options.branch),
                           time.value_or(format_time(default_unix_time.value_or(current_time()))));
  }
  for (const auto& [key, value] : options.tags) set_tag(db, *run, key, value);
  return *run;
}

void complete_run(Connection& db, RunId run, const RunOptions& facts) {
  if (!facts.commit.empty() || !facts.branch.empty()) {
    db.execute(
        "UPDATE _runs SET commit_id = ifnull(commit_id, ?), branch = ifnull(branch, ?) WHERE run_id = ?",
        unless_empty(facts.commit), unless_empty(facts.branch), run);
  }
  for (const auto& [key, value] : facts.tags) {
    if (!find_tag(db, run, key)) set_tag(db, run, key, value);
  }
}

std::optional<std::int64_t> steps_before_latest(std::string_view name) {
  constexpr std::string_view kBefore = "latest~";
  if (name == "latest") return 0;
  if (name == kBefore) return 1;
  if (!name.starts_with(kBefore)) return std::nullopt;
  std::uint32_t steps = 0;
  const auto [end, error] = std::from_chars(name.data() + kBefore.size(), name.data() + name.size(), steps);
  return error == std::errc() && end == name.data() + name.size() ? std::optional<std::int64_t>(steps)
                                                                  : std::nullopt;
}

RunId find_run(Connection& db, std::string_view name) {
  std::optional<RunId> run = run_named(db, name);
  if (!run)
    run = db.find<RunId>("SELECT run_id FROM _runs WHERE run_id = ?1 AND CAST(run_id AS TEXT) = ?1", name);
  if (const auto back = steps_before_latest(name); back && !run) {
    run = db.find<RunId>("SELECT run_id FROM _runs ORDER BY time DESC, run_id DESC LIMIT 1 OFFSET ?", *back);
    if (!run && *back > 0) {
      fail(ErrorKind::NotFound, "there is no '{}': the database has {}", name,
           count_of(*db.find<std::size_t>("SELECT count(*) FROM _runs"), "run"));
    }
  }
  if (run) return *run;

  fail(ErrorKind::NotFound, "no run is named '{}'; {}", name,
       did_you_mean(name, db.list<std::string>("SELECT name FROM _runs"), "`profdb runs` lists them", "'"));
}

std::string run_name(Connection& db, RunId run) {
  const auto name = db.find<std::string>("SELECT name FROM _runs WHERE run_id = ?", run);
  if (!name) fail(ErrorKind::NotFound, "no run has the id {}", raw(run));
  return *name;
}

std::optional<std::string> find_tag(Connection& db, RunId run, std::string_view key) {
  return db.find<std::string>("SELECT value FROM _run_tags WHERE run_id = ? AND key = ?", run, key);
}

void set_tag(Connection& db, RunId run, std::string_view key, std::string_view value) {
  db.execute("INSERT OR REPLACE INTO _run_tags (run_id, key, value) VALUES (?, ?, ?)", run, key, value);
}

}  // namespace profdb::db
