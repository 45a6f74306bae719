// JUnit XML, which CI systems show as test results: a test case for each kernel, obstacle and failing total.

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "report/comparison/formats.h"
#include "report/comparison/readable.h"
#include "report/escape.h"
#include "report/output.h"

namespace profdb::report {
namespace {

/// XML 1.0 cannot hold control codes, U+FFFE or U+FFFF even as references, so they are spelt out.
std::string for_xml(std::string_view text) {
  std::string escaped;
  for (const char c : for_terminal(text)) {
    const bool is_markup = c == '&' || c == '<' || c == '>' || c == '"';
    escaped += is_markup ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return replace_all(replace_all(escaped, "\uFFFE", "\\ufffe"), "\uFFFF", "\\uffff");
}

bool is_skipped(const KernelComparison& kernel) {
  return !kernel.fails_gate && kernel.verdict != Verdict::Unchanged && kernel.verdict != Verdict::Improved;
}

struct Case {
  std::string_view group;
  std::string name;
  std::string_view element;  ///< "failure", "error", "skipped", or "system-out" for a pass.
  std::string_view type;
  std::string message;
  std::vector<std::string> lines;
};

Case case_of(const KernelComparison& kernel) {
  const std::string_view unless_failed = is_skipped(kernel) ? "skipped" : "system-out";
  return {kernel.subject.is_event ? "events" : "kernels",
          kernel.subject.label,
          kernel.fails_gate ? "failure" : unless_failed,
          name_of(kernel.verdict),
          fmt::format("{}: {}", kernel.excuse.empty() ? name_of(kernel.verdict) : kernel.excuse,
                      kernel.reasons.front()),
          account_of(kernel)};
}

/// CI systems show the text of a case, but not that of its suite. So the first case, and each that fails,
/// ends with the verdict on the whole build.
void add_summary(const Comparison& comparison, std::vector<Case>& cases) {
  if (cases.empty()) cases.push_back({"sides", "summary", "system-out"});
  for (const std::string& note : notes_of(comparison)) cases.front().lines.push_back("Note: " + note);
  for (Case& it : cases) {
    if (&it == &cases.front() || it.element == "failure" || it.element == "error")
      it.lines.push_back(verdict_line(comparison));
  }
}

std::vector<Case> cases_of(const Comparison& comparison) {
  std::vector<Case> cases;
  for (const Obstacle& obstacle : comparison.obstacles) {
    cases.push_back({"sides",
                     std::string(name_of(obstacle.kind)),
                     "error",
                     "cannot_compare",
                     obstacle.reason,
                     {obstacle.reason}});
  }
  for (const TotalComparison& total : comparison.totals) {
    if (!total.fails_gate) continue;
    cases.push_back({"totals", total.label, "failure", name_of(total.verdict),
                     fmt::format("{}: {}", name_of(total.verdict), total.reasons.front()), total.reasons});
  }
  for (const KernelComparison& kernel : comparison.kernels) cases.push_back(case_of(kernel));

  // CI systems keep only one of the cases that share a name.
  std::map<std::pair<std::string_view, std::string>, int> seen;
  for (Case& it : cases) {
    if (const int count = ++seen[{it.group, it.name}]; count > 1) it.name += fmt::format(" ({})", count);
  }
  add_summary(comparison, cases);
  return cases;
}

void print_case(Output& out, const Case& it) {
  std::string attributes;
  if (it.element == "failure" || it.element == "error") attributes += fmt::format(R"( type="{}")", it.type);
  if (it.element != "system-out") attributes += fmt::format(R"( message="{}")", for_xml(it.message));
  std::string text;
  for (const std::string& line : it.lines) text += for_xml(line) + '\n';
  out.print(fmt::format(R"(    <testcase classname="profdb.{0}" name="{1}">
      <{2}{3}>{4}</{2}>
    </testcase>
)",
                        it.group, for_xml(it.name), it.element, attributes, text));
}

}  // namespace

// CI systems follow a test from build to build by the names of its suite and case, so these name no run.
void print_junit(Output& out, const Comparison& comparison) {
  const std::vector<Case> cases = cases_of(comparison);
  const auto count = [&](std::string_view element) {
    return std::ranges::count(cases, element, &Case::element);
  };
  out.print(fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="profdb" tests="{0}" failures="{1}" errors="{2}">
  <testsuite name="profdb" tests="{0}" failures="{1}" errors="{2}" skipped="{3}">
)",
                        cases.size(), count("failure"), count("error"), count("skipped")));
  for (const Case& it : cases) print_case(out, it);
  out.print("  </testsuite>\n</testsuites>\n");
}

}  // namespace profdb::report
