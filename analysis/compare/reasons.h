#pragma once

// The words for what has been decided. Nothing here changes a verdict.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/compare/exemptions.h"

namespace profdb::analysis {

/// The change that was held against the threshold, as a fraction that is positive for a rise.
double net_change(const Question& question);

/// The deciding one first. `question` is null for a metric that was not compared.
std::vector<std::string> reasons_for(const MetricResult& result, const Kernel& kernel,
                                     const Question* question);
std::vector<std::string> reasons_for(const Total& total);

/// Adds to a paired kernel's row what else differs between the two sides' launches.
void add_circumstances(Kernel& kernel);

std::string reason_for(const Excuse& excuse);
std::string reason_to_blame(const TotalComparison& total);

/// Where a slowdown rests on too few runs for the false alarm rate to hold.
std::optional<std::string> note_on_few_runs(std::span<Question* const> questions);

}  // namespace profdb::analysis
