#include "gpu/modules.h"

#include <re2/re2.h>

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "base/text.h"

namespace profdb::gpu {
namespace {

std::ptrdiff_t depth_of(std::string_view module) {
  return module.empty() ? 0 : 1 + std::ranges::count(module, '/');
}

/// The deepest path that has `least`, with all that is below it. One with far more than the whole has only
/// traded time with another.
template <class Spell>
std::string deepest_with(const std::map<std::string, double>& modules, double least, const Spell& spell) {
  std::map<std::string, double> with_inner;
  for (const auto& [module, amount] : modules) {
    const std::string path = spell(module) + '/';
    for (std::size_t end = path.find('/'); end != std::string::npos; end = path.find('/', end + 1))
      with_inner[path.substr(0, end)] += amount;
  }
  std::pair<std::ptrdiff_t, double> best_rank;
  std::string best;
  for (const auto& [path, amount] : with_inner) {
    if (const std::pair rank(depth_of(path), amount);
        amount >= least && amount <= 3 * least && rank > best_rank)
      std::tie(best, best_rank) = std::tie(path, rank);
  }
  return best;
}

}  // namespace

std::string classes_of(std::string_view module) {
  static const RE2 kNumber(R"(_\d+(/|$))", RE2::Latin1);
  std::string classes(module);
  RE2::GlobalReplace(&classes, kNumber, R"(\1)");
  return classes;
}

std::string without_wrappers(std::string module) {
  static const RE2 kWrapper(
      R"((^|/)(?:(?:(?:Distributed|FullySharded)?DataParallel|OptimizedModule|CheckpointWrapper)(?:_\d+)?/)+)",
      RE2::Latin1);
  RE2::GlobalReplace(&module, kWrapper, R"(\1)");
  return module;
}

std::string brief_module(std::string_view module, std::size_t longest) {
  if (module.size() <= longest) return std::string(module);
  const std::size_t from = std::min(module.find('/', module.size() - longest), module.rfind('/'));
  return from == std::string_view::npos ? std::string(module) : std::string(kEllipsis) += module.substr(from);
}

void SiteTally::add(const CallSite& site, double amount) {
  modules_[without_wrappers(site.module)] += amount;
  lines_[{site.file, site.line, site.function}] += amount;
  total_ += amount;
}

CallSite SiteTally::leader() const {
  if (total_ <= 0) return {};
  const double least = total_ * 2 / 3;
  const std::string instance = deepest_with(modules_, least, [](const std::string& it) { return it; });
  const std::string classes = deepest_with(modules_, least, classes_of);
  CallSite site{.module = depth_of(classes) > depth_of(instance) ? classes : instance};
  const auto most = std::ranges::max_element(lines_, {}, [](const auto& it) { return it.second; });
  if (most->second >= least) std::tie(site.file, site.line, site.function) = most->first;
  return site;
}

std::string place_text(const CallSite& site) {
  if (site.module.empty()) return site.file.empty() ? "" : " in " + site.source();
  return " in " + brief_module(site.module) + (site.file.empty() ? "" : " (" + site.source() + ")");
}

std::vector<std::string> tensors_in(std::string_view shapes) {
  static const RE2 kTensor(R"(\[(\d[\d,]*)\])", RE2::Latin1);
  re2::StringPiece rest(shapes.data(), shapes.size());
  std::vector<std::string> tensors;
  for (std::string sizes; RE2::FindAndConsume(&rest, kTensor, &sizes);)
    tensors.push_back(replace_all(sizes, ",", "x"));
  return tensors;
}

std::vector<double> all_sizes_in(std::string_view shapes) {
  std::vector<double> sizes;
  for (const std::string& tensor : tensors_in(shapes)) {
    for (const std::string_view size : split(tensor, 'x'))
      sizes.push_back(std::strtod(std::string(size).c_str(), nullptr));
  }
  return sizes;
}

std::string brief_shapes(std::string_view shapes) {
  constexpr std::size_t kMostTensors = 4;
  std::vector<std::string> tensors = tensors_in(shapes);
  if (tensors.size() > kMostTensors) {
    tensors.resize(kMostTensors);
    tensors.emplace_back(kEllipsis);
  }
  return join(tensors, ", ");
}

}  // namespace profdb::gpu
