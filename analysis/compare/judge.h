#pragma once

// From paired kernels to verdicts: ask, estimate, decide, and only then put it into words.

#include <span>

#include "analysis/compare/comparison.h"
#include "analysis/compare/questions.h"

namespace profdb::analysis {

/// Fills in each kernel's row, and the result's totals, GPU time and acceptances. The rows must have their
/// presences. Returns a note if a slowdown rests on too few runs.
std::optional<std::string> judge(const Context& context, std::span<Kernel> kernels, Judgement& result);

}  // namespace profdb::analysis
