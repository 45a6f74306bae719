#include "db/kernels/matching.h"

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>

namespace profdb::kernels {
namespace {

struct NameRule {
  std::string_view how;
  std::optional<Key> (*key)(const KernelName&);
  bool (*permits)(const KernelName&, const KernelName&) = [](const KernelName&, const KernelName&) {
    return true;
  };
  bool needs_one_printed = false;
};

bool are_old_and_new(const KernelName& a, const KernelName& b) {
  return (a.is_old_in_alias && b.is_new_in_alias) || (a.is_new_in_alias && b.is_old_in_alias);
}

/// Whether one stable name is the other with some of it left out.
bool is_one_shortened(const KernelName& a, const KernelName& b) {
  if (a.stable_name.size() > b.stable_name.size()) return is_one_shortened(b, a);
  std::size_t found = 0;
  for (const char c : b.stable_name) found += found < a.stable_name.size() && a.stable_name[found] == c;
  return found == a.stable_name.size();
}

using MaybeKey = std::optional<Key>;

const NameRule kNameRules[] = {
    {"same name", [](const KernelName& name) -> MaybeKey { return name.exact; }},
    {"same symbol", [](const KernelName& name) { return name.symbol; }},
    {"same name once normalized", [](const KernelName& name) -> MaybeKey { return name.spelling; }},
    {"alias", [](const KernelName& name) { return name.alias_instance; }, are_old_and_new},
    {"alias", [](const KernelName& name) { return name.alias; }, are_old_and_new},
    {"same name once normalized", [](const KernelName& name) -> MaybeKey { return name.stable; }},
    {"same name but for the namespaces that CSV drops",
     [](const KernelName& name) -> MaybeKey { return name.unqualified; }, is_one_shortened, true},
    {"same function name, which is all that one side has",
     [](const KernelName& name) -> MaybeKey { return name.stable_function; },
     [](const KernelName& a, const KernelName& b) { return a.is_bare || b.is_bare; }},
};

/// What a rule requires to be equal besides the name. A launch that ran as before is better evidence than a
/// name: counters shift, and give an old name to a new kernel.
enum class Likeness { Everything, ShapeAndSharedMemory, Shape, Code, Nothing };

struct Rule {
  bool same_setup = true;  ///< Else the GPU and the profiler need only be compatible.
  Likeness likeness = Likeness::Nothing;
  const NameRule* name = nullptr;
};

using GroupKey = std::pair<Key, Identity>;

/// The identity with all that the rule ignores blanked out.
std::optional<GroupKey> group_key(const Identity& identity, const Rule& rule) {
  const MaybeKey name = rule.name->key(*identity.name);
  if (!name || (rule.likeness == Likeness::Code && !identity.variant.code_hash)) return std::nullopt;

  Identity kept{.nvtx_path = identity.nvtx_path, .position = identity.position};
  if (rule.same_setup) std::tie(kept.gpu, kept.profiler) = std::tie(identity.gpu, identity.profiler);
  if (rule.likeness <= Likeness::Shape) kept.shape = identity.shape;
  if (rule.likeness == Likeness::Everything) kept.variant = identity.variant;
  if (rule.likeness == Likeness::Code) kept.variant.code_hash = identity.variant.code_hash;
  if (rule.likeness == Likeness::ShapeAndSharedMemory) {
    kept.variant.dynamic_shared_bytes = identity.variant.dynamic_shared_bytes;
  }
  return GroupKey(*name, kept);
}

class Matcher {
 public:
  Matcher(std::span<const Identity* const> left, std::span<const Identity* const> right,
          const PairingOptions& options)
      : left_(left), right_(right), options_(options), left_taken_(left.size()), right_taken_(right.size()) {}

  Matching run() {
    for (const bool same_setup : {true, false}) {
      for (const Likeness likeness :
           {Likeness::Everything, Likeness::ShapeAndSharedMemory, Likeness::Shape}) {
        for_each_group(same_setup, likeness, &Matcher::pair_if_alone);
      }
      if (!options_.any_shape) continue;
      for_each_group(same_setup, Likeness::Code, &Matcher::pair_if_alone);
      for_each_group(same_setup, Likeness::Nothing, &Matcher::pair_if_alone);
      for_each_group(same_setup, Likeness::Nothing, &Matcher::pair_by_block);
    }
    if (options_.any_shape) {
      for (const bool same_setup : {true, false}) set_aside_ambiguities(same_setup);
    }
    result_.only_left = untaken(left_taken_);
    result_.only_right = untaken(right_taken_);
    return std::move(result_);
  }

 private:
  using Group = Ambiguity;

  static std::vector<std::size_t> untaken(const std::vector<bool>& taken) {
    std::vector<std::size_t> indices;
    for (std::size_t i = 0; i < taken.size(); ++i) {
      if (!taken[i]) indices.push_back(i);
    }
    return indices;
  }

  bool permits(const Rule& rule, const Identity& a, const Identity& b) const {
    return a.name->is_event() == b.name->is_event() && (options_.any_gpu || a.gpu->may_be(*b.gpu)) &&
           (options_.any_profiler || a.profiler == b.profiler) &&
           (!rule.name->needs_one_printed || a.traits->is_printed != b.traits->is_printed) &&
           rule.name->permits(*a.name, *b.name);
  }

  /// The sets of unpaired kernels that are equal under a rule, and have members on both sides.
  std::vector<Group> groups(const Rule& rule) const {
    std::vector<Group> found;
    if (result_.pairs.size() == std::min(left_.size(), right_.size())) return found;
    std::map<GroupKey, std::size_t> position;
    for (const std::size_t i : untaken(right_taken_)) {
      const auto key = group_key(*right_[i], rule);
      if (!key) continue;
      const auto [entry, is_new] = position.try_emplace(*key, found.size());
      if (is_new) found.emplace_back();
      found[entry->second].right.push_back(i);
    }
    for (const std::size_t i : untaken(left_taken_)) {
      const auto key = group_key(*left_[i], rule);
      const auto entry = key ? position.find(*key) : position.end();
      if (entry == position.end()) continue;
      Group& group = found[entry->second];
      if (permits(rule, *left_[i], *right_[group.right.front()])) group.left.push_back(i);
    }
    std::erase_if(found, [](const Group& group) { return group.left.empty(); });
    return found;
  }

  void for_each_group(bool same_setup, Likeness likeness, void (Matcher::*settle)(Group&, const Rule&)) {
    for (const NameRule& name : kNameRules) {
      const Rule rule{same_setup, likeness, &name};
      for (Group& group : groups(rule)) (this->*settle)(group, rule);
    }
  }

  void pair(std::size_t left, std::size_t right, const Rule& rule) {
    left_taken_[left] = true;
    right_taken_[right] = true;
    result_.pairs.push_back({left, right, rule.name->how});
  }

  void pair_if_alone(Group& group, const Rule& rule) {
    if (group.left.size() == 1 && group.right.size() == 1) pair(group.left[0], group.right[0], rule);
  }

  /// A new problem size changes the grid of every variant, but each keeps its block.
  void pair_by_block(Group& group, const Rule& rule) {
    const auto left_block = [&](std::size_t i) { return left_[i]->shape.block; };
    const auto right_block = [&](std::size_t i) { return right_[i]->shape.block; };
    std::ranges::sort(group.left, {}, left_block);
    std::ranges::sort(group.right, {}, right_block);
    if (std::ranges::adjacent_find(group.left, {}, left_block) != group.left.end()) return;
    if (!std::ranges::equal(group.left, group.right, {}, left_block, right_block)) return;
    for (std::size_t i = 0; i < group.left.size(); ++i) {
      if (permits(rule, *left_[group.left[i]], *right_[group.right[i]])) {
        pair(group.left[i], group.right[i], rule);
      }
    }
  }

  /// Loosest names first, so that a group is reported whole.
  void set_aside_ambiguities(bool same_setup) {
    for (std::size_t rule = std::size(kNameRules); rule-- > 0;) {
      for (Group& group : groups({same_setup, Likeness::Nothing, &kNameRules[rule]})) {
        for (const std::size_t i : group.left) left_taken_[i] = true;
        for (const std::size_t i : group.right) right_taken_[i] = true;
        result_.ambiguities.push_back(std::move(group));
      }
    }
  }

  std::span<const Identity* const> left_;
  std::span<const Identity* const> right_;
  PairingOptions options_;
  std::vector<bool> left_taken_;
  std::vector<bool> right_taken_;
  Matching result_;
};

}  // namespace

bool may_be_same(const KernelName& a, const KernelName& b) {
  return std::ranges::any_of(kNameRules, [&](const NameRule& rule) {
    return rule.key(a) && rule.key(a) == rule.key(b) && rule.permits(a, b);
  });
}

Matching match(std::span<const Identity* const> left, std::span<const Identity* const> right,
               const PairingOptions& options) {
  return Matcher(left, right, options).run();
}

}  // namespace profdb::kernels
