#include "profdb/database.h"

#include <sqlite3.h>

#include "base/fail.h"
#include "db/objects/object_store.h"
#include "db/store/open_file.h"
#include "db/store/runs.h"

namespace profdb {
namespace {

std::shared_ptr<db::ObjectStore> open_store(const std::filesystem::path& path, db::OpenMode mode) {
  return std::make_shared<db::ObjectStore>(std::make_shared<db::Connection>(path, mode));
}

}  // namespace

Database Database::open(const std::filesystem::path& path, Access access) {
  if (path.empty()) fail(ErrorKind::InvalidArgument, "the path of the database is empty");
  if (access == Access::Write) return Database(open_store(path, db::OpenMode::Write));
  return Database(open_store(path, access == Access::Read ? db::OpenMode::Read : db::OpenMode::Create));
}

Database Database::temporary() { return Database(open_store({}, db::OpenMode::Create)); }

Database db::temporary_copy_of(const Database& database) {
  Database copy = Database::temporary();
  Connection& source = connection_of(database);
  const Connection::Hold hold(source);
  if (const int code = copy_pages(source.handle(), connection_of(copy).handle(), source.path());
      code != SQLITE_OK)
    fail(ErrorKind::Storage, "{}: cannot make a temporary copy: {}", source.path().string(),
         sqlite3_errstr(code));
  return copy;
}

std::vector<Run> Database::runs() const {
  db::Connection& db = store_->db();
  auto runs =
      db.rows<Run, 5>("SELECT run_id, name, commit_id, branch, time FROM _runs ORDER BY time, run_id");
  for (Run& run : runs)
    run.tags = db.map<std::string, std::string>("SELECT key, value FROM _run_tags WHERE run_id = ?", run.id);
  return runs;
}

std::vector<Report> Database::reports(std::optional<RunId> run) const {
  return store_->db().rows<Report, 5>(R"(
      SELECT report_id, run_id, path, format, tool_version FROM _reports
      WHERE ?1 IS NULL OR run_id = ?1 ORDER BY report_id)",
                                      run);
}

RunId Database::find_run(std::string_view name) const { return db::find_run(store_->db(), name); }

std::shared_ptr<IContext> Database::report(ReportId id) const { return store_->report(id); }

std::shared_ptr<IAction> Database::action(ActionId id) const { return store_->action(id); }

}  // namespace profdb
