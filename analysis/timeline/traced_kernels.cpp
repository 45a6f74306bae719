#include "analysis/timeline/traced_kernels.h"

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "analysis/findings/findings.h"
#include "base/ranges.h"
#include "db/kernels/namesakes.h"
#include "db/kernels/pairing.h"
#include "db/objects/object_store.h"
#include "db/query/kernel_names.h"
#include "db/store/runs.h"
#include "db/summary/launch_kinds.h"
#include "gpu/kernel_name_pattern.h"

namespace profdb::analysis {
namespace {

struct Traced {
  TracedKernel kernel;
  gpu::KernelName name;
  std::set<KernelId> ids;
  std::string device;
  std::string vendor;  ///< Empty if unknown.
  bool is_graph = false;
};

/// Of a kernel in all traces of a run.
struct Launches {
  std::int64_t count = 0;
  double total_ns = 0;
  std::pair<std::optional<double>, ActionId> longest;
};

std::map<KernelId, Launches> launches_by_kernel(db::Connection& db, RunId run) {
  std::map<KernelId, Launches> kernels;
  for (const auto report : db.list<ReportId>(
           "SELECT DISTINCT report_id FROM timeline_devices WHERE run_id = ? ORDER BY 1", run)) {
    for (const KernelId kernel : db::kernels_in(db, report)) {
      Launches& launches = kernels[kernel];
      for (const auto& [key, kind] : db::launch_kinds(db, report, kernel, {})) {
        const auto& [longest_ns, longest] = launches.longest;
        if (!longest_ns || kind.longest_ns > longest_ns ||
            (kind.longest_ns == longest_ns && kind.longest < longest))
          launches.longest = {kind.longest_ns, kind.longest};
        launches.count += static_cast<std::int64_t>(kind.launches);
        launches.total_ns += kind.total_ns;
      }
    }
  }
  return kernels;
}

/// Most time first.
std::vector<Traced> read_traced(db::Connection& db, RunId run, const Settings& settings) {
  std::map<std::string, Traced> by_name;
  for (const auto& [kernel, launches] : launches_by_kernel(db, run)) {
    db::Rows row = db.query(R"(
        SELECT workload != 'kernel', device, (SELECT vendor FROM devices d WHERE d.device_id = a.device_id)
        FROM actions a WHERE action_id = ?)",
                            launches.longest.second);
    row.next();
    gpu::KernelName name = db::read_kernel_name(db, kernel);
    db::add_trace_facts(db, run, kernel, settings.communication, name);
    Traced& traced = by_name[name.function + " " + name.signature];
    traced.kernel.stable_name = name.stable_name;
    traced.kernel.name = name.function;
    traced.kernel.launches += launches.count;
    traced.kernel.total_ns += launches.total_ns;
    traced.ids.insert(kernel);
    traced.is_graph = row.integer(0) != 0;
    traced.device = row.text(1);
    traced.vendor = row.text(2);
    traced.kernel.action = launches.longest.second;
    traced.name = std::move(name);
  }
  std::vector<Traced> all = each_of(by_name, [](const auto& it) { return it.second; });
  std::ranges::stable_sort(all, std::greater(), [](const Traced& traced) { return traced.kernel.total_ns; });
  return all;
}

struct ProfiledLaunch {
  RunId run{};
  std::string device;
  KernelId kernel{};
};

/// Asks the matcher which profiled kernel each traced one is.
class ProfileFinder {
 public:
  ProfileFinder(db::Connection& db, const Settings& settings, RunId run)
      : db_(db),
        reader_(db, settings, {find_metric(db, kDuration)}),
        namesakes_(db, reader_.catalog()),
        run_(run) {}

  /// On the same GPU model if possible, then the newest.
  std::optional<ProfiledLaunch> best_for(const Traced& traced) {
    constexpr std::size_t kMostRunsToTry = 50;
    const auto [known, is_new] = profiles_.try_emplace({namesakes_.of(*traced.ids.begin()), traced.device});
    if (is_new) known->second = profiles_of(db_, known->first.first, traced.device);
    const std::vector<RunOnGpu>& runs = known->second;
    for (const RunOnGpu& where : std::span(runs).first(std::min(runs.size(), kMostRunsToTry))) {
      const std::map<KernelId, KernelId>& pairs = pairs_with(where);
      for (const KernelId id : traced.ids) {
        if (pairs.contains(id)) return ProfiledLaunch{where.run, where.device, pairs.at(id)};
      }
    }
    return std::nullopt;
  }

 private:
  const std::map<KernelId, KernelId>& pairs_with(const RunOnGpu& where) {
    const auto [entry, is_new] = pairs_.try_emplace({where.run, where.device});
    if (!is_new) return entry->second;
    if (traced_.empty()) traced_ = reader_.read_kernels(run_);
    std::erase_if(traced_, [](const Measurement& it) { return !it.identity.traits->has_timeline; });
    Measurements profiled = reader_.read_kernels(where.run);
    std::erase_if(profiled, [&](const Measurement& it) {
      return !it.identity.traits->has_counters || it.identity.gpu->name != where.device;
    });
    const auto partners = partners_of(profiled, traced_, {.any_gpu = true, .any_profiler = true});
    for (std::size_t i = 0; i < traced_.size(); ++i) {
      if (partners[i] != nullptr) entry->second.emplace(traced_[i].kernel, partners[i]->kernel);
    }
    return entry->second;
  }

  db::Connection& db_;
  MeasurementReader reader_;
  Namesakes namesakes_;
  RunId run_;
  Measurements traced_;
  std::map<std::pair<kernels::StableNames, std::string>, std::vector<RunOnGpu>>
      profiles_;  ///< By name and GPU.
  std::map<std::pair<RunId, std::string>, std::map<KernelId, KernelId>> pairs_;
};

/// A finding saves the same fraction of the kernel's traced time as of its profiled time.
void add_findings(db::Connection& db, const Findings& found, const ProfiledLaunch& profile,
                  TracedKernel& kernel) {
  const auto is_about_it = [&](const KernelInfo& about) {
    return about.id == profile.kernel && about.device == profile.device;
  };
  for (const KernelSummary& summary : found.kernels) {
    if (is_about_it(summary.kernel)) kernel.bottleneck = summary.bottleneck;
  }
  // The run may hold traces too, with findings of their own.
  const double profiled_ns = *db.find<double>(R"(
      SELECT total(a.duration_ns) FROM reports r CROSS JOIN formats USING (format) CROSS JOIN actions a USING (report_id)
      WHERE r.run_id = ? AND has_counters AND a.kernel_id = ? AND coalesce(a.device, '') = ?)",
                                              profile.run, profile.kernel, profile.device);
  for (const Finding& finding : found.findings) {
    if (!is_about_it(finding.kernel) || finding.is_description || !finding.is_present()) continue;
    KernelFinding& joined = kernel.findings.emplace_back(KernelFinding{finding.rule, finding.title});
    if (finding.at_stake_ns && profiled_ns > 0)
      joined.at_stake_ns =
          kernel.total_ns * std::min(1.0, *finding.at_stake_ns / std::max(profiled_ns, finding.kernel_ns));
  }
}

void add_findings(db::ObjectStore& store, const std::map<std::size_t, ProfiledLaunch>& profiles,
                  std::vector<TracedKernel>& kernels) {
  std::map<RunId, std::set<KernelId>> of_run;
  for (const auto& [index, profile] : profiles) of_run[profile.run].insert(profile.kernel);
  for (const auto& [run, wanted] : of_run) {
    const Findings found = list_findings(store, {.run = db::run_name(store.db(), run), .dates = false}, {},
                                         Changes::Include, wanted);
    for (const auto& [index, profile] : profiles) {
      if (profile.run == run) add_findings(store.db(), found, profile, kernels[index]);
    }
  }
}

}  // namespace

std::vector<TracedKernel> traced_kernels(const Database& database, const Settings& settings, RunId run,
                                         double spans_ns, std::size_t limit) {
  db::Connection& db = db::connection_of(database);
  const std::vector<Traced> all = read_traced(db, run, settings);
  const auto names = each_of(all, [](const Traced& it) { return &it.name; });
  const std::vector<std::string> labels = gpu::kernel_labels(names);

  std::vector<TracedKernel> kernels;
  std::map<std::size_t, ProfiledLaunch> profiles;
  ProfileFinder finder(db, settings, run);
  for (std::size_t i = 0; i < std::min(limit, all.size()); ++i) {
    const Traced& traced = all[i];
    TracedKernel& kernel = kernels.emplace_back(traced.kernel);
    kernel.label = labels[i];
    kernel.share = kernel.total_ns / std::max(1.0, spans_ns);
    // ncu replays a kernel on its own, and a communication kernel would then wait for the other ranks
    // forever.
    if (traced.is_graph || traced.name.communicates) continue;
    if (const std::optional<ProfiledLaunch> profile = finder.best_for(traced)) {
      kernel.profiled_in = db::run_name(db, profile->run);
      kernel.profiled_device = profile->device;
      profiles[i] = *profile;
    } else if (traced.vendor.empty() || traced.vendor == "NVIDIA") {
      kernel.ncu_command = ncu_command(traced.name, names);
    }
  }
  add_findings(db::store_of(database), profiles, kernels);
  return kernels;
}

}  // namespace profdb::analysis
