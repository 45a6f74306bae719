#pragma once

// Which of one side's kernels are which of the other's.

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "db/kernels/identity.h"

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

/// Tries ever looser rules on what is left. A rule pairs two kernels only if it fits no third.
Matching match(std::span<const Identity* const> left, std::span<const Identity* const> right,
               const PairingOptions& options = {});

}  // namespace profdb::kernels
