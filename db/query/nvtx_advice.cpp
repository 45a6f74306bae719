// Why an NVTX filter selected nothing.

#include <fmt/format.h>

#include "base/text.h"
#include "db/query/action_selection.h"
#include "db/store/writer/records.h"

namespace profdb::db {
namespace {

constexpr std::size_t kMostRangesShown = 20;
/// Advice on a filter takes a pass over the actions.
constexpr std::size_t kMostFiltersAdvised = 8;

struct KnownRange {
  std::string domain;
  bool push_pop = false;
  std::string name;
  std::size_t actions = 0;
};

/// The ranges of the actions that were searched, commonest first.
std::vector<KnownRange> known_ranges(Connection& db, ActionSelection searched) {
  searched.nvtx = {};
  const std::string sql = fmt::format(R"(
      SELECT domain, is_push_pop, name, sum(actions) FROM (
        SELECT DISTINCT s.*, d.name AS domain, r.is_push_pop, r.name
        FROM (SELECT nvtx_state_id, count(*) AS actions FROM _actions a WHERE {} GROUP BY 1) s
        CROSS JOIN _nvtx_ranges r USING (nvtx_state_id)
        CROSS JOIN _nvtx_domains d USING (nvtx_state_id, domain_idx))
      GROUP BY 1, 2, 3 ORDER BY 4 DESC, 3, 1, 2)",
                                      searched.condition());
  std::vector<KnownRange> ranges;
  for (Rows row = searched.query(db, sql); row.next();) ranges.push_back(row.as<KnownRange, 4>());
  return ranges;
}

std::string_view kind_name(bool push_pop) { return push_pop ? "push/pop" : "start/end"; }

std::string filter_for(const KnownRange& range) {
  const std::string domain = range.domain == kDefaultDomain ? "" : sql::escape_nvtx_name(range.domain) + "@";
  return domain + sql::escape_nvtx_name(range.name) + (range.push_pop ? "/" : "");
}

bool would_match(Connection& db, ActionSelection selection, const sql::NvtxPattern& pattern) {
  selection.nvtx = {.includes = {pattern}};
  return selects_any(db, selection);
}

/// `A` for `A/`, or the reverse: the commonest mistake.
std::optional<std::string> other_kind(Connection& db, const ActionSelection& selection,
                                      const sql::NvtxPattern& written) {
  const bool only_a_slash_differs = !written.push_pop || written.text.ends_with('/');
  if (written.steps.size() > 1 || written.at_bottom || !only_a_slash_differs) return std::nullopt;
  sql::NvtxPattern other = written;
  other.push_pop = !written.push_pop;
  if (!would_match(db, selection, other)) return std::nullopt;
  return fmt::format("'{}' asks for a {} range, but that is a {} range. Did you mean '{}'?", written.text,
                     kind_name(written.push_pop), kind_name(other.push_pop),
                     other.push_pop ? written.text + "/" : written.text.substr(0, written.text.size() - 1));
}

/// A range of that very name in another domain, or one whose name has characters that need escapes.
std::optional<std::string> same_name(const std::vector<KnownRange>& ranges, const sql::NvtxPattern& written) {
  for (const KnownRange& range : ranges) {
    const bool only_name = written.steps.size() == 1 && !written.at_bottom && !written.at_top;
    if ((only_name && range.name == written.steps[0].name) || range.name == written.text ||
        range.name + "/" == written.text) {
      return fmt::format("'{}' matches nothing. Did you mean '{}'?", written.text, filter_for(range));
    }
  }
  return std::nullopt;
}

std::vector<std::string> advice(Connection& db, const ActionSelection& selection,
                                const std::vector<KnownRange>& ranges) {
  ActionSelection included = selection;
  included.nvtx.excludes.clear();
  if (selects_any(db, included)) return {"The excludes remove every action that is included."};

  std::vector<std::string> lines;
  for (std::size_t i = 0; i < selection.nvtx.includes.size() && i < kMostFiltersAdvised; ++i) {
    const sql::NvtxPattern& pattern = selection.nvtx.includes[i];
    std::optional<std::string> line = other_kind(db, selection, pattern);
    if (!line) line = same_name(ranges, pattern);
    if (line) lines.push_back(*line);
  }
  return lines;
}

}  // namespace

std::string explain_no_match(Connection& db, const ActionSelection& selection) {
  const std::string headline = "No action matches the NVTX filter.\n";
  const std::vector<KnownRange> ranges = known_ranges(db, selection);
  if (ranges.empty())
    return headline + "None was launched in an NVTX range; `ncu` records ranges with --nvtx.";

  std::vector<std::string> lines = advice(db, selection, ranges);
  lines.emplace_back("These ranges exist, each written as its filter:");
  for (std::size_t i = 0; i < ranges.size() && i < kMostRangesShown; ++i) {
    lines.push_back(fmt::format("  {}  ({}, {})", filter_for(ranges[i]), kind_name(ranges[i].push_pop),
                                count_of(ranges[i].actions, "action")));
  }
  if (ranges.size() > kMostRangesShown) {
    lines.push_back(fmt::format("  and {} more, in the nvtx_ranges view", ranges.size() - kMostRangesShown));
  }
  return headline + join(lines, "\n");
}

}  // namespace profdb::db
