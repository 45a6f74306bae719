#include "analysis/tuning/steps.h"

#include <re2/re2.h>

#include <algorithm>
#include <optional>
#include <set>

#include "analysis/findings/findings.h"
#include "analysis/findings/lineages.h"
#include "base/fail.h"
#include "base/text.h"
#include "db/store/runs.h"
#include "gpu/closed_library.h"
#include "gpu/setup_kernels.h"

namespace profdb::analysis {
namespace {

/// The runs before a kernel's that measured launches in the same way, and on its GPU. The newest is first.
std::vector<RunId> runs_before(db::Connection& db, const TunedKernel& kernel) {
  constexpr int kMostSteps = 100;
  return db.list<RunId>(R"(
      SELECT run_id FROM runs r
      WHERE (time, run_id) < (SELECT time, run_id FROM runs WHERE run_id = ?1) AND EXISTS (
        SELECT 1 FROM reports p CROSS JOIN formats USING (format) CROSS JOIN actions a USING (report_id)
        WHERE p.run_id = r.run_id AND has_counters = ?2 AND a.idx = 0 AND workload NOT IN ('benchmark', 'compiled')
          AND (a.device = ?3 OR a.device IS NULL OR ?3 = ''))
      ORDER BY time DESC, run_id DESC LIMIT ?4)",
                        kernel.run, kernel.has_counters, kernel.device, kMostSteps);
}

/// As in "gemm_naive" and "gemmTiled", and not in "scan_kernel" and "sort_kernel".
bool begin_alike(std::string_view a, std::string_view b) {
  constexpr std::size_t kLeastLetters = 4;
  const auto start = [](std::string_view name) {
    return replace_all(to_lower(name), "kernel", "").substr(0, kLeastLetters);
  };
  return start(a) == start(b);
}

/// A plain version that the program runs to check the tuned one is often the slowest of all.
bool checks_results(const TunedKernel& kernel) {
  static const RE2 kNames(R"(Reference|Verify|(^|_)(ref|reference|verify)([_A-Z]|$))");
  return RE2::PartialMatch(kernel.name, kNames);
}

/// Those that can be edited, and that the other run has nothing to pair with.
std::vector<TunedKernel> unpaired(std::vector<TunedKernel> kernels, const std::set<KernelId>& paired) {
  std::erase_if(kernels, [&](const TunedKernel& it) { return paired.contains(it.id) || !can_be_edited(it); });
  return kernels;
}

/// A step often has a new name. If it is the only new kernel, it follows the only one that is gone or, where
/// none is, the one that was being tuned. That must be of the same program, or named alike.
std::optional<TunedKernel> renamed_from(db::Connection& db, const TunedKernel& kernel,
                                        const std::vector<TunedKernel>& earlier,
                                        const std::vector<KernelPair>& pairs) {
  std::set<KernelId> paired;
  for (const KernelPair& pair : pairs) {
    if (pair.now.empty() || pair.before.empty()) continue;
    paired.insert(pair.now.begin(), pair.now.end());
    paired.insert(pair.before.begin(), pair.before.end());
  }
  const std::vector<TunedKernel> gone = unpaired(earlier, paired);
  if (earlier.empty() || gone.size() > 1 || unpaired(kernels_by_time(db, kernel.run), paired).size() > 1)
    return std::nullopt;
  TunedKernel before = gone.empty() ? kernel_that_matters(db, earlier.front().run) : gone.front();
  before.is_named_otherwise = !begin_alike(kernel.name, before.name);
  const bool is_same_program =
      !kernel.program.empty() && kernel.program == before.program && !contains(kernel.program, "python");
  return is_same_program || !before.is_named_otherwise ? std::optional(before) : std::nullopt;
}

std::optional<TunedKernel> paired_with(const TunedKernel& kernel, const std::vector<TunedKernel>& earlier,
                                       const std::vector<KernelPair>& pairs) {
  std::set<KernelId> names = {kernel.id};
  for (const KernelPair& pair : pairs) {
    if (std::ranges::count(pair.now, kernel.id) > 0) names.insert(pair.before.begin(), pair.before.end());
  }
  for (const TunedKernel& it : earlier) {
    if (names.contains(it.id)) return it;
  }
  return std::nullopt;
}

}  // namespace

bool can_be_edited(const TunedKernel& kernel) {
  static const RE2 kOpenLibraries(R"(^(void )?(at::|cub::|thrust::))");
  return gpu::setup_kernel_of(kernel.signature).empty() && gpu::closed_library(kernel.signature).empty() &&
         !RE2::PartialMatch(kernel.signature, kOpenLibraries);
}

std::vector<TunedKernel> kernels_by_time(db::Connection& db, RunId run) {
  // Beside max(), SQLite takes the plain columns from the row that has the maximum.
  return db.rows<TunedKernel, 12>(R"(
      SELECT p.run_id, kernel_id, action_id, max(duration_ns), count(*), total(duration_ns), name, demangled_name, device,
             process, json_array(kernel_id, code_hash, grid_x, grid_y, grid_z, block_x, block_y, block_z), has_counters
      FROM reports p CROSS JOIN formats USING (format) CROSS JOIN actions USING (report_id)
      WHERE p.run_id = ?1 AND duration_ns > 0 AND workload NOT IN ('benchmark', 'compiled')
        AND has_counters = (SELECT max(has_counters) FROM reports JOIN formats USING (format) WHERE run_id = ?1)
      GROUP BY kernel_id ORDER BY 6 DESC, kernel_id)",
                                  run);
}

TunedKernel kernel_that_matters(db::Connection& db, RunId run) {
  constexpr double kLeastShareOfLongest = 0.01;
  std::vector<TunedKernel> kernels = kernels_by_time(db, run);
  if (kernels.empty())
    fail(ErrorKind::NotFound, "the run '{}' has no launch with a measured duration", db::run_name(db, run));
  const auto keep_if_any = [&](const auto& is_wanted) {
    if (std::ranges::any_of(kernels, is_wanted)) std::erase_if(kernels, std::not_fn(is_wanted));
  };
  keep_if_any([](const TunedKernel& it) { return gpu::setup_kernel_of(it.signature).empty(); });
  const double least_ns = kLeastShareOfLongest * kernels.front().total_ns;
  keep_if_any([&](const TunedKernel& it) { return it.total_ns >= least_ns; });
  keep_if_any(can_be_edited);
  keep_if_any([](const TunedKernel& it) { return !checks_results(it); });

  const std::vector<RunId> runs = runs_before(db, kernels.front());
  const std::vector<TunedKernel> before =
      runs.empty() ? std::vector<TunedKernel>() : kernels_by_time(db, runs.front());
  keep_if_any([&](const TunedKernel& it) {
    return std::ranges::count(before, it.version, &TunedKernel::version) == 0;
  });
  return kernels.front();
}

std::vector<TunedKernel> earlier_steps(db::Connection& db, const kernels::Selection& selection,
                                       TunedKernel kernel) {
  kernels::MeasurementReader reader(db, selection, {kernels::find_metric(db, kDuration)});
  std::vector<TunedKernel> steps;
  bool is_adjacent = true;
  for (const RunId run : runs_before(db, kernel)) {
    if (!warning_about_setup(db, run).empty()) continue;
    const std::vector<KernelPair> pairs = pair_kernels(reader, run, kernel.run);
    const std::vector<TunedKernel> earlier = kernels_by_time(db, run);
    std::optional<TunedKernel> found = paired_with(kernel, earlier, pairs);
    if (!found && is_adjacent) found = renamed_from(db, kernel, earlier, pairs);
    is_adjacent = found.has_value();
    if (found) kernel = steps.emplace_back(*found);
  }
  return steps;
}

}  // namespace profdb::analysis
