#include "db/kernels/matching.h"

#include <algorithm>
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

}  // namespace

struct Matcher::Rule {
  bool same_setup = true;  ///< Else the GPU and the profiler need only be compatible.
  Likeness likeness = Likeness::Nothing;
  const NameRule* name = nullptr;

  /// The identity with all that the rule ignores blanked out.
  std::optional<std::pair<Key, Identity>> operator()(const Identity& identity) const {
    const MaybeKey key = name->key(*identity.name);
    if (!key || (likeness == Likeness::Code && !identity.variant.code_hash)) return std::nullopt;
    Identity kept{.nvtx_path = identity.nvtx_path, .position = identity.position};
    if (same_setup) std::tie(kept.gpu, kept.profiler) = std::tie(identity.gpu, identity.profiler);
    if (likeness <= Likeness::Shape) kept.shape = identity.shape;
    if (likeness == Likeness::Everything) kept.variant = identity.variant;
    if (likeness == Likeness::Code) kept.variant.code_hash = identity.variant.code_hash;
    if (likeness == Likeness::ShapeAndSharedMemory)
      kept.variant.dynamic_shared_bytes = identity.variant.dynamic_shared_bytes;
    return std::pair(*key, kept);
  }
};

Group Matcher::untaken() const {
  Group rest;
  for (std::size_t i = 0; i < std::max(left_.size(), right_.size()); ++i) {
    if (i < left_.size() && !left_taken_[i]) rest.left.push_back(i);
    if (i < right_.size() && !right_taken_[i]) rest.right.push_back(i);
  }
  return rest;
}

void Matcher::pair(std::size_t left, std::size_t right, std::string_view how) {
  left_taken_[left] = right_taken_[right] = true;
  result_.pairs.push_back({left, right, how});
}

void Matcher::set_aside(const Group& group, bool is_renumbered) {
  for (const std::size_t i : group.left) left_taken_[i] = true;
  for (const std::size_t i : group.right) right_taken_[i] = true;
  result_.ambiguities.push_back({group.left, group.right, is_renumbered});
}

void Matcher::leave_alone(const Group& group) {
  for (const std::size_t i : group.left) {
    if (!left_taken_[i]) left_taken_[result_.only_left.emplace_back(i)] = true;
  }
  for (const std::size_t i : group.right) {
    if (!right_taken_[i]) right_taken_[result_.only_right.emplace_back(i)] = true;
  }
}

bool Matcher::permits(const Rule& rule, std::size_t left, std::size_t right) const {
  const Identity& a = left_[left]->identity;
  const Identity& b = right_[right]->identity;
  return a.name->is_event() == b.name->is_event() && (options_.any_gpu || a.gpu->may_be(*b.gpu)) &&
         (options_.any_profiler || a.profiler == b.profiler) &&
         (!rule.name->needs_one_printed || a.traits->is_printed != b.traits->is_printed) &&
         rule.name->permits(*a.name, *b.name);
}

/// The sets of unpaired kernels that are equal under a rule, and have members on both sides.
std::vector<Group> Matcher::groups(const Rule& rule) const {
  if (result_.pairs.size() == std::min(left_.size(), right_.size())) return {};
  std::vector<Group> found = split(untaken(), rule);
  for (Group& group : found)
    std::erase_if(group.left, [&](std::size_t i) { return !permits(rule, i, group.right.front()); });
  std::erase_if(found,
                [&](const Group& it) { return it.left.empty() || !rule(right_[it.right[0]]->identity); });
  return found;
}

/// A new problem size changes the grid of every variant, but each keeps its block.
void Matcher::pair_by_block(Group& group, const Rule& rule) {
  const auto left_block = [&](std::size_t i) { return left_[i]->identity.shape.block; };
  const auto right_block = [&](std::size_t i) { return right_[i]->identity.shape.block; };
  std::ranges::sort(group.left, {}, left_block);
  std::ranges::sort(group.right, {}, right_block);
  if (std::ranges::adjacent_find(group.left, {}, left_block) != group.left.end()) return;
  if (!std::ranges::equal(group.left, group.right, {}, left_block, right_block)) return;
  for (std::size_t i = 0; i < group.left.size(); ++i) {
    if (permits(rule, group.left[i], group.right[i])) pair(group.left[i], group.right[i], rule.name->how);
  }
}

void Matcher::match_by_names() {
  using enum Likeness;
  for (const bool same_setup : {true, false}) {
    for (const Likeness likeness : {Everything, ShapeAndSharedMemory, Shape, Code, Nothing}) {
      if (likeness > Shape && !options_.any_shape) break;
      for (const NameRule& name : kNameRules) {
        for (const Group& group : groups({same_setup, likeness, &name})) {
          if (group.left.size() + group.right.size() == 2) pair(group.left[0], group.right[0], name.how);
        }
      }
    }
    if (!options_.any_shape) continue;
    for (const NameRule& name : kNameRules) {
      const Rule rule{same_setup, Nothing, &name};
      for (Group& group : groups(rule)) pair_by_block(group, rule);
    }
  }
  if (!options_.any_shape) return;
  // Loosest names first, so that a group is reported whole.
  for (const bool same_setup : {true, false}) {
    for (std::size_t rule = std::size(kNameRules); rule-- > 0;) {
      for (const Group& group : groups({same_setup, Nothing, &kNameRules[rule]})) set_aside(group, false);
    }
  }
}

bool may_be_same(const KernelName& a, const KernelName& b) {
  return std::ranges::any_of(kNameRules, [&](const NameRule& rule) {
    return rule.key(a) && rule.key(a) == rule.key(b) && rule.permits(a, b);
  });
}

}  // namespace profdb::kernels
