#include "db/kernels/pair_scope.h"

#include <sqlite3.h>

#include "db/store/temporary_objects.h"
#include "profdb/error.h"

namespace profdb::kernels {
namespace {

void previous_action(sqlite3_context* context, int /*count*/, sqlite3_value** args) {
  try {
    const auto found =
        static_cast<Predecessors*>(sqlite3_user_data(context))->of(ActionId{sqlite3_value_int64(args[0])});
    found ? sqlite3_result_int64(context, raw(found->previous_action)) : sqlite3_result_null(context);
  } catch (const std::exception& error) {
    sqlite3_result_error(context, error.what(), -1);
  }
}

}  // namespace

PairScope::PairScope(db::Connection& db, std::vector<Alias> aliases)
    : db_(db), predecessors_(db, std::move(aliases)) {
  if (predecessors_.reads_stored()) return;
  hold_.emplace(db);
  sqlite3_create_function(db.handle(), "_previous_action", 1, SQLITE_UTF8, &predecessors_, previous_action,
                          nullptr, nullptr);
  // A view in `temp` hides the one in `main`.
  const db::TemporaryObjects allowed(db);
  db.execute_script(R"(
      CREATE TEMP VIEW previous_actions AS
      SELECT a.action_id, a.run_id, p.action_id AS previous_action_id, p.run_id AS previous_run_id, p.run_name AS previous_run
      FROM actions a CROSS JOIN main.actions p ON p.action_id = _previous_action(a.action_id))");
}

PairScope::~PairScope() {
  if (!hold_) return;
  try {
    const db::TemporaryObjects allowed(db_);
    db_.execute_script("DROP VIEW temp.previous_actions");
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it goes with the connection at the latest
  }
  sqlite3_create_function(db_.handle(), "_previous_action", 1, SQLITE_UTF8, nullptr, nullptr, nullptr,
                          nullptr);
}

}  // namespace profdb::kernels
