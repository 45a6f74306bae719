#include "db/nvtx/nvtx_filter.h"

#include <fmt/format.h>

#include <charconv>

#include "base/fail.h"
#include "base/text.h"
#include "db/store/writer/records.h"

namespace profdb::sql {
namespace {

/// In SQL each name takes a few cursors, and SQLite walks the list of all open ones to open one, for each
/// action.
constexpr std::size_t kMostNamesInSql = 8;

std::size_t count_names(const std::vector<NvtxPattern>& patterns) {
  std::size_t count = 0;
  for (const NvtxPattern& pattern : patterns) count += pattern.steps.size();
  return count;
}

/// The FROM and WHERE of a subquery. CROSS JOIN keeps the order, in which every table is a seek.
struct Join {
  std::vector<std::string> tables;
  std::vector<std::string> terms;

  std::string text() const {
    return fmt::format("FROM {}\n  WHERE {}", join(tables, " CROSS JOIN "), join(terms, "\n    AND "));
  }
};

std::string alias(std::size_t step) { return fmt::format("nvtx_{}", step); }

/// Writes one pattern as EXISTS over a domain and one range for each name. Terms are made in the order of the
/// text, which keeps `values` in the order of the `?`.
class PatternCompiler {
 public:
  PatternCompiler(const NvtxPattern& pattern, std::vector<std::string>& values)
      : pattern_(pattern), values_(values) {}

  std::string compile(std::string_view state) {
    Join all{{"_nvtx_domains nvtx_d"}, {fmt::format("nvtx_d.nvtx_state_id = {}", state)}};
    all.terms.push_back(pattern_.domain ? has_name("nvtx_d", *pattern_.domain)
                                        : fmt::format("nvtx_d.name = '{}'", db::kDefaultDomain));
    std::size_t first = 0;
    for (std::size_t step = 1; step < pattern_.steps.size(); ++step) {
      // Start/end ranges are independent, and the lowest match of what precedes a `*` leaves most room for
      // the rest. Taking one match of each spares trying all their combinations.
      if (pattern_.push_pop && !pattern_.steps[step].or_more) continue;
      add_lowest_match(all, first, step);
      first = step;
    }
    add_steps(all, first, pattern_.steps.size());
    if (pattern_.at_top) all.terms.push_back(is_top(alias(pattern_.steps.size() - 1)));
    return fmt::format("EXISTS (SELECT 1 {})", all.text());
  }

 private:
  void add_lowest_match(Join& outer, std::size_t first, std::size_t end) {
    Join inner;
    add_steps(inner, first, end);
    const std::string last = alias(end - 1);
    add_range(outer, last);
    outer.terms.push_back(fmt::format("{0}.depth = (SELECT min({0}.depth) {1})", last, inner.text()));
  }

  void add_steps(Join& join, std::size_t first, std::size_t end) {
    for (std::size_t i = first; i < end; ++i) {
      const NvtxPattern::Step& step = pattern_.steps[i];
      add_range(join, alias(i));
      if (i > 0 && pattern_.push_pop) {
        join.terms.push_back(fmt::format("{}.depth {} {} + {}", alias(i), step.or_more ? ">=" : "=",
                                         depth_after(i - 1), step.between));
      } else if (pattern_.at_bottom) {
        join.terms.push_back(alias(i) + ".depth = 0");
      }
      join.terms.push_back(has_name(alias(i), step.name));
    }
  }

  void add_range(Join& join, const std::string& range) const {
    join.tables.push_back("_nvtx_ranges " + range);
    join.terms.push_back(
        fmt::format("({0}.nvtx_state_id, {0}.domain_idx, {0}.is_push_pop) = "
                    "(nvtx_d.nvtx_state_id, nvtx_d.domain_idx, {1:d})",
                    range, pattern_.push_pop));
  }

  /// As in Nsight Compute, a name also covers the ranges of that name directly above it: "[A/B]" matches the
  /// stack A, A, B. Where the filter itself repeats the name, each range counts.
  std::string depth_after(std::size_t step) const {
    if (pattern_.steps[step].name == pattern_.steps[step + 1].name) return alias(step) + ".depth + 1";
    Join above = ranges_above(alias(step));
    above.terms.push_back(fmt::format("nvtx_above.name <> {}.name", alias(step)));
    return fmt::format("(SELECT min(nvtx_above.depth) {})", above.text());
  }

  std::string is_top(const std::string& range) const {
    return fmt::format("NOT EXISTS (SELECT 1 {})", ranges_above(range).text());
  }

  Join ranges_above(const std::string& range) const {
    Join above;
    add_range(above, "nvtx_above");
    above.terms.push_back(fmt::format("nvtx_above.depth > {}.depth", range));
    return above;
  }

  std::string has_name(const std::string& table, const std::string& name) {
    values_.push_back(name);
    return fmt::format("{}.name {} ?", table, pattern_.regex ? "REGEXP" : "=");
  }

  const NvtxPattern& pattern_;
  std::vector<std::string>& values_;
};

std::string any_of(const std::vector<NvtxPattern>& patterns, std::string_view state,
                   std::vector<std::string>& values) {
  std::vector<std::string> alternatives;
  for (const NvtxPattern& pattern : patterns) {
    alternatives.push_back(PatternCompiler(pattern, values).compile(state));
  }
  return fmt::format("({})", join(alternatives, "\nOR "));
}

}  // namespace

NvtxFilter NvtxFilter::parse(const std::vector<std::string>& includes,
                             const std::vector<std::string>& excludes) {
  if (includes.size() + excludes.size() > kMostNvtxFilters) {
    fail(ErrorKind::InvalidArgument, "there are over {} NVTX filters; join some, as in 'regex:^(A|B)$/'",
         kMostNvtxFilters);
  }
  NvtxFilter filter;
  for (const std::string& text : includes) filter.includes.push_back(parse_nvtx_pattern(text));
  for (const std::string& text : excludes) filter.excludes.push_back(parse_nvtx_pattern(text));
  return filter;
}

/// Each filter is its length, + or -, and its text: "5+step/4-load".
std::string NvtxFilter::pack() const {
  std::string packed;
  for (const NvtxPattern& pattern : includes)
    packed += fmt::format("{}+{}", pattern.text.size(), pattern.text);
  for (const NvtxPattern& pattern : excludes)
    packed += fmt::format("{}-{}", pattern.text.size(), pattern.text);
  return packed;
}

NvtxFilter NvtxFilter::unpack(std::string_view packed) {
  std::vector<std::string> included;
  std::vector<std::string> excluded;
  const char* const end = packed.data() + packed.size();
  for (const char* at = packed.data(); at != end;) {
    std::size_t size = 0;
    const char* const sign = std::from_chars(at, end, size).ptr;
    if (size >= static_cast<std::size_t>(end - sign))
      fail(ErrorKind::InvalidArgument, "not packed NVTX filters");
    (*sign == '+' ? included : excluded).emplace_back(sign + 1, size);
    at = sign + 1 + size;
  }
  return parse(included, excluded);
}

Condition NvtxFilter::on_state(std::string_view nvtx_state_id) const {
  if (!portable_sql && count_names(includes) + count_names(excludes) > kMostNamesInSql) {
    return {fmt::format("_nvtx_selects({}, ?)", nvtx_state_id), {pack()}};
  }
  Condition condition;
  std::vector<std::string> terms;
  if (!includes.empty()) terms.push_back(any_of(includes, nvtx_state_id, condition.values));
  if (!excludes.empty()) terms.push_back("NOT " + any_of(excludes, nvtx_state_id, condition.values));
  condition.sql = empty() ? "1" : join(terms, "\nAND ");
  return condition;
}

Condition NvtxFilter::on_state_of_many(std::string_view nvtx_state_id) const {
  // No state has the id 0, so it can stand for an action without one.
  Condition condition = on_state("nvtx_s.id");
  condition.sql = fmt::format(
      R"(ifnull({}, 0) IN (
  SELECT id FROM (SELECT nvtx_state_id AS id FROM _nvtx_states UNION ALL SELECT 0) nvtx_s WHERE {}))",
      nvtx_state_id, condition.sql);
  return condition;
}

}  // namespace profdb::sql
