#include "gpu/kernel_name_pattern.h"

#include <algorithm>

#include "base/text.h"
#include "gpu/kernel_name_spelling.h"

namespace profdb::gpu {
namespace {

/// "gemm" for "gemm [grid 64]". A shortened label may have lost its opening bracket.
std::string_view without_details(std::string_view label) {
  if (!label.ends_with(']')) return label;
  int depth = 0;
  for (std::size_t at = 0; at < label.size(); ++at) {
    if (label.substr(at).starts_with(kEllipsis)) depth = 0;
    if (depth <= 0 && label.substr(at).starts_with(" [")) return label.substr(0, at);
    depth += static_cast<int>(label[at] == '(') - static_cast<int>(label[at] == ')');
  }
  const std::size_t dots = label.rfind(kEllipsis);
  return dots == std::string_view::npos ? label : label.substr(0, dots + kEllipsis.size());
}

}  // namespace

KernelPattern::KernelPattern(std::string_view text) {
  readings_.push_back({std::string(text), in_one_spelling(trim(text))});
  const std::string_view name = without_details(trim(text));
  if (name != text) readings_.push_back({std::string(name), in_one_spelling(name)});
  // An operator's name can have a colon too.
  for (const std::size_t at : {name.find(": "), name.rfind(": ")}) {
    if (at == std::string_view::npos) break;
    const std::string_view kernel = name.substr(at + 2);
    readings_.push_back({std::string(kernel), in_one_spelling(kernel), std::string(name.substr(0, at))});
  }
}

Fit KernelPattern::fit(const KernelName& name) const {
  std::vector<std::string> forms = {name.function, name.signature};
  const bool is_literal = name.is_event() || name.benchmark || !name.part_kind.empty();
  if (!name.operator_name.empty()) forms.push_back(name.operator_name);
  if (name.part_kind == "module") forms.push_back(name.function.substr(name.function.rfind('/') + 1));
  if (name.benchmark) forms.push_back(name.benchmark->benchmark);
  if (!is_literal) {
    forms.insert(forms.end(), {name.spelled, name.brief, std::string(without_parameters(name.spelled)),
                               without_namespaces(name.spelled), name.stable_name});
    // The function name with its namespaces, and without what a build changes.
    forms.push_back(name.spelled.substr(0, name.spelled.find_first_of("<(")));
    forms.push_back(name.stable_name.substr(0, name.stable_name.find_first_of("<(")));
  }
  Fit best = Fit::None;
  for (const Reading& reading : readings_) {
    if (!reading.operator_name.empty() && reading.operator_name != name.operator_name) continue;
    const std::string& spelled = is_literal ? reading.text : reading.spelled;
    if (spelled.ends_with(')') && spelled == name.spelled) return Fit::WholeSignature;
    // Only text that begins like a symbol is tried on it with wildcards, or "*Pf" would pick by what no
    // listing shows.
    if (!name.mangled.empty() && reading.text == name.mangled) best = Fit::Name;
    if (reading.text.starts_with("_Z") && fits_wildcards(name.mangled, reading.text))
      best = std::max(best, Fit::Wildcard);
    for (const std::string& form : forms) {
      if (form == reading.text || form == spelled) best = Fit::Name;
      if (best == Fit::None && (fits_wildcards(form, reading.text) || fits_wildcards(form, spelled)))
        best = Fit::Wildcard;
    }
  }
  return best;
}

std::vector<std::size_t> pick_kernels(std::span<const KernelName* const> names, std::string_view text) {
  const KernelPattern pattern(text);
  std::vector<std::size_t> picked;
  Fit best = Fit::Wildcard;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const Fit fit = pattern.fit(*names[i]);
    if (fit > best) picked.clear();
    best = std::max(best, fit);
    if (fit == best) picked.push_back(i);
  }
  return picked;
}

}  // namespace profdb::gpu
