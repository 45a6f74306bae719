#pragma once

// Texts, source lines and names, which are read only for the problems that are listed.

#include <map>
#include <optional>

#include "analysis/findings/problems.h"

namespace profdb::analysis {

class Details {
 public:
  Details(db::Connection& db, const LaunchFinder& finder, OccurrenceReader& reader, Estimator& estimator)
      : db_(&db), finder_(&finder), reader_(&reader), estimator_(&estimator) {}

  Finding finding(const Problem& problem);

  /// Nothing for a debug build, or where the report measures too little.
  std::optional<KernelSummary> summary(const KernelTime& time);

  /// Labels each kernel, among all those of the runs that the result names.
  void add_labels(db::ObjectStore& store, Findings& result);

 private:
  RuleMessage message(const Problem& problem);
  KernelInfo kernel(const Launch& launch);
  MarkedLine fallback_line(const Problem& problem);

  db::Connection* db_;
  const LaunchFinder* finder_;
  OccurrenceReader* reader_;
  Estimator* estimator_;
  std::set<RunId> runs_;
  std::map<ActionId, MarkedLine> first_lines_;
};

}  // namespace profdb::analysis
