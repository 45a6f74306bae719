#include "gpu/kernel_name.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>

#include "base/text.h"
#include "gpu/kernel_name_pattern.h"
#include "gpu/kernel_name_spelling.h"
#include "gpu/modules.h"
#include "profdb/verdict.h"

namespace profdb::gpu {
namespace {

Key key_of(std::string_view text) { return std::hash<std::string_view>()(text); }

/// The first alias of a chain of renames, in which the new name of one is the old name of the next.
std::size_t chain_of(std::span<const Alias> aliases, std::size_t index) {
  std::set<std::size_t> chain = {index};
  const auto follows = [](const Alias& a, const Alias& b) {
    return fits_wildcards(a.old_pattern, b.new_pattern) || fits_wildcards(b.new_pattern, a.old_pattern);
  };
  for (std::vector open = {index}; !open.empty();) {
    const Alias& one = aliases[open.back()];
    open.pop_back();
    for (std::size_t i = 0; i < aliases.size(); ++i) {
      if ((follows(one, aliases[i]) || follows(aliases[i], one)) && chain.insert(i).second) open.push_back(i);
    }
  }
  return *chain.begin();
}

void apply_aliases(KernelName& name, std::span<const Alias> aliases) {
  for (std::size_t index = 0; index < aliases.size(); ++index) {
    const bool is_old = name.fits(aliases[index].old_pattern);
    const bool is_new = name.fits(aliases[index].new_pattern);
    if (!is_old && !is_new) continue;
    const std::size_t chain = chain_of(aliases, index);
    if (name.alias.value_or(chain) != chain) continue;
    const std::string_view stable = name.is_event() ? std::string_view() : name.stable_name;
    const std::size_t start = name.benchmark ? name.benchmark->benchmark.size() : stable.find_first_of("<(");
    const std::string_view instance = stable.substr(std::min(start, stable.size()));
    name.alias = chain;
    name.alias_instance = key_of(fmt::format("{} {}", chain, instance));
    name.is_old_in_alias |= is_old;
    name.is_new_in_alias |= is_new;
  }
}

}  // namespace

bool KernelName::fits(std::string_view pattern) const {
  return KernelPattern(pattern).fit(*this) != Fit::None;
}

KernelName name_kernel(std::string_view function, std::string_view demangled, std::string_view mangled,
                       std::span<const Alias> aliases) {
  // With --print-kernel-base mangled, ncu prints the symbol in place of both names.
  if (mangled.empty() && demangled.starts_with("_Z")) mangled = demangled;
  KernelName name{.function = std::string(function),
                  .signature = std::string(demangled),
                  .mangled = std::string(mangled)};
  name.spelled = in_one_spelling(fullest_signature(function, demangled, mangled));
  name.brief = without_namespaces(without_parameters(name.spelled));
  if (function.starts_with("_Z")) name.function = name.brief.substr(0, name.brief.find_first_of("<["));
  name.is_bare = mangled.empty() && demangled == function;

  const std::string_view head = without_parameters(name.spelled);
  name.stable_name = without_build_marks(head.ends_with('>') ? head : name.spelled);
  name.exact = key_of(fmt::format("{}\n{}\n{}", function, demangled, mangled));
  if (mangled.starts_with("_Z")) name.symbol = key_of(mangled);
  name.spelling = key_of(name.spelled);
  name.stable = key_of(name.stable_name);
  name.unqualified = key_of(without_namespaces(name.stable_name));
  name.stable_function = key_of(without_build_marks(name.function));
  apply_aliases(name, aliases);
  return name;
}

KernelName name_benchmark(std::string_view name, Case benchmark, std::span<const Alias> aliases) {
  KernelName it{.function = std::string(name)};
  it.signature = it.spelled = it.brief = it.function;
  it.stable_name = benchmark.is_timed() ? it.function : fmt::format("{} [{}]", name, benchmark.unit);
  it.exact = key_of(fmt::format("{}\n{}", benchmark.program, it.stable_name));
  it.spelling = it.stable = it.unqualified = key_of("\n" + it.stable_name);
  it.stable_function = key_of("\n" + it.function);
  it.is_bare = benchmark.unit == Case::kUnknownUnit;
  it.benchmark = std::move(benchmark);
  apply_aliases(it, aliases);
  return it;
}

KernelName name_part(std::string_view name, std::string_view kind, std::span<const Alias> aliases) {
  KernelName it{.function = std::string(name), .part_kind = std::string(kind)};
  it.signature = it.spelled = it.brief = it.function;
  // Modules are numbered in the order of their calls, and Inductor's operators like its kernels.
  it.stable_name = kind == "module"              ? classes_of(name)
                   : name.starts_with("triton_") ? without_build_marks(name)
                                                 : it.function;
  it.exact = it.spelling = key_of(fmt::format("{}\n{}", kind, name));
  it.stable = it.unqualified = it.stable_function = key_of(fmt::format("{}\n{}", kind, it.stable_name));
  apply_aliases(it, aliases);
  return it;
}

KernelName name_event(std::string_view name_space, std::string_view name, std::string_view kind,
                      std::span<const Alias> aliases) {
  KernelName event{
      .function = std::string(name), .event_kind = std::string(kind), .name_space = std::string(name_space)};
  event.signature = name_space.empty() ? event.function : fmt::format("{}/{}", name_space, name);
  event.spelled = event.brief = event.stable_name = event.signature;
  event.exact = event.spelling = key_of(fmt::format("{}\n{}\n{}", name_space, name, kind));
  // A step stays the same when a range takes the place of a recorded duration.
  event.stable = event.unqualified = event.stable_function =
      key_of(fmt::format("{}\n{}\n{}", name_space, name, kind == kRecordedValue));
  apply_aliases(event, aliases);
  return event;
}

std::vector<std::string> alias_warnings(std::span<const Alias> aliases,
                                        std::span<const KernelName* const> names) {
  const auto is_known = [&](const std::string& text) {
    const KernelPattern pattern(text);
    return std::ranges::any_of(names,
                               [&](const KernelName* name) { return pattern.fit(*name) != Fit::None; });
  };
  std::vector<std::string> warnings;
  for (const auto& [old_pattern, new_pattern] : aliases) {
    std::string unknown;
    for (const std::string& side : {old_pattern, new_pattern}) {
      if (!is_known(side)) unknown += fmt::format("{}'{}'", unknown.empty() ? "" : " or ", side);
    }
    if (unknown.empty()) continue;
    warnings.push_back(fmt::format("the alias {}={} matches nothing: no kernel is named {}", old_pattern,
                                   new_pattern, unknown));
  }
  return warnings;
}

}  // namespace profdb::gpu
