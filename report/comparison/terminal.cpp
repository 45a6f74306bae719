// A comparison as the terminal shows it.

#include <fmt/format.h>

#include <algorithm>

#include "report/comparison/formats.h"
#include "report/comparison/readable.h"
#include "report/escape.h"

namespace profdb::report {
namespace {

constexpr std::size_t kMostPassingRows = 20;
constexpr std::size_t kFewUnchanged = 8;

Style style_of(Verdict verdict) {
  if (verdict == Verdict::Regressed) return Style::Red;
  return verdict == Verdict::Improved || verdict == Verdict::Unchanged ? Style::Green : Style::Yellow;
}

void print_account(Output& out, std::string_view label, std::string_view verdict,
                   const std::vector<std::string>& lines) {
  out.print(
      fmt::format("{}: {}\n", out.styled(for_terminal(shorten(label, kLongestLabel)), Style::Bold), verdict));
  for (const std::string& line : lines) out.print(fmt::format("  {}\n", for_terminal(line)));
  out.print("\n");
}

}  // namespace

void print_for_terminal(Output& out, const Comparison& comparison) {
  out.print(fmt::format("Baseline:   {}\nCandidate:  {}\n\n", for_terminal(comparison.baseline.description),
                        for_terminal(comparison.candidate.description)));
  auto [listed, unchanged] = by_interest(comparison);
  // Beside anything else, a long list of what did not change would only bury it.
  if (listed.empty() || unchanged.size() <= kFewUnchanged)
    listed.insert(listed.end(), unchanged.begin(), unchanged.end());
  if (!listed.empty()) {
    const std::size_t failing = std::ranges::count_if(listed, &KernelComparison::fails_gate);
    const std::size_t shown = std::min(listed.size(), std::max(failing, kMostPassingRows));
    print_table(out, std::span(listed).first(shown), Format::Table);
    if (const std::size_t rest = comparison.kernels.size() - shown; rest > 0)
      out.print(fmt::format("Not shown: {} that {} not fail. CSV and JSON list all.\n", rest,
                            rest == 1 ? "does" : "do"));
    out.print("\n");
  }
  const auto print_totals = [&](bool failing) {
    for (const TotalComparison* total : notable_totals(comparison)) {
      if (total->fails_gate == failing)
        print_account(out, total->label, out.styled(verdict_text(*total), style_of(total->verdict)),
                      total->reasons);
    }
  };
  print_totals(true);
  const Kernels accounts = accounted_for(comparison);
  for (const KernelComparison* kernel : std::span(accounts).first(std::min(accounts.size(), kMostAccounts))) {
    print_account(out, kernel->subject.label, out.styled(verdict_text(*kernel), style_of(kernel->verdict)),
                  account_of(*kernel));
  }
  if (!comparison.fails_gate) print_totals(false);
  if (!comparison.operators.empty()) {
    out.print(out.styled(kOperatorsHeading, Style::Bold) + '\n');
    print_operators(out, comparison, Format::Table);
    out.print("\n");
  }
  for (const std::string& note : notes_of(comparison))
    out.print(fmt::format("Note: {}\n", for_terminal(note)));
  out.print(fmt::format("Verdict: {} ({})\n",
                        out.styled(headline_of(comparison.verdict), style_of(comparison.verdict)),
                        comparison.summary));
  for (const std::string& line : obstacle_lines(comparison))
    out.print(fmt::format("  {}\n", for_terminal(line)));
}

}  // namespace profdb::report
