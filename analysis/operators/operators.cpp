#include "profdb/operators.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/settings/settings.h"
#include "analysis/timeline/traced_run.h"
#include "base/fail.h"
#include "base/option_name.h"
#include "base/ranges.h"
#include "base/text.h"
#include "base/units.h"
#include "db/kernels/operator_measurements.h"
#include "db/objects/object_store.h"
#include "db/store/runs.h"
#include "db/timeline/operator_summary.h"
#include "db/timeline/stored_operators.h"
#include "gpu/modules.h"

namespace profdb::analysis {
namespace {

using db::OperatorRow;
using OperatorRows = std::vector<const OperatorRow*>;

/// Empty unless all rows have the amount.
template <class Amount>
std::optional<double> over_all_calls(const OperatorRows& rows, const Amount& of_one_call) {
  double sum = 0;
  for (const OperatorRow* row : rows) {
    const std::optional<double> amount = of_one_call(*row);
    if (!amount) return std::nullopt;
    sum += *amount * row->calls();
  }
  return sum;
}

/// Calls with the same shapes can differ in their types or strides. Their amounts are then the mean.
void add_work(const OperatorRows& rows, const OperatorRow& largest, OperatorTime& it) {
  it.shapes = largest.op.shapes;
  it.types = largest.op.types;
  it.precision = largest.precision();
  const auto calls = static_cast<double>(it.calls);
  const auto ns = static_cast<double>(it.gpu_ns);
  if (const auto flops = over_all_calls(rows, [](const OperatorRow& row) { return row.op.flops; })) {
    it.flops = std::llround(*flops / calls);
    if (ns > 0) it.flops_per_second = *flops / ns * 1e9;
  }
  if (const auto bytes = over_all_calls(rows, [](const OperatorRow& row) { return row.op.bytes; })) {
    it.bytes = std::llround(*bytes / calls);
    if (ns > 0) it.bytes_per_second = *bytes / ns * 1e9;
  }
  const auto least_ns = over_all_calls(rows, [](const OperatorRow& row) {
    const std::optional<gpu::LeastTime> least = row.least_time();
    return least ? std::optional(least->ns) : std::nullopt;
  });
  if (!least_ns || ns <= 0) return;
  it.peak_share = *least_ns / ns;
  it.bound = largest.least_time()->is_compute_bound ? "compute" : "memory";
}

OperatorTime sum_up(const OperatorRows& rows, GroupBy by, double whole_ns) {
  std::map<std::int64_t, double> by_operator;
  gpu::SiteTally sites;
  for (const OperatorRow* row : rows) {
    by_operator[row->operator_id] += row->gpu_ns;
    sites.add(row->site, row->gpu_ns);
  }
  const OperatorRow& largest =
      *std::ranges::max(rows, {}, [&](const OperatorRow* it) { return by_operator[it->operator_id]; });
  const gpu::CallSite site = sites.leader();
  const double gpu_ns = sum_of(rows, &OperatorRow::gpu_ns);
  OperatorTime it{.name = largest.op.name,
                  .kind = std::string(name_of(largest.op.kind)),
                  .module = by == GroupBy::Operator ? site.module : module_key(largest.site.module, by),
                  .source = site.source(),
                  .calls = std::llround(sum_of(rows, &OperatorRow::calls)),
                  .launches = std::llround(sum_of(rows, &OperatorRow::launches)),
                  .gpu_ns = std::llround(gpu_ns),
                  .share = gpu_ns / std::max(1.0, whole_ns)};
  if (by == GroupBy::Operator) add_work(rows, largest, it);
  return it;
}

std::vector<std::string> what_is_missing(const std::vector<OperatorRow>& rows, bool needs_modules) {
  if (rows.empty())
    return {"the trace has no PyTorch operators that launched anything; `profdb timeline` shows its kernels"};
  const auto share = [&](const auto& condition) {
    return sum_of(rows, [&](const OperatorRow& it) { return condition(it) ? it.gpu_ns : 0; }) /
           std::max(1.0, sum_of(rows, &OperatorRow::gpu_ns));
  };
  std::vector<std::string> notes;
  const double in_graphs = share([](const OperatorRow& it) { return it.op.name == db::kNoOperatorInGraph; });
  if (in_graphs > 0.1) {
    notes.push_back(
        fmt::format("{} of the time is in graphs, which run without their operators; `profdb timeline` shows "
                    "their kernels",
                    readable_percent(in_graphs)));
  }
  if (needs_modules) {
    if (share([](const OperatorRow& it) { return !it.site.module.empty(); }) == 0)
      notes.emplace_back("the trace has no modules; the PyTorch profiler records them with with_stack=True");
  } else if (share([](const OperatorRow& it) { return !it.op.shapes.empty(); }) == 0) {
    notes.emplace_back("the trace has no shapes; PyTorch records them with record_shapes=True");
  } else if (share([](const OperatorRow& it) { return it.peaks != nullptr; }) == 0) {
    notes.emplace_back("the peaks of this GPU are not known");
  }
  return notes;
}

}  // namespace
}  // namespace profdb::analysis

profdb::Operators profdb::operators(const Database& database, const OperatorsOptions& options) {
  using namespace analysis;
  if (options.limit.value_or(0) < 0)
    fail(ErrorKind::InvalidArgument, "{} cannot be negative", option_name("limit"));
  const GroupBy by =
      options.by.empty() ? GroupBy::Operator : parse_group_by(options.by).value_or(GroupBy::Kernel);
  if (by == GroupBy::Kernel)
    fail(ErrorKind::InvalidArgument, "{}: give operator, module or class", option_name("by", options.by));
  db::Connection& db = db::connection_of(database);
  const db::Transaction snapshot(db, db::Transaction::Kind::Snapshot);
  const RunId run = traced_run(db, options.run);
  const std::vector<OperatorRow> rows = db::read_operators(db, run);

  std::map<std::pair<std::string, std::string>, OperatorRows> groups;
  for (const OperatorRow& row : rows) {
    const auto is_wanted = [&](const std::string& path) { return contains(path + '/', options.module); };
    if (!is_wanted(row.site.module) && !is_wanted(module_key(row.site.module, GroupBy::Module)) &&
        !is_wanted(module_key(row.site.module, GroupBy::Class))) {
      continue;
    }
    groups[by == GroupBy::Operator ? std::pair(row.op.name, row.op.shapes)
                                   : std::pair(module_key(row.site.module, by), std::string())]
        .push_back(&row);
  }
  const double whole_ns = sum_of(rows, &OperatorRow::gpu_ns);
  Operators result{.run = db::run_name(db, run),
                   .is_by_module = by != GroupBy::Operator,
                   .is_limited = options.limit.has_value(),
                   .gpu_ns = std::llround(whole_ns),
                   .rows = each_of(groups, [&](const auto& it) { return sum_up(it.second, by, whole_ns); }),
                   .notes = what_is_missing(rows, by != GroupBy::Operator || !options.module.empty())};
  if (result.rows.empty() && result.notes.empty())
    result.notes.push_back(fmt::format("no module has '{}' in its path", options.module));
  std::ranges::stable_sort(result.rows, std::greater(), &OperatorTime::gpu_ns);
  if (options.limit > 0 && *options.limit < std::ssize(result.rows)) result.rows.resize(*options.limit);
  return result;
}
