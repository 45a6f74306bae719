#include "analysis/timeline/collectives.h"

#include <algorithm>
#include <limits>
#include <map>
#include <set>

#include "base/text.h"

namespace profdb::analysis {
namespace {

struct Exchange {
  std::optional<std::int64_t> group_size;
  std::optional<std::int64_t> bytes;
  double ns = 0;
};

/// Those of one kind in one process group, by trace and then in their order.
using Exchanges = std::map<ReportId, std::vector<Exchange>>;

/// An exchange ends on all ranks together, so the rank that spent least time in it came last. This needs no
/// common clock. Empty unless several ranks have the same number of them.
std::vector<double> shortest_times(const std::string& name, const Exchanges& ranks) {
  const bool is_between_two = contains(name, "send") || contains(name, "recv") || contains(name, "coalesced");
  if (ranks.size() < 2 || is_between_two) return {};
  std::vector<double> shortest;
  for (const auto& [report, exchanges] : ranks) {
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
  std::map<std::optional<std::int64_t>, std::pair<CollectiveTime, std::set<ReportId>>> by_size;
  for (const auto& [report, exchanges] : ranks) {
    for (std::size_t i = 0; i < exchanges.size(); ++i) {
      const Exchange& it = exchanges[i];
      auto& [row, reports] = by_size
                                 .try_emplace(it.bytes, CollectiveTime{name, group, it.group_size, it.bytes},
                                              std::set<ReportId>())
                                 .first->second;
      reports.insert(report);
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
  for (db::Rows row = db.query(R"(
           SELECT name, process_group, report_id, group_size, bytes, duration_ns FROM collectives
           WHERE run_id = ? AND duration_ns NOT NULL ORDER BY action_id)",
                               run);
       row.next();) {
    kinds[{row.get<std::string>(0), row.get<std::string>(1)}][row.get<ReportId>(2)].push_back(
        {row.get<Number>(3), row.get<Number>(4), row.real(5)});
  }
  std::vector<CollectiveTime> rows;
  for (const auto& [kind, ranks] : kinds) add_rows(kind.first, kind.second, ranks, rows);
  std::ranges::stable_sort(rows, std::greater(), &CollectiveTime::total_ns);
  return rows;
}

}  // namespace profdb::analysis
