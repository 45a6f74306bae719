#include "ingest/ncu/code_linker.h"

#include <algorithm>
#include <set>

#include "base/fail.h"
#include "ingest/ncu/content.h"
#include "ingest/ncu/limits.h"

namespace profdb::ingest::ncu {
namespace {

constexpr std::size_t kKeptCubinBytes = 32 * kMiB;
constexpr std::size_t kMostKeptCubins = 1000;
constexpr std::size_t kMostKeptLines = 500'000;

constexpr std::string_view kDebugBuildWarning =
    "a kernel is a debug build (nvcc -G), so its time says little about optimized code; "
    "compile with -lineinfo in place of -G";

/// Nothing in a report says which IDs are addresses, so all integers are tried: the rest miss every function.
std::vector<std::uint64_t> possible_addresses(const std::set<const db::IdList*>& lists) {
  std::vector<std::uint64_t> addresses;
  for (const db::IdList* list : lists) {
    for (const Value& id : list->ids) {
      if (const auto* address = std::get_if<std::uint64_t>(&id)) addresses.push_back(*address);
    }
  }
  // Each list is in order, which suits a merge sort and is nearly the worst case of std::sort.
  std::stable_sort(addresses.begin(), addresses.end());
  addresses.erase(std::unique(addresses.begin(), addresses.end()), addresses.end());
  return addresses;
}

/// Moves the addresses that have a line in `module` from `addresses` to `map`.
void resolve(const cubin::LoadedModule& module, std::vector<std::uint64_t>& addresses, db::SourceMap& map) {
  std::map<std::string_view, std::uint32_t> files;
  std::vector<std::uint64_t> unresolved;
  for (const std::uint64_t address : addresses) {
    const std::optional<cubin::SourceLine> source = module.source_line(address);
    if (!source) {
      unresolved.push_back(address);
      continue;
    }
    const auto [file, is_new] = files.try_emplace(source->file, map.files.size());
    if (is_new) map.files.emplace_back(source->file);
    map.lines.push_back({address, file->second, source->line});
  }
  addresses = std::move(unresolved);
}

}  // namespace

void CodeLinker::add_source(std::string_view source, std::int64_t pid) {
  const std::optional<std::size_t> module = index_.find(reference_of(source), pid);
  if (module && !emitted_.contains(*module)) load(*module, source);
}

void CodeLinker::link(Result& result, const Entry& entry, std::int64_t pid) {
  if (!cubin_of(result.own_source).empty()) {
    index_.add(result.own_source, entry.offset + (result.own_source.data() - entry.bytes.data()), pid);
    add_source(result.own_source, pid);
  }
  db::Action& action = result.action;
  std::vector<std::size_t> modules;
  for (const std::uint64_t reference : result.module_references) {
    const std::optional<std::size_t> module = index_.find(reference, pid);
    if (!module) continue;
    if (!emitted_.contains(*module)) reload(*module);
    if (action.workload == db::Workload::Kernel) action.code_hash = code_hash(*module, action.mangled_name);
    modules.push_back(*module);
    action.modules.push_back(emitted_.at(*module).number);
    action.debug_build = std::max(action.debug_build, emitted_.at(*module).debug_build);
  }
  if (action.debug_build.value_or(false))
    emit_(db::Diagnostic{"debug_build", std::string(kDebugBuildWarning)});
  if (!modules.empty()) action.source_map = source_map(action, modules);
}

void CodeLinker::load(std::size_t module, std::string_view source) {
  const auto [state, is_new] =
      emitted_.try_emplace(module, Emitted{static_cast<std::uint32_t>(emitted_.size())});
  if (is_new) emit_(decode_module(source, index_[module]));

  Emitted& emitted = state->second;
  const std::string_view image = cubin_of(source);
  emitted.usable = !image.empty();
  if (image.empty()) return;
  make_room(image.size());
  guarded(module, [&] {
    const auto cubin = std::make_shared<cubin::Cubin>(std::string(image));
    code_.emplace(module, Code{cubin, {cubin, index_[module].placements}, ++uses_});
    if (!emitted.debug_build) emitted.debug_build = cubin->is_debug_build();
  });
}

void CodeLinker::reload(std::size_t module) {
  Content content(report_);
  content.skip(index_[module].offset);
  load(module, content.read(index_[module].size));
}

/// Remembered, so that a repeated launch does not need its cubin back: in a compressed report, that costs a
/// pass.
std::optional<std::int64_t> CodeLinker::code_hash(std::size_t module, std::string_view mangled_name) {
  const auto known = code_hashes_.try_emplace(Hasher().field(module).field(mangled_name).digest());
  std::optional<std::int64_t>& hash = known.first->second;
  if (known.second) with_code(module, [&](const Code& code) { hash = code.cubin->code_hash(mangled_name); });
  return hash;
}

void CodeLinker::with_code(std::size_t module, const std::function<void(const Code&)>& use) {
  if (!code_.contains(module) && emitted_.at(module).usable) reload(module);
  if (const auto found = code_.find(module); found != code_.end()) {
    found->second.last_use = ++uses_;
    guarded(module, [&] { use(found->second); });
  }
}

void CodeLinker::guarded(std::size_t module, const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    code_.erase(module);
    emitted_.at(module).usable = false;
    emit_(db::Diagnostic{"damaged_cubin",
                         fmt::format("the kernels of one module have no source lines: {}", error.what())});
  }
}

void CodeLinker::make_room(std::size_t bytes) {
  for (const auto& [module, code] : code_) bytes += code.cubin->size();
  while (!code_.empty() && (bytes > kKeptCubinBytes || code_.size() >= kMostKeptCubins)) {
    const auto oldest = std::min_element(code_.begin(), code_.end(), [](const auto& a, const auto& b) {
      return a.second.last_use < b.second.last_use;
    });
    bytes -= oldest->second.cubin->size();
    code_.erase(oldest);
  }
}

std::shared_ptr<const db::SourceMap> CodeLinker::source_map(const db::Action& action,
                                                            const std::vector<std::size_t>& modules) {
  Hasher inputs;
  for (const std::size_t module : modules) inputs.field(module);
  std::set<const db::IdList*> lists;
  for (const db::Metric& metric : action.metrics) {
    if (metric.ids && lists.insert(metric.ids.get()).second) inputs.append(metric.ids->digest.view());
  }
  if (lists.empty()) return nullptr;
  if (const auto known = maps_.find(inputs.digest()); known != maps_.end()) return known->second;

  auto map = std::make_shared<db::SourceMap>();
  std::vector<std::uint64_t> addresses = possible_addresses(lists);
  for (const std::size_t module : modules) {
    db::SourceMap extended = *map;  // so that damage found half way leaves nothing behind
    with_code(module, [&](const Code& code) {
      resolve(code.loaded, addresses, extended);
      *map = std::move(extended);
    });
  }
  std::sort(map->lines.begin(), map->lines.end(), [](const auto& a, const auto& b) { return a.pc < b.pc; });

  kept_lines_ += map->lines.size() + 1;
  if (kept_lines_ > kMostKeptLines) {
    maps_.clear();
    kept_lines_ = map->lines.size();
  }
  return maps_[inputs.digest()] = map->lines.empty() ? nullptr : map;
}

}  // namespace profdb::ingest::ncu
