#include "db/kernels/operator_measurements.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "base/ranges.h"
#include "db/timeline/operator_summary.h"
#include "db/timeline/stored_operators.h"
#include "gpu/modules.h"
#include "gpu/trace_names.h"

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

/// By trace, operator and call site: the place of its module among the parts.
using ModuleParts = std::map<std::tuple<ReportId, std::int64_t, std::int64_t>, std::size_t>;

/// By module and by a server's phase, which is empty for other steps: its time in each step in which it ran.
using StepTimes = std::map<std::pair<std::size_t, std::string>, std::map<std::size_t, double>>;

StepTimes times_in_steps(db::Connection& db, ReportId report, const ModuleParts& modules) {
  struct Step {
    std::int64_t start = 0;
    std::int64_t end = 0;
    std::string name;
  };
  const auto steps = db.rows<Step, 3>(R"(
      SELECT start_ns, start_ns + wall_ns, step_name FROM _steps WHERE report_id = ?1
        AND process_id IS (SELECT min(process_id) FROM _steps WHERE report_id = ?1) ORDER BY start_ns)",
                                      report);
  StepTimes times;
  if (steps.empty()) return times;
  for (db::Rows row = db.query(
           "SELECT operator_id, call_site_id, start_ns, gpu_ns FROM _operator_calls WHERE report_id = ?",
           report);
       row.next();) {
    const auto module = modules.find({report, row.integer(0), row.integer(1)});
    const auto next = std::ranges::upper_bound(steps, row.integer(2), {}, &Step::start);
    if (module == modules.end() || next == steps.begin() || next[-1].end < row.integer(2)) continue;
    const std::string& name = next[-1].name;
    times[{module->second, gpu::is_serving_phase(name) ? name : ""}][next - steps.begin()] += row.real(3);
  }
  return times;
}

/// The modules of a trace without steps stay as they are.
void split_into_steps(db::Connection& db, Catalog& catalog, ReportId report, const ModuleParts& modules,
                      Measurements& parts) {
  const StepTimes times = times_in_steps(db, report, modules);
  if (times.empty()) return;
  for (const auto& [key, index] : modules) {
    if (std::get<ReportId>(key) == report) parts[index].launches = 0;
  }
  for (const auto& [key, by_step] : times) {
    std::vector<double> durations = each_of(by_step, [](const auto& it) { return it.second; });
    std::ranges::sort(durations);
    Measurement part = parts[key.first];
    part.identity.nvtx_path = &catalog.keep(key.second);
    part.launches = durations.size();
    part.durations = db::Durations::of(durations);
    parts.push_back(std::move(part));
  }
}

}  // namespace

std::string module_key(const std::string& module, GroupBy by) {
  if (module.empty()) return "(no module)";
  return gpu::without_wrappers(by == GroupBy::Class ? gpu::classes_of(module) : module);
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
  std::map<std::pair<ReportId, Identity>, std::size_t> places;
  ModuleParts modules;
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
    part.launches = 1;
    const auto [entry, is_new] = places.try_emplace({row.report, part.identity}, parts.size());
    if (is_new) parts.push_back(std::move(part));
    db::Durations& whole = parts[entry->second].durations;
    whole = db::Durations({{(is_new ? 0 : whole.total()) + row.gpu_ns, 1}});
    modules[{row.report, row.operator_id, row.site_id}] = entry->second;
  }
  if (modules.empty()) return parts;
  for (const auto& [report, its_gpus] : gpus) split_into_steps(db, catalog, report, modules, parts);
  std::erase_if(parts, [](const Measurement& it) { return it.launches == 0; });
  return parts;
}

}  // namespace profdb::kernels
