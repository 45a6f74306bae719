#pragma once

// When each problem came and went, and which matter most.

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "analysis/findings/estimates.h"
#include "profdb/findings.h"

namespace profdb::analysis {

/// Places in history.
struct Dates {
  std::size_t first_seen = 0;
  std::size_t last_seen = 0;
  std::optional<std::size_t> gone_in;  ///< The first run without it after the last with it.
};

/// Nothing if the history lacks the problem.
std::optional<Dates> dates_of(const ProblemKey& key, const Occurrences& history, Estimator& estimator);

struct Problem {
  std::size_t subject = 0;  ///< Equal for the problems of one kernel, or of one traced program.
  ProblemKey key;
  std::size_t run = 0;
  FindingStatus status = FindingStatus::Open;
  RuleAuthor author = RuleAuthor::Profdb;
  const Cause* cause = nullptr;
  bool is_change = false;
  Estimate estimate;
  double weight_ns = 0;  ///< See Finding::weight_ns.
  std::optional<RunFinding> about_run;
  std::optional<Dates> dates;

  bool baseline_unchecked = false;  ///< It is new, and the baseline has no result of the rule.
  /// It is new, and the kernel got this many times as fast: removing one limit uncovers the next.
  std::optional<double> uncovered_by;
  bool fails_gate = false;
  bool repeats_bottleneck = false;
  std::vector<Problem> same_cause;

  /// Whether it can be new, and later fixed.
  bool is_fault() const { return !is_change && !estimate.is_description; }
};

/// A kernel's time in the newest run that was looked at.
struct SubjectTime {
  std::size_t subject = 0;
  std::string device;  ///< As in ProblemKey.
  KernelTime time;
};

/// Each call adds the problems of one more subject.
class ProblemList {
 public:
  explicit ProblemList(Estimator& estimator) : estimator_(&estimator) {}

  /// Each problem as it was last seen. Given one run, all are open.
  void add(const Occurrences& history, bool is_whole_history);

  /// Tells whether a rule measured the change in this launch against the baseline.
  using IsAgainstBaseline = std::function<bool(ActionId)>;
  void add(const Occurrences& now, const Occurrences& before, const IsAgainstBaseline& is_against_baseline);

  std::vector<Problem> problems;
  std::vector<SubjectTime> times;
  std::set<std::string> crashed_rules;  ///< Whatever their findings are, and whether or not they are new.

 private:
  Problem last_seen(const ProblemKey& key, const Occurrences& found);
  bool is_stall_that_fell(const Problem& problem, const Occurrences& before);
  void finish_subject(const Occurrences& found);

  Estimator* estimator_;
  std::size_t subject_ = 0;
};

/// Merges those with one cause and status, folds symptoms into their cause, and sorts them as
/// Findings::findings says.
std::vector<Problem> merge_and_rank(std::vector<Problem> problems);

}  // namespace profdb::analysis
