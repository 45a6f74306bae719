#pragma once

// The words that a comparison's outcome is told in.

#include <array>
#include <cstddef>
#include <string_view>

namespace profdb {

/// The time that a launch or a recorded step took; for a launch, the same as gpu__time_duration.sum.
inline constexpr std::string_view kDuration = "duration";
/// The number that a program recorded with an event.
inline constexpr std::string_view kRecordedValue = "value";

enum class Better { Lower, Higher };

/// In the order in which kernels are listed.
enum class Verdict { Regressed, Improved, Inconclusive, Removed, Added, Unchanged, CannotCompare };
inline constexpr auto kVerdictNames = std::to_array<std::string_view>(
    {"regressed", "improved", "inconclusive", "removed", "added", "unchanged", "cannot_compare"});

/// Why two sides cannot be compared. Only `gate` raises the last three.
enum class ObstacleKind {
  Empty,
  Unmatched,
  Gpu,
  Settings,
  Profiler,
  Ranks,
  Incomplete,
  Devices,
  Debug,
  Command,
  Doubt,
  NoBaseline
};
inline constexpr auto kObstacleNames =
    std::to_array<std::string_view>({"empty", "unmatched", "gpu", "settings", "profiler", "ranks",
                                     "incomplete", "devices", "debug", "command", "doubt", "no-baseline"});

/// What a total adds up: all kernels of a run, the launch variants of one kernel, or the kernels that only
/// one side has.
enum class TotalKind { Run, Variants, Replaced };
inline constexpr auto kTotalKindNames = std::to_array<std::string_view>({"run", "variants", "replaced"});

/// Where a threshold comes from.
enum class Basis { Repeats, History, Floors };
inline constexpr auto kBasisNames = std::to_array<std::string_view>({"repeats", "history", "floors"});

inline std::string_view name_of(Verdict verdict) { return kVerdictNames[static_cast<std::size_t>(verdict)]; }
inline std::string_view name_of(ObstacleKind kind) { return kObstacleNames[static_cast<std::size_t>(kind)]; }
inline std::string_view name_of(TotalKind kind) { return kTotalKindNames[static_cast<std::size_t>(kind)]; }
inline std::string_view name_of(Better better) { return better == Better::Lower ? "lower" : "higher"; }
inline std::string_view name_of(Basis basis) { return kBasisNames[static_cast<std::size_t>(basis)]; }

}  // namespace profdb
