#include "analysis/findings/lineages.h"

#include <algorithm>

#include "db/kernels/pairing.h"

namespace profdb::analysis {

std::vector<KernelPair> pair_kernels(kernels::MeasurementReader& reader, RunId baseline, RunId run) {
  const kernels::Measurements before = reader.read_kernels(baseline);
  const kernels::Measurements now = reader.read_kernels(run);
  // Whoever names two runs wants them compared.
  const auto partners = partners_of(before, now, {.any_gpu = true, .any_profiler = true});
  std::map<KernelId, std::set<KernelId>> former;
  std::set<KernelId> left_behind;
  for (const kernels::Measurement& it : before) left_behind.insert(it.kernel);
  for (std::size_t i = 0; i < now.size(); ++i) {
    std::set<KernelId>& names = former[now[i].kernel];
    if (partners[i] != nullptr) left_behind.erase(*names.insert(partners[i]->kernel).first);
  }
  std::vector<KernelPair> pairs;
  std::map<std::string, KernelPair> rest;
  const auto rest_with = [&](KernelId name) { return &rest[reader.catalog().kernel(name)->stable_name]; };
  for (const auto& [name, names] : former) {
    names.empty() ? rest_with(name)->now.push_back(name)
                  : pairs.push_back({{name}, {names.begin(), names.end()}});
  }
  for (const KernelId name : left_behind) rest_with(name)->before.push_back(name);
  // Kernels that cannot be told apart count as one, so that none of their findings passes for new.
  for (const auto& [stable_name, sides] : rest) {
    if (!sides.now.empty() && !sides.before.empty()) {
      pairs.push_back(sides);
      continue;
    }
    for (const KernelId name : sides.now) pairs.push_back({.now = {name}});
    for (const KernelId name : sides.before) pairs.push_back({.before = {name}});
  }
  return pairs;
}

const std::vector<const Lineage*>& Lineages::of(KernelId name) {
  if (!by_name_.contains(name)) {
    const std::size_t first = all_.size();
    follow(predecessors_.namesakes().all_related_to(name));
    for (std::size_t i = first; i < all_.size(); ++i) {
      for (const KernelId one : all_[i].names) by_name_[one].push_back(&all_[i]);
    }
  }
  return by_name_[name];
}

void Lineages::follow(const std::vector<KernelId>& related) {
  std::map<std::size_t, std::set<KernelId>> runs;
  for (const KernelId name : related.size() > 1 ? related : std::vector<KernelId>()) {
    for (const std::size_t run : finder_.runs_with(name)) runs[run].insert(name);
  }
  if (std::ranges::all_of(runs, [](const auto& run) { return run.second.size() == 1; }))
    return all_.push_back({related});

  std::map<std::pair<std::size_t, KernelId>, Lineage*> lineage_at;
  std::map<KernelId, Lineage*> last_of;
  for (const auto& [run, names] : runs) {
    const auto [links, is_new] = links_.try_emplace(run);
    if (is_new) {
      for (const auto& [key, link] : predecessors_.of(finder_.runs()[run])) {
        if (link.previous_action != ActionId()) links->second.emplace(link.kernel, link);
      }
    }
    std::set<const Lineage*> continued;
    for (const KernelId name : names) {
      if (const auto link = links->second.find(name); link != links->second.end())
        continued.insert(
            lineage_at[{run, name}] =
                lineage_at[{finder_.place_of(link->second.previous_run), link->second.previous_kernel}]);
    }
    for (const KernelId name : names) {
      // Without a pair, as on a new GPU, a name keeps its kernel unless that has moved to another name.
      Lineage*& lineage = lineage_at[{run, name}];
      if (lineage == nullptr && !continued.contains(last_of[name])) lineage = last_of[name];
      if (lineage == nullptr) lineage = &all_.emplace_back();
      continued.insert(last_of[name] = lineage);
      lineage->places.emplace(run, name);
      if (std::ranges::count(lineage->names, name) == 0) lineage->names.push_back(name);
    }
  }
}

}  // namespace profdb::analysis
