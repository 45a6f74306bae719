#include "report/comparison/explanation_text.h"

#include <fmt/format.h>

#include <algorithm>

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
  ExplanationPart work{heading_of_work(explanation)};
  for (const WorkDone& amount : explanation.work) work.lines.push_back(amount.text);
  ExplanationPart fixed{"Findings that are gone"};
  for (const NewFinding& finding : explanation.fixed_findings) fixed.lines.push_back(finding.title);
  ExplanationPart added{"New findings"};
  for (const NewFinding& finding : explanation.findings) {
    added.lines.push_back(describe(finding, explanation.trend));
  }
  ExplanationPart lines{heading_of_lines(explanation)};
  for (const HotterLine& line : explanation.lines) {
    lines.lines.push_back(line.source.empty()
                              ? line.text
                              : fmt::format("{}: {}", line.text, shorten(line.source, kLongestSource)));
  }
  std::vector<ExplanationPart> parts = {
      {"Take care", explanation.caveats}, along, against, work, fixed, added, lines};
  std::erase_if(parts, [](const ExplanationPart& part) { return part.lines.empty(); });
  return parts;
}

}  // namespace profdb::report
