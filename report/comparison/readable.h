#pragma once

// The wording and the table that the formats for people share. The text is plain, and unescaped.

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "profdb/comparison.h"
#include "profdb/format.h"
#include "report/comparison/explanation_text.h"
#include "report/output.h"

namespace profdb::report {

using Kernels = std::vector<const KernelComparison*>;

inline constexpr std::size_t kLongestLabel = 100;
inline constexpr std::size_t kMostAccounts = 10;

/// "regressed", "cannot compare"
std::string_view headline_of(Verdict verdict);

/// "regressed (muted)", "inconclusive (unmeasured)"
std::string verdict_text(const KernelComparison& kernel);
std::string verdict_text(const TotalComparison& total);

/// "Verdict: regressed (1 regressed, 6 unchanged; GPU time 4 ms → 5 ms (+25.0%), 100% of it paired)"
std::string verdict_line(const Comparison& comparison);

/// The comparison's notes, and the way to `diff` for two runs of one kernel each.
std::vector<std::string> notes_of(const Comparison& comparison);

/// The totals that say more than the kernels' rows, those that fail first.
std::vector<const TotalComparison*> notable_totals(const Comparison& comparison);

/// A row for each kernel.
void print_table(Output& out, std::span<const KernelComparison* const> kernels, Format format);

inline constexpr std::string_view kOperatorsHeading = "The operators that changed most";
std::string shapes_text(const OperatorChange& it);
/// "its shapes"
std::string what_changed(const OperatorChange& it);
/// A row for each of the comparison's.
void print_operators(Output& out, const Comparison& comparison, Format format);

/// The kernels that fail or have any other verdict than unchanged, and the rest.
std::pair<Kernels, Kernels> by_interest(const Comparison& comparison);

/// The kernels whose reasons are worth printing below the table. Where any fail, those and their like alone.
Kernels accounted_for(const Comparison& comparison);

/// For a kernel with a removed namesake: the alias that pairs the two, and the advice to give it as `option`.
std::string alias_for(const KernelComparison& kernel);
std::string alias_hint(std::string_view option);

/// The kernel's reasons, without a heading, then the parts of its explanation.
std::vector<ExplanationPart> sections_of(const KernelComparison& kernel);

/// The same, as plain lines.
std::vector<std::string> account_of(const KernelComparison& kernel);

/// The reasons why the sides cannot be compared, each with the option that overrides it.
std::vector<std::string> obstacle_lines(const Comparison& comparison);

}  // namespace profdb::report
