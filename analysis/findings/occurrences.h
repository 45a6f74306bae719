#pragma once

// Which findings count, and in which runs each occurs. Every listing of findings goes through this.

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "db/objects/object_store.h"
#include "db/rules/launch_finder.h"
#include "db/rules/results.h"
#include "db/rules/versions.h"
#include "profdb/timeline.h"
#include "rules/causes.h"

namespace profdb::analysis {

using db::LaunchFinder;
using rules::Cause;
using Launch = db::JudgedLaunch;

/// Which findings to look at. An empty set or text does not narrow.
struct FindingFilter {
  /// A rule that is named here is also heard about debug builds and closed libraries.
  std::set<std::string> rules;
  std::set<std::string> types;
  /// Without it, a rule that profdb applied to an action hides what that rule said in the report.
  std::string origin;
  bool devices_apart = true;  ///< Whether a problem on one GPU model is another than on the next.

  bool takes_rule(const std::string& rule) const { return rules.empty() || rules.contains(rule); }
  bool takes_type(const std::string& type) const { return types.empty() || types.contains(type); }
  bool takes_origin(std::string_view other) const { return origin.empty() || origin == other; }
};

/// What makes two findings about one kernel the same problem.
struct ProblemKey {
  std::string device;
  std::string rule;
  std::string topic;  ///< The title, or without one the first words of the message that have no digits.
  int ordinal = 0;    ///< Among the findings of one result that share the topic.
  auto operator<=>(const ProblemKey&) const = default;
};

/// See ProblemKey.
std::string topic_of(std::string_view title, std::string_view message);

/// 0 for "none" and "ok", then "optimization", "warning" and "error".
int severity_of(std::string_view type);

struct LaunchFinding {
  Launch launch;
  std::optional<std::int64_t> finding_id;  ///< Empty for a debug build that no rule has looked at.
  int severity = 0;
  std::optional<double> speedup;
  bool is_global = false;
};

/// A problem in one run.
struct Occurrence {
  RuleAuthor author = RuleAuthor::Profdb;
  const Cause* cause = nullptr;
  bool is_change = false;
  std::vector<LaunchFinding> launches;
  std::optional<RunFinding> about_run;  ///< In place of the launches.
};

/// A kernel's launches in one run, not counting traces.
struct KernelTime {
  Launch longest;
  std::size_t launches = 0;
  double total_ns = 0;
};

/// What rules said about one kernel, or about one traced program. Runs go by their place in history.
struct Occurrences {
  std::map<ProblemKey, std::map<std::size_t, Occurrence>> problems;
  /// The runs in which a rule was applied, and so would have seen a problem; by device and rule.
  std::map<std::pair<std::string, std::string>, std::set<std::size_t>> checked;
  std::map<std::string, std::size_t> crashed;  ///< The last run in which each rule failed.
  std::map<std::string, std::map<std::size_t, KernelTime>> times;  ///< By device and run.

  const std::set<std::size_t>& runs_checked(const std::string& device, std::string_view rule) const;
};

class OccurrenceReader {
 public:
  OccurrenceReader(db::Connection& db, FindingFilter filter);

  /// The launches are those of one kernel, under any of its names.
  Occurrences read(std::span<const Launch> launches);

  /// Whether the filter takes this version of a rule.
  bool takes(std::int64_t rule_id);
  RuleAuthor author(std::int64_t rule_id) { return rule(rule_id).author; }

  /// Those whose kernels' advice has been left out so far.
  const std::set<std::string_view>& closed_libraries() const { return closed_libraries_; }
  /// Whether errors about a launch without measurements have been left out so far.
  bool has_unmeasured() const { return has_unmeasured_; }

 private:
  struct StoredRule : db::StoredRule {
    bool is_taken = false;
  };
  struct Row;

  const StoredRule& rule(std::int64_t rule_id);
  std::string_view library_of(KernelId kernel);
  std::vector<Row> rows_of(ActionId action);
  bool counts(const Row& row, const Launch& launch);
  void add(const Launch& launch, Occurrences& found);
  void add_silent_rules(const Launch& launch, const std::string& device, Occurrences& found);

  db::Connection* db_;
  FindingFilter filter_;
  std::map<std::int64_t, StoredRule> rules_;
  std::multimap<std::string, std::string> report_rules_;  ///< The identifiers for each section.
  std::map<KernelId, std::string_view> libraries_;
  std::set<std::string_view> closed_libraries_;
  bool has_unmeasured_ = false;
};

/// The runs that have a trace or a result of a rule about runs, oldest first, with those of one program
/// together. A run continues the latest one that shares at least half of their kernels with it.
std::vector<std::vector<RunId>> traced_programs(db::Connection& db);

Occurrences read_run_findings(db::ObjectStore& store, const LaunchFinder& finder, const FindingFilter& filter,
                              std::span<const RunId> runs);

}  // namespace profdb::analysis
