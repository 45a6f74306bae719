#include "report/comparison/explanation_text.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/ranges.h"
#include "report/escape.h"

namespace profdb::report {
namespace {

constexpr std::size_t kLongestSource = 100;
constexpr std::size_t kLongestMessage = 600;

/// A message may end with its caveat, so it is shown whole or not at all. After an improvement, what is new
/// is mostly the next limit, and its title says enough.
std::string describe(const NewFinding& finding, Trend trend) {
  if (trend == Trend::Faster || finding.message.size() > kLongestMessage) return finding.title;
  return fmt::format("{}: {}", finding.title, finding.message);
}

std::string with_source(const HotterLine& line) {
  return line.source.empty() ? line.text
                             : fmt::format("{}: {}", line.text, shorten(line.source, kLongestSource));
}

}  // namespace

std::string_view heading_of_metrics(const Explanation& explanation) {
  return explanation.trend == Trend::Same ? "What moved" : "What moved with it";
}

std::string_view heading_of_work(const Explanation& explanation) {
  const std::vector<WorkDone>& work = explanation.work;
  if (std::ranges::none_of(work, &WorkDone::differs)) return "About the same work";
  const auto arithmetic = std::ranges::find(work, WorkKind::Arithmetic, &WorkDone::kind);
  if (arithmetic == work.end()) return "Different amounts of data moved";
  return arithmetic->differs ? "Different amounts of work"
                             : "The same arithmetic, with different amounts of data moved";
}

std::string_view heading_of_lines(const Explanation& explanation) {
  if (explanation.trend == Trend::Same) return "Lines that gained or lost samples";
  return explanation.trend == Trend::Slower ? "Lines that gained samples" : "Lines that lost samples";
}

std::vector<ExplanationPart> parts_of(const Explanation& explanation) {
  ExplanationPart along{heading_of_metrics(explanation)};
  ExplanationPart against{"What moved the other way"};
  for (const MovedMetric& metric : explanation.metrics) {
    (metric.opposes ? against : along).lines.push_back(metric.text);
  }
  if (!explanation.busiest_unit.empty()) along.lines.push_back("busiest unit: " + explanation.busiest_unit);
  const auto new_finding = [&](const NewFinding& it) { return describe(it, explanation.trend); };
  std::vector<ExplanationPart> parts = {
      {"Take care", explanation.caveats},
      along,
      against,
      {heading_of_work(explanation), each_of(explanation.work, &WorkDone::text)},
      {"Findings that are gone", each_of(explanation.fixed_findings, &NewFinding::title)},
      {"New findings", each_of(explanation.findings, new_finding)},
      {heading_of_lines(explanation), each_of(explanation.lines, with_source)}};
  std::erase_if(parts, [](const ExplanationPart& part) { return part.lines.empty(); });
  return parts;
}

}  // namespace profdb::report
