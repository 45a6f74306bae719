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

#include <memory>
#include "db/objects/object_store.h"
#include "db/rules/launch_finder.h"
#include "db/rules/results.h"
#include "db/rules/versions.h"
#include "profdb/findings.h"
#include "profdb/timeline.h"
#include "rules/causes.h"
#include "rules/unstored.h"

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
  bool has_changes = true;    ///< Whether to apply the built-in rules across runs, which read whole runs.
  bool devices_apart = true;  ///< Whether a problem on one GPU model is another than on the next.
  std::vector<std::string> communication;  ///< As in Selection.

  bool takes_rule(const std::string& rule) const { return rules.empty() || rules.contains(rule); }
  bool takes_type(const std::string& type) const { return types.empty() || types.contains(type); }
  bool takes_origin(std::string_view other) const { return origin.empty() || origin == other; }
};

/// What makes two findings about one kernel the same problem.
struct ProblemKey {
  std::string device;
  std::string rule;
  std::string
      topic;  ///< The title; without one its cause, or the first words of the message that have no digits.
  int ordinal = 0;  ///< Among the findings of one result that share the topic.
  auto operator<=>(const ProblemKey&) const = default;
};

/// See ProblemKey.
std::string topic_of(std::string_view title, std::string_view message);

/// 0 for "none" and "ok", then "optimization", "warning" and "error".
int severity_of(std::string_view type);

struct LaunchFinding {
  Launch launch;
  std::optional<std::int64_t> finding_id;  ///< Empty unless it is stored.
  int severity = 0;
  std::optional<double> speedup;
  bool is_global = false;
  std::shared_ptr<const RuleMessage> unstored;  ///< Null too for a debug build, which needs no rule.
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
  OccurrenceReader(db::ObjectStore& store, LaunchFinder& finder, FindingFilter filter,
                   std::vector<Alias> aliases);

  /// The names are those of one kernel. Without a run, in all of history.
  std::vector<Launch> launches_of(std::span<const KernelId> names, std::optional<RunId> run);
  Occurrences read(std::span<const Launch> launches);
  /// From now on, it applies only these of the built-in rules.
  void narrow_to(std::set<std::string> rules) { needed_ = std::move(rules); }
  /// What the built-in rule Bottleneck says, stored or not.
  std::string bottleneck_of(const Launch& launch);
  /// Whether it has applied a built-in rule so far.
  bool has_applied_rules() const { return has_applied_rules_; }

  /// Whether the filter takes this version of a rule.
  bool takes(std::int64_t rule_id);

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
  bool is_needed(const rules::LoadedRule& rule) const;
  rules::Target target_of(const Launch& launch) const;
  std::vector<Row> unstored_rows(const Launch& launch, std::set<std::string>& applied);
  std::vector<Row> rows_of(const Launch& launch, bool is_stood_for);
  bool counts(const Row& row, const Launch& launch);
  void add(const Launch& launch, bool is_stood_for, Occurrences& found);
  void add_silent_rules(const Launch& launch, const std::string& device, Occurrences& found);

  db::Connection* db_;
  LaunchFinder* finder_;
  FindingFilter filter_;
  rules::UnstoredResults unstored_;
  std::optional<std::set<std::string>> needed_;
  std::map<std::string, StoredRule> builtin_rules_;
  bool has_applied_rules_ = false;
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
