#include "analysis/timeline/collectives.h"

#include <re2/re2.h>

#include <algorithm>
#include <limits>
#include <map>
#include <set>

#include "base/text.h"

namespace profdb::analysis {
namespace {

// The LIMIT keeps SQLite from beginning with the test of the duration, which would read all launches.
constexpr std::string_view kDescribed = R"(
    SELECT name, process_group, report_id, 0, 0, group_size, bytes, duration_ns
    FROM (SELECT * FROM collectives WHERE run_id = ? ORDER BY action_id LIMIT -1) WHERE duration_ns NOT NULL)";

/// Those that the trace does not describe.
constexpr std::string_view kKnownByName = R"(
    SELECT a.name, NULL, a.report_id, pid, device_id, NULL, NULL, duration_ns
    FROM timeline_kernels k CROSS JOIN actions a USING (report_id, kernel_id)
    WHERE k.run_id = ?1 AND communicates AND duration_ns NOT NULL
      AND a.action_id NOT IN (SELECT action_id FROM collectives WHERE run_id = ?1) ORDER BY start_ns)";

struct Exchange {
  std::optional<std::int64_t> group_size;
  std::optional<std::int64_t> bytes;
  double ns = 0;
};

using Rank = std::tuple<ReportId, std::int64_t, std::int64_t>;  ///< A trace, and a process and a GPU in it.

/// Those of one kind in one process group, each in their order.
using Exchanges = std::map<Rank, std::vector<Exchange>>;

/// An exchange ends on all ranks together, so the rank that spent least time in it came last. This needs no
/// common clock. Empty unless several ranks have the same number of them.
std::vector<double> shortest_times(const std::string& name, const Exchanges& ranks) {
  // Others, such as a send, may involve only some of the ranks.
  static const RE2 kOfAllRanks("(?i)reduce|gather|all_?to_?all|broadcast|barrier");
  if (ranks.size() < 2 || !RE2::PartialMatch(name, kOfAllRanks)) return {};
  std::vector<double> shortest;
  for (const auto& [rank, exchanges] : ranks) {
    if (!shortest.empty() && shortest.size() != exchanges.size()) return {};
    shortest.resize(exchanges.size(), std::numeric_limits<double>::infinity());
    for (std::size_t i = 0; i < exchanges.size(); ++i) shortest[i] = std::min(shortest[i], exchanges[i].ns);
  }
  return shortest;
}

double bus_factor(const std::string& name, double ranks) {
  const std::string plain = replace_all(name, "_", "");
  if (contains(plain, "allreduce")) return 2 * (ranks - 1) / ranks;
  const bool is_spread =
      contains(plain, "gather") || contains(plain, "scatter") || contains(plain, "alltoall");
  return is_spread ? (ranks - 1) / ranks : 1;
}

void add_rows(const std::string& name, const std::string& group, const Exchanges& ranks,
              std::vector<CollectiveTime>& rows) {
  const std::vector<double> shortest = shortest_times(name, ranks);
  std::map<std::optional<std::int64_t>, std::pair<CollectiveTime, std::set<Rank>>> by_size;
  for (const auto& [rank, exchanges] : ranks) {
    for (std::size_t i = 0; i < exchanges.size(); ++i) {
      const Exchange& it = exchanges[i];
      auto& [row, traced] =
          by_size
              .try_emplace(it.bytes, CollectiveTime{name, group, it.group_size, it.bytes}, std::set<Rank>())
              .first->second;
      traced.insert(rank);
      ++row.count;
      row.total_ns += it.ns;
      if (!shortest.empty()) row.wait_ns = row.wait_ns.value_or(0) + it.ns - shortest[i];
    }
  }
  for (auto& [bytes, entry] : by_size) {
    CollectiveTime& row = rows.emplace_back(std::move(entry.first));
    row.traced_ranks = std::ssize(entry.second);
    const double transfer_ns = row.total_ns - row.wait_ns.value_or(0);
    if (!bytes || transfer_ns <= 0) continue;
    row.bytes_per_second = static_cast<double>(*bytes) * static_cast<double>(row.count) / transfer_ns * 1e9;
    if (row.group_size > 0)
      row.bus_bytes_per_second =
          *row.bytes_per_second * bus_factor(name, static_cast<double>(*row.group_size));
  }
}

}  // namespace

std::vector<CollectiveTime> collective_times(db::Connection& db, RunId run) {
  using Number = std::optional<std::int64_t>;
  std::map<std::pair<std::string, std::string>, Exchanges> kinds;
  for (const std::string_view sql : {kDescribed, kKnownByName}) {
    for (db::Rows row = db.query(sql, run); row.next();) {
      const Rank rank(row.get<ReportId>(2), row.integer(3), row.integer(4));
      kinds[{row.get<std::string>(0), row.get<std::string>(1)}][rank].push_back(
          {row.get<Number>(5), row.get<Number>(6), row.real(7)});
    }
  }
  std::vector<CollectiveTime> rows;
  for (const auto& [kind, ranks] : kinds) add_rows(kind.first, kind.second, ranks, rows);
  std::ranges::stable_sort(rows, std::greater(), &CollectiveTime::total_ns);
  return rows;
}

}  // namespace profdb::analysis
