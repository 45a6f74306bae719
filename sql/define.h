#pragma once

#include <functional>

#include "profdb/cell.h"
#include "sql/arguments.h"

namespace profdb::sql {

enum class Uses {
  Arguments = SQLITE_DETERMINISTIC,
  Tables = 0,
  Programs = SQLITE_DIRECTONLY,  ///< No view or trigger in a file may call it.
};

using Function = std::function<Cell(const Arguments&)>;

/// Adds an SQL function of `count` arguments, or with -1 of any number. A null function takes it away.
void define(sqlite3* connection, const char* name, int count, Uses uses, Function function);

/// Gives SQLite the result of `compute`, or makes the statement fail with what it throws.
void answer(sqlite3_context* context, const std::function<Cell()>& compute);

}  // namespace profdb::sql
