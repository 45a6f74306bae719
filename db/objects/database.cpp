#include "profdb/database.h"

#include "base/fail.h"
#include "db/objects/object_store.h"
#include "db/store/runs.h"

namespace profdb {
namespace {

std::shared_ptr<db::ObjectStore> open_store(const std::filesystem::path& path, db::OpenMode mode) {
  return std::make_shared<db::ObjectStore>(std::make_shared<db::Connection>(path, mode));
}

std::map<std::string, std::string> tags_of(db::Connection& db, RunId run) {
  std::map<std::string, std::string> tags;
  for (db::Rows row = db.query("SELECT key, value FROM _run_tags WHERE run_id = ?", run); row.next();) {
    tags.emplace(row.text(0), row.text(1));
  }
  return tags;
}

}  // namespace

Database Database::open(const std::filesystem::path& path, Access access) {
  if (path.empty()) fail(ErrorKind::InvalidArgument, "the path of the database is empty");
  if (access == Access::Write) return Database(open_store(path, db::OpenMode::Write));
  return Database(open_store(path, access == Access::Read ? db::OpenMode::Read : db::OpenMode::Create));
}

Database Database::temporary() { return Database(open_store({}, db::OpenMode::Create)); }

std::vector<Run> Database::runs() const {
  std::vector<Run> runs;
  db::Rows row =
      store_->db().query("SELECT run_id, name, commit_id, branch, time FROM _runs ORDER BY time, run_id");
  const auto text = [&](int column) { return row.get<std::string>(column); };
  while (row.next()) {
    const auto id = row.get<RunId>(0);
    runs.push_back({id, text(1), text(2), text(3), text(4), tags_of(store_->db(), id)});
  }
  return runs;
}

std::vector<Report> Database::reports(std::optional<RunId> run) const {
  std::vector<Report> reports;
  db::Rows row = store_->db().query(R"(
      SELECT report_id, run_id, path, format, tool_version FROM _reports
      WHERE ?1 IS NULL OR run_id = ?1 ORDER BY report_id)",
                                    run);
  const auto text = [&](int column) { return row.get<std::string>(column); };
  while (row.next()) reports.push_back({row.get<ReportId>(0), row.get<RunId>(1), text(2), text(3), text(4)});
  return reports;
}

RunId Database::find_run(std::string_view name) const { return db::find_run(store_->db(), name); }

std::shared_ptr<IContext> Database::report(ReportId id) const { return store_->report(id); }

std::shared_ptr<IAction> Database::action(ActionId id) const { return store_->action(id); }

}  // namespace profdb
