#pragma once

// The statements behind profdb/listings.h, so that the commands can print millions of rows as they come.

#include <string>
#include <vector>

#include "db/query/action_selection.h"
#include "profdb/format.h"
#include "profdb/listings.h"

namespace profdb::db {

struct Listing {
  std::string sql;
  std::vector<Cell> values;
  ActionSelection selection;

  Rows start(Connection& db) const {
    return db.query_with(sql, std::vector<Param>(values.begin(), values.end()));
  }
};

// For people, there are labels in place of names, and fewer columns.

Listing listing_of_runs(const Database& database, const RunFilter& filter, Format format);
Listing listing_of_kernels(const Database& database, const ListOptions& options, Format format);
/// A portable one needs none of profdb's SQL functions.
Listing listing_of_actions(const Database& database, const ListOptions& options, Format format,
                           bool is_portable = false);

}  // namespace profdb::db
