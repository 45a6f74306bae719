#include <fmt/format.h>

#include <cmath>

#include "analysis/findings/finding_text.h"
#include "base/text.h"
#include "base/units.h"
#include "gpu/utilization.h"
#include "report/escape.h"
#include "report/print.h"
#include "report/results/results.h"

namespace profdb::report {
namespace {

constexpr std::size_t kMostTuningBytes = 2000;

/// With no sentence much longer than `most`, and no name longer than a fifth of it.
Tuning cut_to(Tuning tuning, std::size_t most) {
  const auto cut = [](std::string& text, std::size_t length) { text = shorten(text, length); };
  const auto cut_names = [&](LaunchInfo& launch) {
    cut(launch.label, most / 5);
    cut(launch.run.name, most / 5);
  };
  cut_names(tuning.launch);
  cut(tuning.passed_over, most / 10);
  if (tuning.previous) cut_names(tuning.previous->launch);
  if (tuning.best) cut_names(tuning.best->launch);
  for (std::string& text : tuning.why) cut(text, most / 2);
  for (std::string& text : tuning.warnings) cut(text, most);
  if (tuning.next) {
    tuning.next->advice = shorten(analysis::abridged_message(tuning.next->advice, most), most + 2);
    cut(tuning.next->title, most / 2);
    cut(tuning.next->file, most / 2);
    cut(tuning.next->source, most / 5);
  }
  return tuning;
}

/// "66.3% less time than in naive (transpose_naive, 678.39 µs)"
std::string against(const EarlierStep& step, const LaunchInfo& now) {
  const LaunchInfo& then = step.launch;

  const std::string change = std::abs(step.change) < kSameTime ? "about the same time as"
                             : step.change >= 1
                                 ? fmt::format("{} times as long as", readable(1 + step.change))
                                 : fmt::format("{} {} time than", readable_percent(std::abs(step.change)),
                                               step.change > 0 ? "more" : "less");
  const bool needs_name = then.signature != now.signature && then.label != then.run.name;
  return fmt::format("{}{} in {} ({}{})", step.is_of_all_launches ? "in all, " : "", change, then.run.name,
                     needs_name ? then.label + ", " : "", readable(step.duration_ns, "ns"));
}

std::vector<std::string> changes_of(const Tuning& tuning) {
  if (!tuning.previous) return {"This is the first step that has this kernel."};
  std::vector<std::string> lines = {against(*tuning.previous, tuning.launch)};
  if (!tuning.best) return lines;
  if (tuning.best->launch.action == tuning.previous->launch.action) {
    lines.back() += tuning.best->change < 0 ? ": the best so far" : ", which is the best so far";
  } else {
    lines.push_back(against(*tuning.best, tuning.launch) +
                    (tuning.best->change < 0 ? ", the best until now" : ", the best so far"));
  }
  return lines;
}

std::string limit_of(const Limit& limit, double duration_ns) {
  std::string load = fmt::format("{}: the busiest unit is {}, at {} of its peak.", limit.kind, limit.unit,
                                 gpu::percent(limit.share));
  if (limit.share < gpu::kBoundShare || limit.share >= 1) return load;
  return fmt::format("{} At the peak, this work would take {}.", load,
                     readable(duration_ns * limit.share, "ns"));
}

std::vector<std::string> lines_of(const NextStep& next) {
  std::vector<std::string> lines = {fmt::format(
      "{}{}. {}", next.title, next.speedup ? fmt::format(" (up to {:.0f}% of the time)", *next.speedup) : "",
      next.advice)};
  if (!next.source.empty())
    lines.push_back(fmt::format("{}:{}: {}", split(next.file, '/').back(), next.line, next.source));
  return lines;
}

void print_part(Output& out, Format format, std::string_view heading,
                const std::vector<std::string>& paragraphs, bool may_wrap = true) {
  constexpr std::size_t kHeadingWidth = 9;
  constexpr std::size_t kPartWidth = 91;
  for (const std::string& text : paragraphs) {
    if (format == Format::Markdown) {
      out.print(fmt::format("{}{}\n", heading.empty() ? "  - " : fmt::format("- **{}** ", heading),
                            for_markdown(text)));
      heading = "";
      continue;
    }
    for (const std::string& line :
         may_wrap ? wrap(for_terminal(text), kPartWidth) : std::vector{for_terminal(text)}) {
      const std::string margin = fmt::format("{:{}}", heading, kHeadingWidth);
      out.print(fmt::format("{}{}\n", heading.empty() ? margin : out.styled(margin, Style::Bold), line));
      heading = "";
    }
  }
}

void print_whole(Output& out, const Tuning& tuning, Format format) {
  if (format == Format::Json) return print_document(out, json_of(tuning));
  const LaunchInfo& launch = tuning.launch;
  const double duration_ns = launch.duration_ns.value_or(0);
  const std::string launches = tuning.launches == 1
                                   ? ""
                                   : fmt::format(", the longest of {} launches ({} in all)", tuning.launches,
                                                 readable(tuning.total_ns, "ns"));
  const std::string others =
      tuning.kernels == 1
          ? ""
          : fmt::format("; {} of the time of {} kernels{}", gpu::percent(tuning.share), tuning.kernels,
                        tuning.passed_over.empty()
                            ? ""
                            : fmt::format(", of which {} takes most", tuning.passed_over));
  print_part(out, format, "Kernel",
             {fmt::format("{}: {} in {}{}{}", launch.label, readable(duration_ns, "ns"), launch.run.name,
                          launches, others)});
  if (!tuning.more.empty()) print_part(out, format, "Change", changes_of(tuning));
  print_part(out, format, "Warning", tuning.warnings);
  print_part(out, format, "Why", tuning.why);
  if (tuning.limit) print_part(out, format, "Limit", {limit_of(*tuning.limit, duration_ns)});
  if (tuning.next) print_part(out, format, "Next", lines_of(*tuning.next));
  print_part(out, format, "More", tuning.more, false);
}

}  // namespace

void print(Output& out, const Tuning& tuning, Format format) {
  constexpr std::size_t kLongestText = 600;
  constexpr std::size_t kCut = 50;
  std::size_t most = kLongestText;
  for (; most > kCut; most -= kCut) {
    TextOutput trial;
    print_whole(trial, cut_to(tuning, most), format);
    if (trial.text.size() < kMostTuningBytes) break;
  }
  print_whole(out, cut_to(tuning, most), format);
}

}  // namespace profdb::report
