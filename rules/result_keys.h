#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "db/store/connection.h"
#include "profdb/alias.h"
#include "rules/rule_set.h"

namespace profdb::rules {

/// The keys that results are stored under. That of a rule in C++ or Python is its version. An SQL rule, or
/// one about runs, reads more than one action, so its key has three digests: the version, the run, and what
/// the query may have read. A run that arrives late, a new tag or another rule's new findings can change the
/// last.
class ResultKeys {
 public:
  /// For the given run, else for all.
  ResultKeys(db::Connection& db, const RuleSet& set, std::optional<RunId> only,
             std::span<const Alias> aliases);

  /// Those that have reports, oldest first.
  const std::vector<RunId>& runs() const { return runs_; }

  static bool depends_on_history(const LoadedRule& rule);
  std::string key(const LoadedRule& rule, RunId run) const;

 private:
  struct RunDigests {
    Digest identity;
    Digest own;
    Digest with_previous;  ///< And the runs that `previous_actions` leads to.
    Digest with_earlier;
  };

  void read_runs(db::Connection& db, std::optional<RunId> only);

  std::vector<RunId> runs_;
  std::map<RunId, RunDigests> digests_;
  Digest whole_history_;
  Digest aliases_;
  std::map<std::string, Digest> results_of_others_;  ///< For each rule that reads them.
};

}  // namespace profdb::rules
