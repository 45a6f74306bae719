#include "db/kernels/identity.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/units.h"
#include "gpu/kernel_name_pattern.h"
#include "gpu/modules.h"

namespace profdb::kernels {
namespace {

/// Drivers since 2021 put the vendor before the names of older cards too.
std::string_view model_of(std::string_view name) {
  constexpr std::string_view kVendor = "NVIDIA ";
  return name.starts_with(kVendor) ? name.substr(kVendor.size()) : name;
}

std::string dimensions(const std::array<std::int64_t, 3>& size) {
  if (size[2] != 1) return fmt::format("{}x{}x{}", size[0], size[1], size[2]);
  return size[1] != 1 ? fmt::format("{}x{}", size[0], size[1]) : fmt::format("{}", size[0]);
}

std::string amount(std::optional<std::int64_t> number, std::string_view unit, std::string_view what) {
  return number ? fmt::format("{} {}", readable(static_cast<double>(*number), unit), what) : "";
}

using Distinction = std::string (*)(const Identity&);

/// In the order in which they are tried on labels that are still equal.
constexpr Distinction kDistinctions[] = {
    [](const Identity& it) { return it.name->part_kind == "module" ? it.name->function : ""; },
    [](const Identity& it) { return it.name->benchmark ? it.name->benchmark->unit : it.name->event_kind; },
    [](const Identity& it) { return it.gpu->description(); },
    [](const Identity& it) { return it.name->benchmark ? it.name->benchmark->program : ""; },
    [](const Identity& it) { return it.position == 0 ? "" : fmt::format("number {}", it.position); },
    [](const Identity& it) { return *it.profiler; },
    [](const Identity& it) { return it.shape.inputs.empty() ? it.shape.description() : ""; },
    [](const Identity& it) { return amount(it.variant.dynamic_shared_bytes, "byte", "shared"); },
    [](const Identity& it) { return amount(it.variant.registers, "", "registers"); },
    [](const Identity& it) {
      return fmt::format("code {:04x}", static_cast<std::uint16_t>(it.variant.code_hash.value_or(0)));
    },
};

struct Label {
  std::string name;
  std::string details;

  void add(const std::string& text) {
    if (!text.empty()) details += (details.empty() ? "" : ", ") + text;
  }
  std::string text() const { return details.empty() ? name : fmt::format("{} [{}]", name, details); }
};

void tell_apart(std::vector<Label>& labels, std::span<const Identity* const> identities,
                Distinction distinction) {
  std::map<std::string, std::vector<std::size_t>> namesakes;
  for (std::size_t i = 0; i < labels.size(); ++i) namesakes[labels[i].text()].push_back(i);
  for (const auto& [label, members] : namesakes) {
    const std::string first = distinction(*identities[members.front()]);
    const auto is_like_first = [&](std::size_t i) { return distinction(*identities[i]) == first; };
    if (std::all_of(members.begin() + 1, members.end(), is_like_first)) continue;
    for (const std::size_t i : members) labels[i].add(distinction(*identities[i]));
  }
}

}  // namespace

bool Gpu::may_be(const Gpu& other) const {
  const auto agree = [](std::string_view a, std::string_view b) { return a.empty() || b.empty() || a == b; };
  return is_unnamed == other.is_unnamed && agree(vendor, other.vendor) &&
         agree(model_of(name), model_of(other.name)) && agree(compute_capability, other.compute_capability) &&
         (sm_count == 0 || other.sm_count == 0 || sm_count == other.sm_count);
}

std::string Gpu::description() const {
  return name.empty() && !compute_capability.empty() ? "compute capability " + compute_capability : name;
}

std::string Shape::description() const {
  if (!inputs.empty()) return gpu::brief_shapes(inputs);
  return *this == Shape() ? "" : fmt::format("grid {}, block {}", dimensions(grid), dimensions(block));
}

std::optional<bool> Variant::code_differs_from(const Variant& other) const {
  if (registers && other.registers && registers != other.registers) return true;
  if (code_hash && other.code_hash) return code_hash != other.code_hash;
  return std::nullopt;
}

std::vector<Subject> describe(std::span<const Identity* const> identities) {
  std::vector<const KernelName*> names;
  for (const Identity* identity : identities) names.push_back(identity->name);
  std::vector<Label> labels;
  for (std::string& name : gpu::kernel_labels(names)) {
    const Identity& it = *identities[labels.size()];
    labels.push_back({it.name->part_kind == "module" ? gpu::brief_module(name) : std::move(name),
                      it.shape.inputs.empty() ? *it.nvtx_path : it.shape.description()});
  }
  for (Distinction distinction : kDistinctions) tell_apart(labels, identities, distinction);

  std::vector<Subject> subjects;
  for (const Identity* identity : identities) {
    const gpu::Case benchmark = identity->name->benchmark.value_or(gpu::Case());
    subjects.push_back({.name = identity->name->function,
                        .label = labels[subjects.size()].text(),
                        .signature = identity->name->signature,
                        .is_event = identity->name->is_event(),
                        .name_space = identity->name->name_space,
                        .device = identity->gpu->description(),
                        .shape = identity->shape.description(),
                        .nvtx_path = *identity->nvtx_path,
                        .benchmark = benchmark.benchmark,
                        .parameters = benchmark.parameters,
                        .is_compiled = identity->traits->is_compiled,
                        .part_kind = identity->name->part_kind,
                        .operator_name = identity->name->operator_name});
  }
  return subjects;
}

}  // namespace profdb::kernels
