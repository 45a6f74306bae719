#pragma once

#include <cstdint>

namespace profdb {

/// Row ids, as the SQL views show them. Those of runs, reports and actions are never used twice in a
/// database, even after `rm`.
enum class RunId : std::int64_t {};
enum class ReportId : std::int64_t {};
enum class ActionId : std::int64_t {};
enum class KernelId : std::int64_t {};

/// The number behind an id.
template <class Id>
constexpr std::int64_t raw(Id id) {
  return static_cast<std::int64_t>(id);
}

}  // namespace profdb
