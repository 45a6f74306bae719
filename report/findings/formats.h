#pragma once

// The ways in which `profdb findings` prints.

#include <string>

#include "profdb/findings.h"
#include "report/output.h"

namespace profdb::report {

/// For a terminal: each kernel's bottleneck, then a few lines for each of its findings.
void print_finding_list(Output& out, const Findings& found, bool verbose);

/// "1.2 ms", "≤1.2 ms" or empty.
std::string time_at_stake(const Finding& finding);

/// What it is about: the kernel's label, else the run.
std::string subject_of(const Finding& finding);

}  // namespace profdb::report
