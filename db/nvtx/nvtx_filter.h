#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "db/nvtx/nvtx_pattern.h"

namespace profdb::sql {

/// SQLite limits the depth of an expression, and each alternative adds a level.
inline constexpr std::size_t kMostNvtxFilters = 256;

/// An SQL expression, and the text to bind to each of its `?` in order. No name is ever in the SQL itself.
struct Condition {
  std::string sql;
  std::vector<std::string> values;
};

/// Selects the actions that match any include (or all, without one) and no exclude.
struct NvtxFilter {
  std::vector<NvtxPattern> includes;
  std::vector<NvtxPattern> excludes;
  /// A filter of many names is tested by a function that only profdb has. This asks for SQL that the stock
  /// shell runs too, although its cost grows with the square of their number.
  bool portable_sql = false;

  /// Throws where a filter is malformed.
  static NvtxFilter parse(const std::vector<std::string>& includes, const std::vector<std::string>& excludes);

  /// The filters as one value to bind, and back.
  std::string pack() const;
  static NvtxFilter unpack(std::string_view packed);

  /// An empty filter selects everything; its condition is "1".
  bool empty() const { return includes.empty() && excludes.empty(); }

  /// True where an action is selected, given its `_actions.nvtx_state_id` as SQL. That may be NULL. It seeks,
  /// so its cost depends only on the number of actions tested. Its own table aliases all start with "nvtx_".
  ///
  ///   const Condition nvtx = filter.on_state("a.nvtx_state_id");
  ///   std::vector<db::Param> params = {report};
  ///   params.insert(params.end(), nvtx.values.begin(), nvtx.values.end());
  ///   db.query_with("SELECT action_id FROM _actions a WHERE report_id = ? AND " + nvtx.sql, params);
  Condition on_state(std::string_view nvtx_state_id) const;

  /// The same, but it first tests every state in the database, once. That is several times faster where
  /// they are far fewer than the actions to test, as in a long loop that opens the same ranges.
  Condition on_state_of_many(std::string_view nvtx_state_id) const;
};

}  // namespace profdb::sql
