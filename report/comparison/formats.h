#pragma once

// The formats of a comparison.

#include <string>
#include <vector>

#include "analysis/compare/comparison.h"
#include "report/output.h"

namespace profdb::report {

void print_for_terminal(Output& out, const Comparison& comparison);
/// Fit for a comment on a pull request.
void print_markdown(Output& out, const Comparison& comparison);
void print_junit(Output& out, const Comparison& comparison);

/// The kernel's reasons, then its explanation, as plain lines.
std::vector<std::string> account_of(const KernelComparison& kernel);

/// The reasons why the sides cannot be compared, each with the option that overrides it.
std::vector<std::string> obstacle_lines(const Comparison& comparison);

}  // namespace profdb::report
