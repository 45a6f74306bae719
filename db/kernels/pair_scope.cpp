#include "db/kernels/pair_scope.h"

#include "sql/define.h"

namespace profdb::kernels {

PairScope::PairScope(db::Connection& db, std::vector<Alias> aliases)
    : db_(db), predecessors_(db, std::move(aliases)) {
  if (predecessors_.reads_stored() ||
      db.find<int>("SELECT 1 FROM temp.sqlite_master WHERE name = 'previous_actions'"))
    return;
  view_.emplace(db, "previous_actions", R"(
      SELECT a.action_id, a.run_id, p.action_id AS previous_action_id, p.run_id AS previous_run_id, p.run_name AS previous_run
      FROM actions a CROSS JOIN main.actions p ON p.action_id = _previous_action(a.action_id))");
  setups_.emplace(db, "previous_setups", R"(
      SELECT * FROM previous_actions WHERE _is_first_of_setup(action_id))");
  sql::define(db.handle(), "_is_first_of_setup", 1, sql::Uses::Tables, [this](const sql::Arguments& args) {
    const auto found = predecessors_.of(ActionId{args.integer(0)});
    return found && db_.find<std::int64_t>("SELECT idx FROM main._actions WHERE action_id = ?",
                                           args.integer(0)) == found->first_idx;
  });
  sql::define(db.handle(), "_previous_action", 1, sql::Uses::Tables, [this](const sql::Arguments& args) {
    const auto found = predecessors_.of(ActionId{args.integer(0)});
    return found ? Cell(raw(found->previous_action)) : Cell();
  });
}

PairScope::~PairScope() {
  if (!view_) return;
  for (const char* name : {"_previous_action", "_is_first_of_setup"})
    sql::define(db_.handle(), name, 1, sql::Uses::Tables, nullptr);
}

}  // namespace profdb::kernels
