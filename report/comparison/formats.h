#pragma once

// The formats of a comparison.

#include "report/comparison/readable.h"

namespace profdb::report {

void print_for_terminal(Output& out, const Comparison& comparison);
/// Fit for a comment on a pull request.
void print_markdown(Output& out, const Comparison& comparison);
void print_junit(Output& out, const Comparison& comparison);

}  // namespace profdb::report
