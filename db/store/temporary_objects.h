#pragma once

#include <sqlite3.h>

#include "db/store/connection.h"

namespace profdb::db {

/// While it lives, even a connection that only reads may create and drop objects in `temp`.
class TemporaryObjects {
 public:
  explicit TemporaryObjects(Connection& db)
      : hold_(db), handle_(db.handle()), was_query_only_(db.find<bool>("PRAGMA query_only") == true) {
    db.execute_script("PRAGMA query_only = OFF");
  }
  TemporaryObjects(const TemporaryObjects&) = delete;
  TemporaryObjects& operator=(const TemporaryObjects&) = delete;
  ~TemporaryObjects() {
    if (was_query_only_) sqlite3_exec(handle_, "PRAGMA query_only = ON", nullptr, nullptr, nullptr);
  }

 private:
  Connection::Hold hold_;
  sqlite3* handle_;
  bool was_query_only_;
};

}  // namespace profdb::db
