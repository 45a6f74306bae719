#pragma once

// A comparison, and a history, on stdout.

#include <string>
#include <vector>

#include "compare/comparison.h"
#include "compare/history.h"

namespace profdb::cli {

void print_for_terminal(const compare::Comparison& comparison);
/// Fit for a comment on a pull request.
void print_markdown(const compare::Comparison& comparison);
void print_csv(const compare::Comparison& comparison);
void print_junit(const compare::Comparison& comparison);

void print_json(const compare::Comparison& comparison);
void print_json(const compare::History& history);

/// The kernel's reasons, then its explanation, as plain lines.
std::vector<std::string> account_of(const compare::KernelComparison& kernel);

/// The reasons why the sides cannot be compared, each with the option that overrides it.
std::vector<std::string> obstacle_lines(const compare::Comparison& comparison);

}  // namespace profdb::cli
