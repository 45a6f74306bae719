#include <fmt/format.h>

#include <functional>

#include "base/blob.h"
#include "db/objects/object_store.h"
#include "db/store/packed_values.h"
#include "db/store/upkeep/table_graph.h"
#include "profdb/error.h"
#include "profdb/upkeep.h"
#include "schema/schema.h"

namespace profdb {
namespace db {
namespace {

using Messages = std::vector<std::string>;

Messages check_pages(Connection& db) {
  return db.list<std::string>(
      "SELECT integrity_check FROM pragma_integrity_check WHERE integrity_check <> 'ok'");
}

Messages check_references(Connection& db) {
  Messages found = db.list<std::string>(
      "SELECT printf('%d rows of %s refer to missing rows of %s', count(*), \"table\", parent) "
      "FROM pragma_foreign_key_check GROUP BY \"table\", parent "
      "UNION ALL "
      "SELECT printf('report %d lacks some of its actions', report_id) FROM _actions "
      "GROUP BY report_id HAVING count(*) <> max(idx) + 1");
  // Only actions leave these behind, so unused ones are the trace of actions that have gone missing.
  const TableGraph graph(db);
  const auto unused =
      db.find<std::int64_t>(fmt::format("SELECT count(*) FROM ({})", select_unused(graph["_value_sets"])));
  if (unused > 0) found.push_back(fmt::format("{} sets of values belong to no action", *unused));
  return found;
}

/// The ids, in column 0, of the rows that are not sound or cannot even be decoded.
Messages unsound(Rows rows, std::string_view what, const std::function<bool(const Rows&)>& is_sound) {
  Messages found;
  while (rows.next()) {
    try {
      if (is_sound(rows)) continue;
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): reported below
    }
    found.push_back(fmt::format("{} {} is damaged", what, rows.integer(0)));
  }
  return found;
}

Messages check_blobs(Connection& db) {
  return unsound(db.query("SELECT blob_id, digest, compressed FROM _blobs"), "blob",
                 [](const Rows& row) { return digest_of(decompress(row.text(2))).view() == row.text(1); });
}

Messages check_instances(Connection& db) {
  return unsound(
      db.query("SELECT rowid, count, kinds, json, "
               "(SELECT max(idx) + 1 FROM _correlation_ids c WHERE c.id_list_id = i.id_list_id), id_list_id "
               "FROM _instances i"),
      "instance list", [](const Rows& row) {
        return unpack_values(row.text(2), row.text(3)).size() == row.get<std::size_t>(1) &&
               (row.is_null(5) || row.integer(4) == row.integer(1));
      });
}

Messages check_views(Connection& db) {
  Messages found;
  for (const std::string_view view : view_names(view_files())) {
    if (!db.find<int>("SELECT 1 FROM pragma_table_list(?)", view))
      found.push_back(fmt::format("{} is missing", view));
  }
  return found;
}

}  // namespace

}  // namespace db

Check check(const Database& database) {
  db::Connection& db = db::connection_of(database);
  const std::pair<const char*, db::Messages (*)(db::Connection&)> checks[] = {
      {"pages", db::check_pages},
      {"references", db::check_references},
      {"contents", db::check_blobs},
      {"contents", db::check_instances},
      {"views", db::check_views}};

  const db::Transaction snapshot(db, db::Transaction::Kind::Snapshot);
  Check result{db.path()};
  for (const auto& [name, find_problems] : checks) {
    try {
      for (std::string& message : find_problems(db)) result.problems.push_back({name, std::move(message)});
    } catch (const Error& error) {
      result.problems.push_back({name, error.what()});
    }
  }
  return result;
}

}  // namespace profdb
