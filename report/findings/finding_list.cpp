#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "analysis/findings/finding_text.h"
#include "base/text.h"
#include "base/units.h"
#include "report/escape.h"
#include "report/findings/formats.h"

namespace profdb::report {
namespace {

constexpr std::size_t kIndent = 12;
constexpr std::size_t kTextWidth = 88;
constexpr std::size_t kMessageBudget = 330;  // about four lines
constexpr std::size_t kMostPlaces = 3;

/// "seen build-01 to build-05, fixed in build-06"
std::string dates_of(const Finding& finding) {
  std::string text = finding.first_seen == finding.last_seen
                         ? fmt::format("seen in {}", finding.first_seen)
                         : fmt::format("seen {} to {}", finding.first_seen, finding.last_seen);
  return finding.fixed_in.empty() ? text : fmt::format("{}, fixed in {}", text, finding.fixed_in);
}

/// "Nsight Compute's CPIStall"
std::string whose_rule(const RuleMessage& said) {
  return said.author == RuleAuthor::User ? "your rule " + said.rule
                                         : fmt::format("{}'s {}", name_of(said.author), said.rule);
}

std::string time_of(std::size_t launches, double ns) {
  return fmt::format("{}, {}", count_of(launches, "launch", "launches"), readable(ns, "ns"));
}

class ListPrinter {
 public:
  ListPrinter(Output& out, bool verbose) : out_(out), verbose_(verbose) {}

  void print(const KernelSummary& summary) {
    begin("", summary.kernel.label, summary.bottleneck, "");
    paragraph(summary.explanation);
    std::vector<std::string> parts = {time_of(summary.launches, summary.total_ns), "run " + summary.run};
    if (!summary.kernel.device.empty()) parts.push_back(summary.kernel.device);
    footer(parts);
  }

  void print(const Finding& finding) {
    const FindingStatus status = finding.status;
    const Style style = status == FindingStatus::New     ? Style::Red
                        : status == FindingStatus::Fixed ? Style::Green
                                                         : Style::Dim;
    begin(
        finding.at_stake_ns ? time_at_stake(finding) : "-", subject_of(finding), finding.title,
        status == FindingStatus::Open ? "" : " " + out_.styled(fmt::format("[{}]", name_of(status)), style));
    message(finding, "");
    if (!finding.caveat.empty()) paragraph(finding.caveat);
    if (verbose_) details(finding);

    std::vector<std::string> parts = {finding.type, whose_rule(finding)};
    if (finding.launches > 0) parts.push_back(time_of(finding.launches, finding.kernel_ns));
    if (!finding.first_seen.empty()) parts.push_back(dates_of(finding));
    for (std::size_t i = 0; !verbose_ && i < std::min(finding.lines.size(), kMostPlaces); ++i) {
      const MarkedLine& place = finding.lines[i];
      parts.push_back(fmt::format("{}:{}", split(place.file, '/').back(), place.line));
    }
    footer(parts);

    std::set<std::string> others;
    for (const RuleMessage& other : finding.same_cause) {
      if (other.rule != finding.rule) others.insert(whose_rule(other));
    }
    if (!others.empty() && !verbose_)
      footer({"same cause: " + join(std::vector(others.begin(), others.end()), ", ")});
  }

 private:
  void line(std::string_view text) { out_.print(fmt::format("{:{}}{}\n", "", kIndent, text)); }
  void footer(const std::vector<std::string>& parts) {
    line(out_.styled(for_terminal(join(parts, " · ")), Style::Dim));
  }
  void paragraph(std::string_view text) {
    for (const std::string& piece : wrap(for_terminal(text), kTextWidth)) line(piece);
  }

  void begin(const std::string& amount, const std::string& subject, const std::string& title,
             const std::string& status) {
    if (std::exchange(is_first_, false))
      out_.print(out_.styled(fmt::format("{:>{}}  finding", "at stake", kIndent - 2), Style::Dim));
    const std::size_t padding = kIndent - 2 - std::min(kIndent - 2, display_width(amount));
    out_.print(fmt::format("\n{:{}}{}  {}: {}{}\n", "", padding, out_.styled(amount, Style::Bold),
                           out_.styled(for_terminal(subject), Style::Bold), for_terminal(title), status));
  }

  /// The built-in rules are brief, and end with what to do.
  void message(const RuleMessage& said, const std::string& introduction) {
    const std::string text =
        analysis::readable_message(said.message, verbose_ ? analysis::Urls::Show : analysis::Urls::Omit);
    const bool is_whole = verbose_ || said.author == RuleAuthor::Profdb;
    paragraph(introduction + (is_whole ? text : analysis::abridged_message(text, kMessageBudget)));
  }

  void details(const Finding& finding) {
    for (const auto& [name, value, info] : finding.evidence) {
      const std::string remark = analysis::readable_message(info);
      line(for_terminal(fmt::format("{} = {}{}", name, value ? readable(*value) : "n/a",
                                    remark.empty() ? "" : " (" + remark + ")")));
    }
    for (const auto& [file, number, note] : finding.lines)
      line(for_terminal(fmt::format("{}:{}: {}", file, number, analysis::readable_message(note))));
    for (const RuleMessage& other : finding.same_cause)
      message(other, fmt::format("Same cause, from {}: ", whose_rule(other)));
  }

  Output& out_;
  bool verbose_;
  bool is_first_ = true;
};

}  // namespace

void print_finding_list(Output& out, const Findings& found, bool verbose) {
  ListPrinter printer(out, verbose);
  std::vector<const Finding*> shown;
  std::map<std::size_t, std::vector<const Finding*>> of_kernel;
  for (const Finding& finding : found.findings) {
    if (finding.repeats_bottleneck && !verbose) continue;
    shown.push_back(&finding);
    if (finding.summary) of_kernel[*finding.summary].push_back(&finding);
  }
  // A kernel stands where its first finding does. One without any stands as if it had one without an
  // estimate.
  std::size_t next = 0;
  const auto print_others_above = [&](double ns) {
    for (; next < found.kernels.size(); ++next) {
      if (of_kernel.contains(next)) continue;
      if (found.kernels[next].total_ns < ns) break;
      printer.print(found.kernels[next]);
    }
  };
  for (const Finding* finding : shown) {
    if (!finding->summary) {
      printer.print(*finding);
    } else if (const auto& all = of_kernel[*finding->summary]; all.front() == finding) {
      const KernelSummary& kernel = found.kernels[*finding->summary];
      if (finding->status == FindingStatus::Open)
        print_others_above(std::max(kernel.total_ns, finding->weight_ns / kUnknownSaving));
      printer.print(kernel);
      for (const Finding* one : all) printer.print(*one);
    }
  }
  print_others_above(0);
}

}  // namespace profdb::report
