#pragma once

// The words that a comparison's outcome is told in.

#include <array>
#include <cstddef>
#include <string>
#include <string_view>

namespace profdb::compare {

/// In the order in which kernels are listed.
enum class Verdict { Regressed, Improved, Inconclusive, Removed, Added, Unchanged, CannotCompare };
inline constexpr auto kVerdictNames = std::to_array<std::string_view>(
    {"regressed", "improved", "inconclusive", "removed", "added", "unchanged", "cannot_compare"});

/// Why two sides cannot be compared.
enum class ObstacleKind { Empty, Unmatched, Gpu, Settings, Profiler, Ranks };
inline constexpr auto kObstacleNames =
    std::to_array<std::string_view>({"empty", "unmatched", "gpu", "settings", "profiler", "ranks"});

/// Where a threshold comes from.
enum class Basis { Repeats, History, Floors };
inline constexpr auto kBasisNames = std::to_array<std::string_view>({"repeats", "history", "floors"});

inline std::string_view name_of(Verdict verdict) { return kVerdictNames[static_cast<std::size_t>(verdict)]; }
inline std::string_view name_of(ObstacleKind kind) { return kObstacleNames[static_cast<std::size_t>(kind)]; }
inline std::string_view name_of(Basis basis) { return kBasisNames[static_cast<std::size_t>(basis)]; }

/// `after` against `before` as a fraction, positive for a rise. Infinite where it leaves zero.
double relative_change(double before, double after);

/// A fraction for people: "+12.3%", "-0.4%", "+388%", "from zero".
std::string signed_percent(double fraction);

/// A size for people: "3.0%".
std::string percent(double fraction);

}  // namespace profdb::compare
