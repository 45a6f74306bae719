#include "db/kernels/pairing.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "base/ranges.h"
#include "db/kernels/alignment.h"
#include "gpu/modules.h"

namespace profdb::kernels {
namespace {

constexpr std::string_view kByCode = "same name once normalized, same code";
constexpr std::string_view kByOrder = "same name once normalized, in launch order";

double blocks_of(const Measurement& measurement) {
  const auto [x, y, z] = measurement.identity.shape.grid;
  return static_cast<double>(x) * static_cast<double>(y) * static_cast<double>(z);
}

class Pairer : Matcher {
 public:
  Pairer(SideMeasurements left, SideMeasurements right, const PairingOptions& options)
      : Matcher(left, right, options) {}

  Matching run() {
    Group all = untaken();
    std::ranges::stable_sort(all.left, {}, [&](std::size_t i) { return left_[i]->order; });
    std::ranges::stable_sort(all.right, {}, [&](std::size_t i) { return right_[i]->order; });
    pair_products(all);
    const auto family = [](const Identity& it) {
      return std::tuple(family_of(it), it.gpu, it.profiler, it.nvtx_path);
    };
    for (const Group& group : split(all, family)) {
      if (group.left.size() + group.right.size() == 2 || has_alias(group)) continue;
      if (is_renumbered(group)) {
        pair_renumbered(group);
      } else if (left_[group.left.front()]->identity.traits->is_compiled) {
        pair_copies(group);
      } else if (options_.any_shape) {
        left_[group.left.front()]->identity.name->part_kind.empty() ? check_grids(group)
                                                                    : pair_reshaped(group);
      }
    }
    match_by_names();
    pair_edited_code();
    leave_alone(untaken());
    return std::move(result_);
  }

 private:
  bool has_alias(const Group& group) const {
    return std::ranges::any_of(group.left,
                               [&](std::size_t i) { return left_[i]->identity.name->is_old_in_alias; }) &&
           !same_numbers(group);
  }

  static auto numbers_in(SideMeasurements side, const Indices& members) {
    std::set<std::pair<Key, std::size_t>> numbers;
    for (const std::size_t i : members) numbers.insert(number_of(side[i]->identity));
    return numbers;
  }

  bool same_numbers(const Group& group) const {
    return numbers_in(left_, group.left) == numbers_in(right_, group.right);
  }

  /// A kernel that is inserted shifts the counters of all that follow it.
  bool is_renumbered(const Group& group) const {
    return !left_[group.left.front()]->identity.name->is_event() && !same_numbers(group) &&
           std::max(numbers_in(left_, group.left).size(), numbers_in(right_, group.right).size()) > 1;
  }

  static std::vector<double> times_of(SideMeasurements side, const Indices& members) {
    return each_of(members, [&](std::size_t i) {
      return side[i]->durations.empty() ? NAN : side[i]->durations.median();
    });
  }

  /// Returns whether it could.
  bool pair_in_order(const Group& group) {
    const auto pairs = align(times_of(left_, group.left), times_of(right_, group.right));
    for (const auto& [left, right] : pairs) pair(group.left[left], group.right[right], kByOrder);
    return !pairs.empty();
  }

  void pair_renumbered(const Group& family) {
    for (const Group& group :
         split(family, [](const Identity& it) { return std::pair(it.shape, it.variant); })) {
      const bool has_code = left_[group.left.front()]->identity.variant.code_hash.has_value();
      if (has_code && group.left.size() + group.right.size() == 2)
        pair(group.left[0], group.right[0], kByCode);
    }
    for (const Group& group : split(family, [](const Identity& it) { return it.shape; })) {
      if (!pair_in_order(group)) set_aside(group, true);
    }
    for (const Group& rest : split(family, [](const Identity&) { return 0; })) {
      if (options_.any_shape && (rest.left.size() != rest.right.size() || !pair_in_order(rest)))
        set_aside(rest, true);
    }
    leave_alone(family);  // what is left has a number that another kernel had
  }

  /// Several files of a library can each have their own kernel of one name. The linker keeps their order.
  void pair_copies(const Group& family) {
    const auto pair_each = [&](const std::vector<Group>& groups, std::string_view how) {
      for (const Group& group : groups) {
        if (group.left.size() != group.right.size()) continue;
        for (std::size_t i = 0; i < group.left.size(); ++i) pair(group.left[i], group.right[i], how);
      }
    };
    pair_each(split(family, [](const Identity& it) { return std::pair(number_of(it), it.variant); }),
              "same name and code");
    pair_each(split(family, number_of), "same name, in the order of the files");
  }

  /// Compiled code has no time that could tell, so a sole kernel with a new parameter or template argument
  /// would otherwise escape all checks.
  void pair_edited_code() {
    const auto function = [](const Identity& it) {
      const std::string& name = it.name->stable_name;
      return std::tuple(it.profiler, name.substr(0, name.find_first_of("<(")), it.gpu);
    };
    Group rest = untaken();
    std::erase_if(rest.right, [&](std::size_t i) { return !right_[i]->identity.traits->is_compiled; });
    if (rest.right.empty()) return;
    for (const Group& group : split(rest, function)) {
      if (group.left.size() + group.right.size() == 2)
        pair(group.left[0], group.right[0], "same function, other signature");
    }
  }

  /// torch.compile calls mm where eager code calls addmm, and passes the result as one more tensor.
  void pair_products(Group all) {
    std::erase_if(all.right, [&](std::size_t i) { return right_[i]->identity.shape.inputs.empty(); });
    if (all.right.empty()) return;
    for (const Group& group :
         split(all, [](const Identity& it) { return std::pair(factors_of(it), it.gpu); })) {
      const Identity& before = left_[group.left.front()]->identity;
      const Identity& after = right_[group.right.front()]->identity;
      if (group.left.size() + group.right.size() == 2 && !factors_of(before).empty() &&
          (before.name->function != after.name->function || before.shape != after.shape)) {
        pair(group.left[0], group.right[0], "a matrix product of the same factors");
      }
    }
  }

  /// An operator's shapes are its problem, so equal ones always pair. A new batch size changes the others,
  /// but not the order of their calls.
  void pair_reshaped(const Group& family) {
    for (const Group& group :
         split(family, [](const Identity& it) { return std::pair(number_of(it), it.shape); })) {
      if (group.left.size() + group.right.size() == 2) pair(group.left[0], group.right[0], "same name");
    }
    for (const Group& rest : split(family, number_of)) {
      const auto calls = [](SideMeasurements side) {
        return [side](std::size_t i) { return side[i]->launches; };
      };
      if (!std::ranges::equal(rest.left, rest.right, {}, calls(left_), calls(right_)) ||
          !is_resized_alike(rest))
        continue;
      for (std::size_t i = 0; i < rest.left.size(); ++i)
        pair(rest.left[i], rest.right[i], "same name, in the order of the calls");
    }
  }

  /// Inputs of random sizes can be as many by chance. With a new batch size, most change by one factor.
  bool is_resized_alike(const Group& group) const {
    std::map<double, std::size_t> factors;
    std::size_t most = 0;
    for (std::size_t i = 0; i < group.left.size(); ++i) {
      const std::vector<double> before = gpu::all_sizes_in(left_[group.left[i]]->identity.shape.inputs);
      const std::vector<double> after = gpu::all_sizes_in(right_[group.right[i]]->identity.shape.inputs);
      const auto [from, to] = std::ranges::mismatch(before, after);
      most = std::max(most, ++factors[from == before.end() || to == after.end() ? 1 : *to / *from]);
    }
    return 2 * most >= group.left.size();
  }

  /// A new tile size changes every grid, and gives some the size that another problem had.
  void check_grids(const Group& family) {
    const std::vector<Group> alike = split(family, [](const Identity& it) { return it.shape; });
    std::size_t left_alike = 0;
    std::size_t right_alike = 0;
    std::size_t credible = 0;
    for (const Group& group : alike) {
      left_alike += group.left.size();
      right_alike += group.right.size();
      const Measurement& before = *left_[group.left.front()];
      const Measurement& after = *right_[group.right.front()];
      credible += before.identity.variant.code_differs_from(after.identity.variant) == false ||
                  are_close(times_of(left_, group.left).front(), times_of(right_, group.right).front());
    }
    if (left_alike == family.left.size() || right_alike == family.right.size()) return;
    if (2 * credible > alike.size()) return;
    if (is_same_sweep(family)) {
      for (std::size_t i = 0; i < family.left.size(); ++i)
        pair(family.left[i], family.right[i], "same name, in launch order");
    } else if (!alike.empty()) {
      set_aside(family, false);
    }
  }

  /// Whether the two sides run as many variants, as often, with grids that grow and shrink in step.
  bool is_same_sweep(const Group& family) const {
    if (family.left.size() != family.right.size()) return false;
    for (std::size_t i = 0; i < family.left.size(); ++i) {
      const Measurement& before = *left_[family.left[i]];
      const Measurement& after = *right_[family.right[i]];
      if (before.launches != after.launches || number_of(before.identity) != number_of(after.identity))
        return false;
      if (i > 0 && (blocks_of(*left_[family.left[i - 1]]) <=> blocks_of(before)) !=
                       (blocks_of(*right_[family.right[i - 1]]) <=> blocks_of(after))) {
        return false;
      }
    }
    // Inputs of random sizes can be in step by chance. Those of a sweep change by one factor.
    std::vector<double> factors;
    for (std::size_t i = 0; i < family.left.size(); ++i)
      factors.push_back(blocks_of(*right_[family.right[i]]) /
                        std::max(blocks_of(*left_[family.left[i]]), 1.0));
    std::ranges::sort(factors);
    return are_close(factors[factors.size() / 4], factors[factors.size() * 3 / 4]);
  }
};

}  // namespace

std::string factors_of(const Identity& it) {
  const std::string& name = it.name->function;
  const bool has_bias = name == "aten::addmm" || name == "aten::baddbmm";
  if (it.shape.inputs.empty() || (!has_bias && name != "aten::mm" && name != "aten::bmm")) return "";
  const std::vector<std::string> tensors = gpu::tensors_in(it.shape.inputs);
  const std::size_t first = has_bias ? 1 : 0;
  return tensors.size() < first + 2 ? "" : tensors[first] + ' ' + tensors[first + 1];
}

Key family_of(const Identity& identity) {
  // The reader of traces names graphs by their order: "graph 2".
  return identity.is_range_or_graph && identity.traits->has_timeline ? 0 : identity.name->stable;
}

Matching pair_up(SideMeasurements left, SideMeasurements right, const PairingOptions& options) {
  return Pairer(left, right, options).run();
}

std::vector<const Measurement*> partners_of(const Measurements& left, const Measurements& right,
                                            const PairingOptions& options) {
  const auto kernel_of = [&](std::size_t i) {
    const Identity& it = right[i].identity;
    return std::tuple(it.name, it.gpu, it.profiler, it.nvtx_path, it.position);
  };
  std::vector<const Measurement*> partners(right.size());
  std::map<decltype(kernel_of(0)), const Measurement*> of_kernel;
  const Matching matching = pair_up(addresses_of(left), addresses_of(right), options);
  for (const Pair& pair : matching.pairs)
    of_kernel.emplace(kernel_of(pair.right), partners[pair.right] = &left[pair.left]);
  for (const Ambiguity& group : matching.ambiguities) {
    if (group.is_renumbered) continue;
    std::map<std::pair<Key, std::size_t>, const Measurement*> by_name;
    for (const std::size_t i : group.left) by_name.emplace(number_of(left[i].identity), &left[i]);
    const auto is_like_first = [&](std::size_t i) { return kernel_of(i) == kernel_of(group.right[0]); };
    const bool is_one_each = by_name.size() == 1 && std::ranges::all_of(group.right, is_like_first);
    for (const std::size_t i : group.right) {
      const auto found = is_one_each ? by_name.begin() : by_name.find(number_of(right[i].identity));
      if (found != by_name.end()) of_kernel.emplace(kernel_of(i), found->second);
    }
  }
  for (std::size_t i = 0; i < right.size(); ++i) {
    if (partners[i] == nullptr) partners[i] = of_kernel[kernel_of(i)];
  }
  return partners;
}

std::vector<const Measurement*> addresses_of(const Measurements& measurements) {
  return each_of(measurements, [](const Measurement& it) { return &it; });
}

}  // namespace profdb::kernels
