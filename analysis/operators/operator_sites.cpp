#include "analysis/operators/operator_sites.h"

#include "db/timeline/stored_operators.h"

namespace profdb::analysis {

void OperatorSites::add_to(gpu::SiteTally& tally, std::span<const RunId> runs, const kernels::Identity& op,
                           double weight) {
  for (const RunId run : runs) {
    const auto [sites, is_new] = runs_.try_emplace(run);
    if (is_new) {
      for (const db::OperatorRow& row : db::read_operators(db_, run))
        sites->second.emplace(Key(row.op.name, row.op.shapes), std::pair(row.site, row.gpu_ns));
    }
    for (auto [it, end] = sites->second.equal_range(Key(op.name->function, op.shape.inputs)); it != end; ++it)
      tally.add(it->second.first, weight * it->second.second / static_cast<double>(runs.size()));
  }
}

}  // namespace profdb::analysis
