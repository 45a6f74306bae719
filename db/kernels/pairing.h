#pragma once

// Matching that does not take a name or a grid at its word where the two sides show that it has moved to
// another kernel.

#include <string>
#include "db/kernels/matching.h"
#include "db/kernels/measurements.h"

namespace profdb::kernels {

/// Equal for the variants of one kernel, and for kernels that only a counter or a position tells apart.
Key family_of(const Identity& identity);

/// Equal for any two names that a rule of matching can pair.
inline Key loosest_name(const Identity& identity) {
  return identity.name->alias.value_or(identity.name->stable_function);
}

/// Tells those kernels of a family apart.
inline std::pair<Key, std::size_t> number_of(const Identity& identity) {
  return {identity.name->spelling, identity.position};
}

/// It leaves the plain cases to Matcher::match_by_names().
Matching pair_up(SideMeasurements left, SideMeasurements right, const PairingOptions& options = {});

/// For each of `right`, what to hold it against: its pair, or where its launch shape has none, another
/// variant of the same kernel. Null if the kernel is new, or cannot be told from others.
std::vector<const Measurement*> partners_of(const Measurements& left, const Measurements& right,
                                            const PairingOptions& options = {});

std::vector<const Measurement*> addresses_of(const Measurements& measurements);

/// The shapes of a matrix product's two factors; empty for anything else.
std::string factors_of(const Identity& it);

}  // namespace profdb::kernels
