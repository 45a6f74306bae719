#include "db/kernels/operator_measurements.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "db/timeline/operator_summary.h"
#include "db/timeline/stored_operators.h"
#include "gpu/modules.h"

namespace profdb::kernels {
namespace {

/// What is known of an operator with one set of shapes, over all ranks.
struct OperatorFacts {
  std::set<Key> kernels;
  bool has_compute_kernel = false;
  double communication_lead_ns = 0;  ///< Over its other time.

  bool communicates() const { return communication_lead_ns > 0 || (!kernels.empty() && !has_compute_kernel); }

  std::int64_t code_hash() const {
    Key sum = 0;
    for (const Key key : kernels) sum += key;
    return static_cast<std::int64_t>(sum);
  }
};

using OperatorKey = std::pair<std::string_view, std::string_view>;

std::map<OperatorKey, OperatorFacts> facts_of(db::Connection& db, Catalog& catalog, RunId run,
                                              const std::vector<db::OperatorRow>& rows) {
  auto launched = db::kernels_of_operators(db, run);
  std::map<OperatorKey, OperatorFacts> facts;
  for (const db::OperatorRow& row : rows) {
    OperatorFacts& it = facts[{row.op.name, row.op.shapes}];
    it.communication_lead_ns += row.communicates ? row.gpu_ns : -row.gpu_ns;
    while (const auto kernel = launched.extract(row.operator_id)) {
      const KernelName& name = *catalog.traced_kernel(run, kernel.mapped());
      it.kernels.insert(name.stable);
      it.has_compute_kernel |= !name.communicates;
    }
  }
  return facts;
}

}  // namespace

std::string module_key(const std::string& module, GroupBy by) {
  return module.empty() ? "(no module)" : by == GroupBy::Class ? gpu::classes_of(module) : module;
}

Measurements measure_operators(db::Connection& db, Catalog& catalog, RunId run, GroupBy by) {
  std::vector<db::OperatorRow> rows = db::read_operators(db, run);
  std::erase_if(rows, [](const db::OperatorRow& it) { return it.op.name == db::kNoLaunchingCall; });
  const auto facts = facts_of(db, catalog, run, rows);
  std::map<ReportId, std::set<std::optional<std::int64_t>>> gpus;
  for (const db::OperatorRow& row : rows) gpus[row.report].insert(row.device_id);
  const bool has_whole_microseconds =
      std::ranges::all_of(rows, [](const db::OperatorRow& it) { return std::fmod(it.gpu_ns, 1000) == 0; });

  Measurements parts;
  std::map<std::tuple<ReportId, std::optional<std::int64_t>, Identity>, std::pair<std::size_t, double>>
      modules;
  for (db::OperatorRow& row : rows) {
    const OperatorFacts& known = facts.at({row.op.name, row.op.shapes});
    Measurement part{.identity = catalog.identity_in(row.report), .gpus_in_report = gpus[row.report].size()};
    part.identity.gpu = catalog.traced_gpu(row.device_id);
    if (by == GroupBy::Operator || known.communicates()) {
      part.identity.name = catalog.part(row.op.name, "operator", known.communicates());
      part.identity.shape.inputs = catalog.keep(row.op.shapes);
      part.identity.variant.code_hash = known.code_hash();
      part.launches = row.durations.count();
      part.durations = std::move(row.durations);
      part.duration_rounding_ns = has_whole_microseconds ? 500 : 0;
      parts.push_back(std::move(part));
      continue;
    }
    part.identity.name = catalog.part(module_key(row.site.module, by), "module", false);
    const auto [entry, is_new] =
        modules.try_emplace({row.report, row.device_id, part.identity}, parts.size(), 0);
    if (is_new) parts.push_back(std::move(part));
    entry->second.second += row.gpu_ns;
  }

  for (const auto& [key, total] : modules) {
    Measurement& part = parts[total.first];
    part.launches = std::max<std::size_t>(
        1, db.find<std::size_t>("SELECT max(position) + 1 FROM _steps WHERE report_id = ?",
                                std::get<ReportId>(key))
               .value_or(1));
    part.durations = db::Durations({{total.second / static_cast<double>(part.launches), part.launches}});
  }
  return parts;
}

}  // namespace profdb::kernels
