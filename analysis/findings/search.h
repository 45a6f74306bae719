#pragma once

// Finds the problems that the options of `findings` ask for.

#include <optional>
#include <span>
#include <vector>

#include "analysis/findings/findings.h"
#include "analysis/findings/lineages.h"
#include "analysis/findings/problems.h"
#include "analysis/settings/settings.h"
#include "db/objects/object_store.h"

namespace profdb::analysis {

class ProblemSearch {
 public:
  /// Throws for an unknown run. The arguments must outlive it.
  ProblemSearch(db::ObjectStore& store, const FindingsOptions& options, const Settings& settings,
                Changes changes);

  /// See list_findings() for `only`.
  ProblemList find(Estimator& estimator, const std::set<KernelId>& only);
  /// A step of its own, as it reads all of history for their kernels.
  void add_dates(std::span<Problem> problems, Estimator& estimator);

  /// Whether a rule that passes the filter has been applied without being skipped.
  bool has_applied_rules();

  std::optional<RunId> run() const { return run_; }
  const LaunchFinder& finder() const { return finder_; }
  OccurrenceReader& reader() { return reader_; }

 private:
  std::vector<const Lineage*> lineages_of(const std::vector<KernelId>& names);
  std::set<KernelId> names_in(const std::vector<RunId>& runs);
  Occurrences read(const Lineage& lineage);
  Occurrences read(const Launch& launch);
  bool is_against(ActionId action, const std::vector<KernelId>& kernels, std::size_t baseline);
  void add_launch(ActionId action, ProblemList& list);
  void add_kernels(ProblemList& list, const std::set<KernelId>& only);
  void add_programs(ProblemList& list);
  Occurrences history_of(const Problem& problem);

  db::ObjectStore* store_;
  db::Connection* db_;
  const FindingsOptions* options_;
  const Settings* settings_;
  FindingFilter filter_;
  LaunchFinder finder_;
  OccurrenceReader reader_;
  std::optional<RunId> run_;
  std::optional<RunId> baseline_;
  Predecessors predecessors_;
  Lineages lineages_{finder_, predecessors_};
};

}  // namespace profdb::analysis
