#pragma once

#include <sqlite3.h>

#include "db/store/connection.h"
#include "profdb/error.h"

namespace profdb::db {

/// While it lives, even a connection that only reads may create and drop objects in `temp`.
class TemporaryObjects {
 public:
  explicit TemporaryObjects(Connection& db)
      : hold_(db), handle_(db.handle()), was_query_only_(db.find<bool>("PRAGMA query_only") == true) {
    db.execute_script("PRAGMA query_only = OFF");
  }
  ~TemporaryObjects() {
    if (was_query_only_) sqlite3_exec(handle_, "PRAGMA query_only = ON", nullptr, nullptr, nullptr);
  }

 private:
  Connection::Hold hold_;
  sqlite3* handle_;
  bool was_query_only_;
};

/// While it lives, it hides the view of its name in `main`.
class TemporaryView {
 public:
  TemporaryView(Connection& db, const std::string& name, const std::string& select)
      : db_(db), hold_(db), drop_("DROP VIEW temp." + name) {
    const TemporaryObjects allowed(db);
    db.execute_script("CREATE TEMP VIEW " + name + " AS " + select);
  }
  ~TemporaryView() {
    try {
      const TemporaryObjects allowed(db_);
      db_.execute_script(drop_);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it goes with the connection at the latest
    }
  }

 private:
  Connection& db_;
  Connection::Hold hold_;
  std::string drop_;
};

}  // namespace profdb::db
