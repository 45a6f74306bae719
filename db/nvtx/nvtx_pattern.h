#pragma once

// The grammar of one --nvtx-include or --nvtx-exclude: see docs/nvtx-filters.md.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace profdb::sql {

/// SQLite joins at most 64 tables, and each name takes one.
inline constexpr std::size_t kMostNvtxNames = 32;

struct NvtxPattern {
  /// A range, and for push/pop how far above the previous one it lies.
  struct Step {
    std::string name;         ///< Without its escapes, or a regular expression.
    std::size_t between = 0;  ///< The number of `+` before it.
    bool or_more = false;     ///< Whether there is a `*` among them.
  };

  std::string text;  ///< As it was written.
  bool regex = false;
  std::optional<std::string> domain;  ///< Empty for the default one.
  bool push_pop = false;
  bool at_bottom = false;
  bool at_top = false;
  std::vector<Step> steps;
};

/// Throws for a malformed filter, and says how to mend it.
NvtxPattern parse_nvtx_pattern(std::string_view text);

/// A domain or range name as a filter must spell it.
std::string escape_nvtx_name(std::string_view name);

}  // namespace profdb::sql
