#include "db/store/migrate.h"

#include <sqlite3.h>

#include <algorithm>
#include <chrono>
#include <string>
#include <thread>
#include <vector>

#include "base/fail.h"
#include "base/notice.h"
#include "db/kernels/predecessors.h"
#include "db/store/progress_handler.h"
#include "db/store/users_objects.h"
#include "db/store/writer/digests.h"
#include "db/summary/launch_kinds.h"
#include "db/summary/launch_summary.h"
#include "db/timeline/summary.h"

namespace profdb::db {
namespace {

/// The settings that live in the file, and can only be made outside a transaction.
void prepare_new_file(Connection& db) {
  // Changing the journal mode takes a lock that SQLite does not wait for, so processes that create one
  // database together must retry.
  constexpr const char* kSettings =
      "PRAGMA synchronous = OFF; PRAGMA page_size = 4096; "
      "PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL;";
  while (sqlite3_exec(db.handle(), kSettings, nullptr, nullptr, nullptr) == SQLITE_BUSY) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

void run_steps(Connection& db, int version, std::span<const EmbeddedFile> migrations,
               std::span<const EmbeddedFile> views) {
  const auto is_done = [&](const EmbeddedFile& file) { return version_of(file) <= version; };
  const std::span<const EmbeddedFile> due(std::ranges::find_if_not(migrations, is_done), migrations.end());
  constexpr int kInstructionsBetweenLooks = 1000;
  const auto start = std::chrono::steady_clock::now();
  std::size_t step = 1;
  NoticeTimer timer;
  const ProgressHandler progress(db, kInstructionsBetweenLooks, [&] {
    if (version == 0 || !timer.is_due()) return false;
    const auto taken = std::chrono::round<std::chrono::seconds>(std::chrono::steady_clock::now() - start);
    notify(fmt::format("{}: upgrading, at step {} of {} after {} s", db.path().string(), step, due.size() + 1,
                       taken.count()));
    return false;
  });
  for (; step <= due.size(); ++step) db.execute_script(due[step - 1].text);
  for (const EmbeddedFile& file : views) db.execute_script(file.text);

  if (version == 1) summarize_all_launches(db);
  if (version != 1 && version != 2) return;
  renew_digests(db);
  demangle_traced_kernels(db);
  summarize_all_traces(db);
  store_all_launch_kinds(db);
}

}  // namespace

int format_version(Connection& db) {
  Rows row = db.query(
      "SELECT application_id, user_version, EXISTS (SELECT * FROM sqlite_schema) "
      "FROM pragma_application_id, pragma_user_version");
  row.next();
  const bool empty = row.integer(0) == 0 && row.integer(1) == 0 && row.integer(2) == 0;
  if (!empty && (row.integer(0) != kApplicationId || row.integer(1) < 1)) {
    fail(ErrorKind::BadInput, "{}: not a profdb database, so it was left alone; name another file",
         db.path().string());
  }
  return row.get<int>(1);
}

int known_format_version(Connection& db, std::span<const EmbeddedFile> migrations) {
  const int version = format_version(db);
  if (const int newest = version_of(migrations.back()); version > newest) {
    fail(ErrorKind::BadInput,
         "{}: written by a newer profdb (format version {}; this one reads up to {}); upgrade profdb",
         db.path().string(), version, newest);
  }
  return version;
}

void migrate(Connection& db, std::span<const EmbeddedFile> migrations, std::span<const EmbeddedFile> views) {
  const Connection::Hold hold(db);
  const int newest = version_of(migrations.back());
  int version = known_format_version(db, migrations);
  if (version == newest) return;
  if (version == 0) prepare_new_file(db);

  Transaction transaction(db);
  version = known_format_version(db, migrations);  // another process may have come first
  if (version == newest) return;
  const bool is_users_file = version > 0 && !db.is_temporary();
  if (is_users_file) {
    notify(fmt::format("{}: upgrading it from format {} to {}, which older versions of profdb cannot open",
                       db.path().string(), version, newest));
  }
  UsersObjects theirs(db, view_names_of_format(version), view_names(views),
                      fmt::format("_before_format_{}", newest));
  run_steps(db, version, migrations, views);
  if (is_users_file) kernels::Predecessors(db, {}).store();
  const std::vector<std::string> changes = theirs.restore();
  db.execute_script(
      fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", kApplicationId, newest));
  transaction.commit();
  for (const std::string& change : changes) notify(fmt::format("{}: {}", db.path().string(), change));
}

}  // namespace profdb::db
