#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "db/nvtx/nvtx_filter.h"
#include "db/store/connection.h"
#include "profdb/ids.h"

namespace profdb::db {

/// The actions that meet all that is given; by default, every action in the database.
struct ActionSelection {
  std::optional<RunId> run;
  std::optional<ReportId> report;
  std::optional<ActionId> action;
  sql::NvtxFilter nvtx;

  /// The condition on `_actions a` that selects them.
  std::string condition() const;
  /// The values of its `?`, in order.
  std::vector<Cell> values() const;

  /// Starts a statement whose only parameters are those of condition().
  Rows query(Connection& db, std::string_view sql) const;
};

bool selects_any(Connection& db, const ActionSelection& selection);

/// For a filter that selects nothing: lines that say so, what may have been meant, and which ranges exist.
std::string explain_no_match(Connection& db, const ActionSelection& selection);

/// That, if there is a filter and it selects nothing.
std::optional<std::string> why_nothing_matches(Connection& db, const ActionSelection& selection);

/// Until the connection closes, every public view with an `action_id` shows only the selected actions.
void narrow_views(Connection& db, const ActionSelection& selection);

}  // namespace profdb::db
