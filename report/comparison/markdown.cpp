// A comparison as a comment on a pull request. The worst comes first, and what does not fit is counted.

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>

#include "base/ranges.h"
#include "base/text.h"
#include "report/comparison/formats.h"
#include "report/comparison/readable.h"
#include "report/escape.h"

namespace profdb::report {
namespace {

// In bytes. GitHub refuses a comment of more than 65,536 characters, and a job may want to add a link.
constexpr std::size_t kRoom = 64'000;
constexpr std::size_t kRoomForRemarks = 5'000;  // each of obstacles, notes and totals
constexpr std::size_t kRoomForTable = 25'000;

constexpr std::size_t kLongestLine = 600;
constexpr std::size_t kMostRows = 100;

std::string escaped(std::string_view text, std::size_t most = kLongestLine) {
  return for_markdown(shorten(text, most));
}

/// The text for as many of the first items as fit, up to `most`, and a line that counts the rest.
std::string as_many_as_fit(std::size_t count, std::size_t most, std::size_t room, std::string_view what,
                           const std::function<std::string(std::size_t)>& text_of_first) {
  for (std::size_t shown = std::min(count, most);; shown = shown * 3 / 4) {
    std::string text = shown > 0 ? text_of_first(shown) : "";
    if (shown < count) text += fmt::format("\nNot shown: {} more {}.\n", count - shown, what);
    if (text.size() <= room || shown == 0) return text;
  }
}

std::string paragraphs(const std::vector<std::string>& texts, std::size_t room, std::string_view what) {
  return as_many_as_fit(texts.size(), kMostAccounts, room, what,
                        [&](std::size_t shown) { return join(std::span(texts).first(shown), ""); });
}

std::string remarks(const std::vector<std::string>& lines, std::string_view heading, std::string_view what) {
  std::vector<std::string> quotes;
  for (const std::string& line : lines)
    quotes.push_back(fmt::format("\n> **{}:** {}\n", heading, escaped(line)));
  return paragraphs(quotes, kRoomForRemarks, what);
}

std::string table(const Kernels& kernels, std::size_t room) {
  return as_many_as_fit(kernels.size(), kMostRows, room, "rows", [&](std::size_t shown) {
    TextOutput out;
    print_table(out, std::span(kernels).first(shown), Format::Markdown);
    return '\n' + out.text;
  });
}

std::string account(std::string_view label, std::string_view verdict,
                    const std::vector<ExplanationPart>& sections) {
  std::string text = fmt::format("\n#### {}: {}\n", escaped(label, kLongestLabel), verdict);
  for (const ExplanationPart& section : sections) {
    text += section.heading.empty() ? "\n" : fmt::format("\n**{}**\n\n", section.heading);
    for (const std::string& line : section.lines) text += fmt::format("- {}\n", escaped(line));
  }
  return text;
}

std::string account_of_total(const TotalComparison* total) {
  return account(total->label, verdict_text(*total), {{"", total->reasons}});
}

std::string account_of_kernel(const KernelComparison* kernel) {
  return account(kernel->subject.label, verdict_text(*kernel), sections_of(*kernel));
}

/// The jobs of a matrix each post a comment, so it names the GPU.
std::string heading(const Comparison& comparison) {
  std::set<std::string_view> devices;
  for (const KernelComparison& kernel : comparison.kernels) {
    if (!kernel.subject.device.empty()) devices.insert(kernel.subject.device);
  }
  return fmt::format("### Kernel performance: {}\n\nCompares {} with {}{}: {}.\n",
                     headline_of(comparison.verdict),
                     escaped(comparison.candidate.description, 2 * kLongestLabel),
                     escaped(comparison.baseline.description, 2 * kLongestLabel),
                     devices.size() == 1 ? " on " + escaped(*devices.begin(), kLongestLabel) : "",
                     escaped(comparison.summary));
}

}  // namespace

void print_markdown(Output& out, const Comparison& comparison) {
  constexpr std::size_t kRoomForEnding = 200;
  const auto [notable, unchanged] = by_interest(comparison);

  std::string text = heading(comparison);
  const auto room_left = [&] { return kRoom - std::min(kRoom, text.size() + kRoomForEnding); };
  text += remarks(obstacle_lines(comparison), "Cannot compare", "reasons");
  text += remarks(notes_of(comparison), "Note", "notes");
  text += table(notable, kRoomForTable);
  if (!comparison.operators.empty()) {
    TextOutput operators;
    print_operators(operators, comparison, Format::Markdown);
    text += fmt::format("\n#### {}\n\n{}", kOperatorsHeading, operators.text);
  }
  text += paragraphs(each_of(notable_totals(comparison), account_of_total), kRoomForRemarks, "totals");
  text += paragraphs(each_of(accounted_for(comparison), account_of_kernel), room_left(), "explanations");
  if (!unchanged.empty()) {
    text += fmt::format("\n<details><summary>{} unchanged</summary>\n{}\n</details>\n", unchanged.size(),
                        table(unchanged, room_left()));
  }
  out.print(text);
}

}  // namespace profdb::report
