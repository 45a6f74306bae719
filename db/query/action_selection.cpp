#include "db/query/action_selection.h"

#include <fmt/format.h>

#include "db/store/temporary_objects.h"

namespace profdb::db {

std::string ActionSelection::condition() const {
  std::string text;
  if (run) text += "a.report_id IN (SELECT report_id FROM _reports WHERE run_id = ?) AND ";
  if (report) text += "a.report_id = ? AND ";
  if (action) text += "a.action_id = ? AND ";
  return text + nvtx.on_state("a.nvtx_state_id").sql;
}

std::vector<Cell> ActionSelection::values() const {
  std::vector<Cell> cells;
  if (run) cells.emplace_back(raw(*run));
  if (report) cells.emplace_back(raw(*report));
  if (action) cells.emplace_back(raw(*action));
  for (std::string& name : nvtx.on_state("a.nvtx_state_id").values) cells.emplace_back(std::move(name));
  return cells;
}

Rows ActionSelection::query(Connection& db, std::string_view sql) const {
  const std::vector<Cell> cells = values();
  return db.query_with(sql, std::vector<Param>(cells.begin(), cells.end()));
}

bool selects_any(Connection& db, const ActionSelection& selection) {
  return selection.query(db, "SELECT 1 FROM _actions a WHERE " + selection.condition()).next();
}

std::optional<std::string> why_nothing_matches(Connection& db, const ActionSelection& selection) {
  if (selection.nvtx.empty() || selects_any(db, selection)) return std::nullopt;
  return explain_no_match(db, selection);
}

void narrow_views(Connection& db, const ActionSelection& selection) {
  // A view cannot have parameters, so the selection goes into a table. Names in `temp` hide those in `main`.
  const TemporaryObjects allowed(db);
  db.execute_script("CREATE TEMP TABLE _selected (action_id INTEGER PRIMARY KEY)");
  selection
      .query(db, "INSERT INTO _selected (action_id) SELECT action_id FROM _actions a WHERE " +
                     selection.condition())
      .next();
  for (const std::string& view : db.list<std::string>(R"(
      SELECT format('"%w"', s.name) FROM main.sqlite_schema s, pragma_table_info(s.name, 'main') c
      WHERE s.type = 'view' AND c.name = 'action_id')")) {
    db.execute_script(fmt::format(
        "CREATE TEMP VIEW IF NOT EXISTS {0} AS SELECT * FROM main.{0} WHERE action_id IN _selected", view));
  }
}

}  // namespace profdb::db
