#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "db/store/connection.h"
#include "db/store/upkeep/table_graph.h"
#include "profdb/ids.h"

namespace profdb::db {

/// Copies rows from one database to another with all their parts and all that they use, giving them new ids.
/// A row whose UNIQUE key the target has already is not copied: that row stands in for it.
/// Secrets in command lines are masked on the way.
/// It remembers ids, so it lives no longer than one transaction of the target.
class RowCopier {
 public:
  using Row = std::vector<Cell>;

  RowCopier(Connection& source, Connection& target) : source_(source), target_(target) {}

  Connection& source() const { return source_; }
  Connection& target() const { return target_; }

  /// Declares that two rows are the same.
  void equate(const Table& table, std::int64_t source_id, std::int64_t target_id);

  /// The id in the target of a row of the source, which is copied now if need be.
  std::int64_t copy(const Table& table, std::int64_t source_id);

  /// Copies the rows for which `condition`, with its parameters, holds. Those without an id are left out
  /// where the target has their primary key.
  void copy_where(const Table& table, std::string_view condition, std::span<const Param> params);

  /// A row of the source, with all its columns.
  Row read(const Table& table, std::int64_t source_id);
  /// Stores such a row without its parts. Returns its new id, if the table has ids.
  std::int64_t insert(const Table& table, Row row);
  /// A cell of such a row as the target must have it.
  Cell translated(const Table::Column& column, const Cell& cell);

 private:
  std::optional<std::int64_t> find_by_key(const Table& table, const Row& row);

  Connection& source_;
  Connection& target_;
  std::unordered_map<const Table*, std::unordered_map<std::int64_t, std::int64_t>> ids_;
  std::unordered_map<const Table*, std::string> inserts_;
};

/// Gives `copy`, in the copier's target, what `report` has gained in its source: the results of rules that
/// ran later and, while it is being recorded, events and diagnostics.
void update_report(RowCopier& copier, const TableGraph& graph, ReportId report, ReportId copy);

}  // namespace profdb::db
