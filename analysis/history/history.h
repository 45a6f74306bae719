#pragma once

#include <cstddef>
#include <string>

#include "analysis/settings/settings.h"
#include "db/store/connection.h"
#include "profdb/history.h"

namespace profdb::analysis {

struct HistoryQuery {
  std::string kernel;  ///< A pattern, which also finds the kernel under its earlier names. Empty for all.
  std::string metric{kDuration};
  std::string branch;    ///< As in HistoryOptions.
  std::size_t last = 0;  ///< Only this many of the newest runs; 0 for all.
};

/// Throws for a kernel, metric or branch that the database does not have.
History read_history(db::Connection& db, const HistoryQuery& query, const Settings& settings);

}  // namespace profdb::analysis
