#pragma once

// Which of one side's kernels are which of the other's.

#include <cstddef>
#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "db/kernels/measurements.h"

namespace profdb::kernels {

struct PairingOptions {
  bool any_shape = true;
  bool any_gpu = false;
  bool any_profiler = false;
};

struct Pair {
  std::size_t left = 0;
  std::size_t right = 0;
  std::string_view how;  ///< What the names have in common: "same name".
};

/// Kernels of both sides that cannot be told apart.
struct Ambiguity {
  std::vector<std::size_t> left;
  std::vector<std::size_t> right;
  bool is_renumbered = false;  ///< A counter in their names has shifted, so equal names mean nothing.
};

/// Indices into the two sides. Each occurs at most once.
struct Matching {
  std::vector<Pair> pairs;
  std::vector<Ambiguity> ambiguities;
  std::vector<std::size_t> only_left;
  std::vector<std::size_t> only_right;
};

/// Whether the names alone allow a pair.
bool may_be_same(const KernelName& a, const KernelName& b);

using Indices = std::vector<std::size_t>;
using Group = Ambiguity;
using SideMeasurements = std::span<const Measurement* const>;

/// Two sides, and what has been settled about them so far.
class Matcher {
 protected:
  Matcher(SideMeasurements left, SideMeasurements right, const PairingOptions& options)
      : left_(left), right_(right), options_(options), left_taken_(left.size()), right_taken_(right.size()) {}

  Group untaken() const;

  /// The untaken members by a key of their identities; only the parts that have both sides.
  template <class KeyOf>
  std::vector<Group> split(const Group& group, const KeyOf& key_of) const {
    std::map<decltype(key_of(Identity())), std::size_t> positions;
    std::vector<Group> parts;
    for (const std::size_t i : group.right) {
      if (right_taken_[i]) continue;
      const auto [entry, is_new] = positions.try_emplace(key_of(right_[i]->identity), parts.size());
      if (is_new) parts.emplace_back();
      parts[entry->second].right.push_back(i);
    }
    for (const std::size_t i : group.left) {
      const auto entry = left_taken_[i] ? positions.end() : positions.find(key_of(left_[i]->identity));
      if (entry != positions.end()) parts[entry->second].left.push_back(i);
    }
    std::erase_if(parts, [](const Group& part) { return part.left.empty(); });
    return parts;
  }

  void pair(std::size_t left, std::size_t right, std::string_view how);
  void set_aside(const Group& group, bool is_renumbered);
  /// The untaken members have no partner.
  void leave_alone(const Group& group);

  /// Tries ever looser rules on what is left. A rule pairs two kernels only if it fits no third.
  void match_by_names();

  SideMeasurements left_;
  SideMeasurements right_;
  PairingOptions options_;
  Matching result_;

 private:
  struct Rule;

  bool permits(const Rule& rule, std::size_t left, std::size_t right) const;
  std::vector<Group> groups(const Rule& rule) const;
  void pair_by_block(Group& group, const Rule& rule);

  std::vector<bool> left_taken_;
  std::vector<bool> right_taken_;
};

}  // namespace profdb::kernels
