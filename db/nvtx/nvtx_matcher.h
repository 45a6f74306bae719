#pragma once

// Tests NVTX filters in memory. It must agree with the SQL of nvtx_filter.cpp; a property test checks both.

#include <re2/re2.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "db/nvtx/nvtx_filter.h"
#include "db/store/connection.h"

namespace profdb::sql {

/// The names of the ranges that are open in one domain.
struct OpenRanges {
  std::string domain;
  std::vector<std::string> push_pop;  ///< From the bottom of the stack.
  std::vector<std::string> start_end;
};

class NvtxMatcher {
 public:
  explicit NvtxMatcher(const NvtxFilter& filter);

  bool selects(const std::vector<OpenRanges>& state);

 private:
  /// A name or a regular expression in a filter.
  struct Wanted {
    std::string text;
    std::unique_ptr<RE2> expression;
  };
  /// A pattern, with its names as indices into `wanted_`.
  struct Compiled {
    NvtxPattern pattern;
    std::size_t domain = 0;
    std::vector<std::size_t> steps;
  };
  /// The name of a range or domain, and whether it fits each of `wanted_`, as far as that has been asked.
  enum class Fit : std::uint8_t { Unknown, No, Yes };
  using Name = std::pair<const std::string, std::vector<Fit>>;
  struct Domain {
    Name* name = nullptr;
    std::vector<Name*> push_pop;
    std::vector<Name*> start_end;
  };

  Name* known(const std::string& name);
  bool fits(std::size_t wanted, Name& name) const;
  bool matches(const Compiled& compiled, const Domain& open);
  bool matches_stack(const Compiled& compiled, const std::vector<Name*>& stack);

  std::vector<Wanted> wanted_;
  std::vector<Compiled> includes_;
  std::vector<Compiled> excludes_;
  std::unordered_map<std::string, std::vector<Fit>> names_;
  std::vector<std::size_t> depths_;  ///< These two only spare matches_stack() its allocations.
  std::vector<std::size_t> next_depths_;
};

/// Defines nvtx_match(action_id, filter): 1 if the action matches that one NVTX filter, else 0. Also
/// _nvtx_selects(nvtx_state_id, packed filters), which NvtxFilter uses for many names.
void register_nvtx_functions(db::Connection& db);

}  // namespace profdb::sql
