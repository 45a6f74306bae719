#include "db/store/upkeep/private_details.h"

#include <SQLiteCpp/Database.h>
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/protobuf.h"
#include "db/store/sqlite_error.h"
#include "db/store/stored_value.h"
#include "db/store/writer/shared_rows.h"
#include "gpu/ncu_format/session_fields.h"
#include "sql/functions.h"

namespace profdb::db {
namespace {

using TableAndColumn = std::pair<std::string_view, std::string_view>;

constexpr TableAndColumn kCommandLineColumns[] = {{"_reports", "command_line"},
                                                  {"_report_properties", "value"}};
constexpr std::string_view kOfRun = "report_id IN (SELECT report_id FROM _reports WHERE run_id = ?1)";

std::string without_host_names(std::string_view machine) {
  namespace session = ncu_format::session;
  protobuf::Encoder rest;
  for (protobuf::Message field(machine); field.next();) {
    if (const std::uint32_t number = field.number(); number == session::kHost || number == session::kTarget) {
      rest.bytes(number, protobuf::without_field(field.bytes(), session::kSystemName));
    } else {
      rest.encoded(field.encoded());
    }
  }
  return rest.take();
}

/// Other runs may share the blob, so this one gets a new one.
void clear_hosts_of_machines(Connection& db, RunId run) {
  for (const std::int64_t old : db.list<std::int64_t>(
           "SELECT DISTINCT machine_blob_id FROM _reports WHERE run_id = ? AND machine_blob_id NOT NULL",
           run)) {
    const std::int64_t cleared = SharedRows(db).blob(make_blob(without_host_names(read_blob(db, old))));
    db.execute("UPDATE _reports SET machine_blob_id = ? WHERE run_id = ? AND machine_blob_id = ?", cleared,
               run, old);
    db.execute(
        "DELETE FROM _blobs WHERE blob_id = ?1 AND NOT EXISTS (SELECT 1 FROM _reports WHERE machine_blob_id "
        "= ?1)",
        old);
  }
}

/// SQLite leaves deleted bytes in its pages, and also copies of the rows that it has moved between pages. So
/// these small tables are written anew, over zeros.
void overwrite_tables(Connection& db) {
  for (const std::string_view table : {"_reports", "_report_properties", "_processes"}) {
    db.execute_script(fmt::format(R"(
        CREATE TEMP TABLE kept AS SELECT * FROM {0};
        DELETE FROM {0};
        INSERT INTO {0} SELECT * FROM temp.kept;
        DROP TABLE temp.kept)",
                                  table));
  }
}

}  // namespace

bool holds_command_lines(std::string_view table, std::string_view column) {
  return std::ranges::count(kCommandLineColumns, TableAndColumn(table, column)) > 0;
}

void mask_secrets_in_copy(const std::filesystem::path& file, const std::filesystem::path& name) {
  try {
    SQLite::Database copy(file.string(), SQLite::OPEN_READWRITE);
    sql::register_functions(copy.getHandle());
    copy.exec("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF");
    int changes = 0;
    for (const auto& [table, column] : kCommandLineColumns) {
      changes += copy.exec(fmt::format(
          "UPDATE {0} SET {1} = _mask_secrets({1}) WHERE {1} <> _mask_secrets({1})", table, column));
    }
    if (changes > 0) copy.exec("VACUUM");  // or the old text would stay in the unused parts of pages
  } catch (const SQLite::Exception& error) {
    throw_sqlite_error(name, error.getErrorCode(), error.what());
  }
}

std::vector<std::string> clear_command_lines(Connection& db, RunId run) {
  auto cleared = db.list<std::string>(fmt::format(R"(
      SELECT _mask_secrets(command_line) FROM _reports WHERE run_id = ?1 AND command_line NOT NULL
      UNION SELECT _mask_secrets(value) FROM _report_properties WHERE {} AND name GLOB 'program.*')",
                                                  kOfRun),
                                      run);
  db.execute_script("PRAGMA secure_delete = ON");
  db.execute("UPDATE _reports SET command_line = NULL WHERE run_id = ?", run);
  db.execute(fmt::format("DELETE FROM _report_properties WHERE {} AND name GLOB 'program.*'", kOfRun), run);
  overwrite_tables(db);
  return cleared;
}

std::vector<std::string> clear_hosts(Connection& db, RunId run) {
  const std::string names =
      fmt::format("_report_properties WHERE {} AND name IN ('host.name', 'target.name')", kOfRun);
  auto cleared = db.list<std::string>(fmt::format(R"(
      SELECT host FROM _reports WHERE run_id = ?1 AND host NOT NULL
      UNION SELECT value FROM {}
      UNION SELECT host FROM _processes WHERE {} AND host <> '')",
                                                  names, kOfRun),
                                      run);
  db.execute_script("PRAGMA secure_delete = ON");
  db.execute("UPDATE _reports SET host = NULL WHERE run_id = ?", run);
  db.execute("DELETE FROM " + names, run);
  // Processes that differ only in their host must stay apart.
  db.execute(fmt::format("UPDATE OR IGNORE _processes SET host = '' WHERE {}", kOfRun), run);
  db.execute(fmt::format("UPDATE _processes SET host = '#' || process_id WHERE {} AND host <> ''", kOfRun),
             run);
  clear_hosts_of_machines(db, run);
  overwrite_tables(db);
  return cleared;
}

}  // namespace profdb::db
