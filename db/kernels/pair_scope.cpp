#include "db/kernels/pair_scope.h"

#include <sqlite3.h>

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
  view_.emplace(db, "previous_actions", R"(
      SELECT a.action_id, a.run_id, p.action_id AS previous_action_id, p.run_id AS previous_run_id, p.run_name AS previous_run
      FROM actions a CROSS JOIN main.actions p ON p.action_id = _previous_action(a.action_id))");
  sqlite3_create_function(db.handle(), "_previous_action", 1, SQLITE_UTF8, &predecessors_, previous_action,
                          nullptr, nullptr);
}

PairScope::~PairScope() {
  if (view_)
    sqlite3_create_function(db_.handle(), "_previous_action", 1, SQLITE_UTF8, nullptr, nullptr, nullptr,
                            nullptr);
}

}  // namespace profdb::kernels
