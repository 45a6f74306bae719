#pragma once

// Time that no single kernel's verdict accounts for: that of a kernel over its variants, of the removed
// kernels against the added, and of the run.

#include <map>
#include <vector>

#include "analysis/compare/questions.h"

namespace profdb::analysis {

/// The kernels of one GPU, by family: a kernel with all its variants, under its names on both sides.
class Families {
 public:
  Families(const Context& context, Members kernels);

  Surroundings surroundings_of(const Kernel& kernel) const;

  /// The kernels must have their questions. None unless the duration is gated.
  std::vector<Total> totals() const;

  /// In one run of a side, of those members that have a time wherever they ran.
  double time_of(const Members& members, SideOfKernel side) const;

 private:
  Total total_of(TotalKind kind, std::string label, const Members& members, Members counted) const;
  Samples samples_of(const Members& counted, TotalKind kind, std::size_t gate) const;
  std::vector<Observation> earlier_sums(const Members& counted, double baseline_ns) const;

  const Context* context_;
  Members kernels_;
  std::vector<Members> families_;
  std::map<Key, std::map<std::size_t, double>> earlier_ns_;  ///< By family_of() and run.
  Surroundings run_;
};

}  // namespace profdb::analysis
