#pragma once

// Reading runs, and the few facts about them by which sides are chosen.

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/settings/settings.h"
#include "db/kernels/identity.h"
#include "db/store/connection.h"
#include "profdb/subject.h"

namespace profdb::analysis {

using Runs = std::vector<RunInfo>;

/// The order of history: by time, then by id.
bool is_older(const RunInfo& a, const RunInfo& b);

/// The runs that `clauses` select, oldest first.
template <class... Args>
Runs select_runs(db::Connection& db, std::string_view clauses, const Args&... args) {
  Runs runs = db.rows<RunInfo, 5>(
      "SELECT run_id, name, commit_id, branch, time FROM runs " + std::string(clauses), args...);
  std::ranges::sort(runs, is_older);
  return runs;
}

/// All that a statement selects for any of the runs. Its one parameter is a run's id.
template <class T>
std::set<T> values_in(db::Connection& db, const Runs& runs, std::string_view sql) {
  std::set<T> values;
  for (const RunInfo& run : runs) {
    for (db::Rows row = db.query(sql, run.id); row.next();) values.insert(row.get<T>(0));
  }
  return values;
}

bool has_run(const Runs& runs, RunId run);

/// Whether both are known, and are equal or one is an abbreviation of the other, as git prints them.
bool is_same_commit(std::string_view a, std::string_view b);
inline constexpr std::size_t kShortestAbbreviation = 7;

/// The models of GPU that some runs used. A report counts with the GPU of its first launch, so that a large
/// one costs no more than a small one. "No GPU", as of a recording, is a model of its own.
class Models {
 public:
  Models() = default;
  Models(db::Connection& db, const RunInfo& run) { add(db, run); }
  Models(db::Connection& db, const Runs& runs);

  void add(db::Connection& db, const RunInfo& run);

  bool has_gpu() const;
  bool overlaps(const Models& other) const;
  bool covers(const Models& other) const;

 private:
  bool has(const std::optional<Gpu>& model) const;

  std::vector<std::optional<Gpu>> models_;
};

}  // namespace profdb::analysis
