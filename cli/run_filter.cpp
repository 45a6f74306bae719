#include "cli/run_filter.h"

#include <charconv>
#include <map>

#include "base/fail.h"
#include "base/time.h"
#include "cli/options.h"

namespace profdb::cli {
namespace {

/// "90d" in seconds. There is no "m", which could mean months or minutes.
std::int64_t parse_age(std::string_view text) {
  constexpr std::int64_t kDay = 86400;
  static const std::map<std::string_view, std::int64_t> units = {
      {"h", 3600}, {"d", kDay}, {"w", 7 * kDay}, {"y", 365 * kDay}};
  std::uint32_t count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  const auto unit = units.find(text.substr(end - text.data()));
  if (error != std::errc() || unit == units.end()) {
    fail(ErrorKind::InvalidArgument, "--older-than takes a number and h, d, w or y, such as 90d, not '{}'",
         text);
  }
  return count * unit->second;
}

}  // namespace

void RunFilter::add_to(Usage& usage) {
  usage.arguments.insert(
      usage.arguments.end(),
      {{"--branch", &branch_, "Only runs of this branch.", "NAME"},
       {"--tag", &tags_, "Only runs with this tag; may be repeated.", "KEY=VALUE"},
       {"--before", &before_, "Only runs before this time, in ISO 8601.", "TIME"},
       {"--older-than", &older_than_, "Only runs older than this, such as 12h, 90d, 6w or 1y.", "AGE"}});
}

std::vector<RunId> RunFilter::select(db::Connection& db) const {
  const std::string before = before_.empty() ? "" : format_time(parse_time(before_));
  const std::string aged = older_than_.empty() ? "" : format_time(current_time() - parse_age(older_than_));
  std::vector<RunId> runs = db.list<RunId>(
      "SELECT run_id FROM _runs WHERE (?1 = '' OR branch = ?1) AND (?2 = '' OR time < ?2) AND (?3 = '' OR "
      "time < ?3) "
      "ORDER BY time, run_id",
      branch_, before, aged);
  for (const auto& tag : parse_pairs(tags_, "--tag")) {
    std::erase_if(runs, [&](RunId run) {
      return db.find<std::string>("SELECT value FROM _run_tags WHERE run_id = ? AND key = ?", run,
                                  tag.first) != tag.second;
    });
  }
  return runs;
}

}  // namespace profdb::cli
