#include "analysis/operators/operator_sites.h"

#include <algorithm>

namespace profdb::analysis {

const std::vector<db::OperatorRow>& OperatorSites::rows_of(RunId run, const kernels::Identity& op) {
  const auto [rows, is_new] = runs_.try_emplace(run);
  if (is_new) {
    for (const db::OperatorRow& row : db::read_operators(db_, run))
      rows->second[{row.op.name, row.op.shapes}].push_back(row);
  }
  return rows->second[Key(op.name->function, op.shape.inputs)];
}

void OperatorSites::add_to(gpu::SiteTally& tally, std::span<const RunId> runs, const kernels::Identity& op,
                           double weight) {
  for (const RunId run : runs) {
    for (const db::OperatorRow& row : rows_of(run, op))
      tally.add(row.site, weight * row.gpu_ns / static_cast<double>(runs.size()));
  }
}

std::string OperatorSites::precision_of(RunId run, const kernels::Identity& op) {
  const std::vector<db::OperatorRow>& rows = rows_of(run, op);
  const bool varies =
      std::ranges::adjacent_find(rows, std::not_equal_to(), &db::OperatorRow::precision) != rows.end();
  return rows.empty() || varies ? "" : std::string(rows.front().precision());
}

}  // namespace profdb::analysis
