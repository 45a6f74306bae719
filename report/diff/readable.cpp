// A diff for people: in the terminal, and as Markdown.

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "base/statistics.h"
#include "base/units.h"
#include "report/comparison/explanation_text.h"
#include "report/diff/formats.h"
#include "report/escape.h"
#include "report/launch/launch_page.h"
#include "report/table.h"

namespace profdb::report {
namespace {

constexpr std::size_t kLongestLabel = 100;
/// Stalls and opcodes with less than this share on both sides are left to DiffOptions::all.
constexpr double kLeastShare = 0.01;

std::string describe(const LaunchInfo& launch) {
  std::string text = fmt::format("{}, {} (action {} in run {}", shorten(launch.label, kLongestLabel),
                                 launch.duration_ns     ? readable(*launch.duration_ns, "ns")
                                 : launch.is_compiled() ? launch.device
                                                        : "not measured",
                                 raw(launch.action), launch.run.name);
  if (launch.duration_ns && !launch.grid.empty())
    text += fmt::format(", grid {}, block {}", launch.grid, launch.block);
  if (const auto series = launch.properties.find("series_parameters"); series != launch.properties.end())
    text += ", " + series->second;
  return text + (launch.debug_build ? "), a debug build" : ")");
}

std::string change_text(std::optional<double> change) {
  return change && *change != 0 ? signed_percent(*change) : "";
}

class Printer {
 public:
  Printer(Output& out, const Diff& diff, Format format) : out_(out), diff_(diff), format_(format) {}

  void print() {
    print_launches();
    const DiffOptions& options = diff_.options;
    if (options.metrics.empty()) print_explanation();
    if (diff_.source) print_code("Source", *diff_.source, CodeView::Source);
    if (diff_.sass) print_code("SASS", *diff_.sass, CodeView::Sass);
    if (!options.metrics.empty()) {
      print_part({"Take care", diff_.explanation.caveats});
      print_metrics();
    } else if (!options.source && !options.sass) {
      print_metrics();
      print_stalls();
      print_opcodes();
    }
    if (!diff_.notes.empty() && !is_markdown()) out_.print("\n");
    for (const std::string& note : diff_.notes) {
      out_.print(is_markdown() ? fmt::format("\n> **Note:** {}\n", safe(note))
                               : fmt::format("Note: {}\n", safe(note)));
    }
  }

 private:
  bool is_markdown() const { return format_ == Format::Markdown; }
  std::string safe(std::string_view text) const {
    return is_markdown() ? for_markdown(text) : for_terminal(text);
  }

  void print_launches() {
    std::string summary = safe(diff_.summary) + '.';
    summary.front() = static_cast<char>(std::toupper(summary.front()));
    const std::string baseline = safe(describe(diff_.baseline));
    const std::string candidate = safe(describe(diff_.candidate));
    out_.print(is_markdown()
                   ? fmt::format("- Baseline: {}\n- Candidate: {}\n\n**{}**\n", baseline, candidate, summary)
                   : fmt::format("Baseline:   {}\nCandidate:  {}\n{}\n", baseline, candidate,
                                 out_.styled(summary, Style::Bold)));
  }

  void print_heading(std::string_view heading) {
    out_.print(is_markdown() ? fmt::format("\n**{}**\n\n", safe(heading))
                             : fmt::format("\n{}\n", out_.styled(safe(heading), Style::Bold)));
  }

  void print_part(const ExplanationPart& part) {
    if (!part.lines.empty()) print_heading(part.heading);
    for (const std::string& line : part.lines)
      out_.print(fmt::format("{} {}\n", is_markdown() ? '-' : ' ', safe(line)));
  }

  void print_explanation() {
    for (const ExplanationPart& part : parts_of(diff_.explanation)) print_part(part);
  }

  void print_code(std::string_view title, const Alignment& alignment, CodeView view) {
    print_heading(fmt::format("{}: {}", title, alignment.summary));
    if (!alignment.lines.empty()) print_alignment(out_, alignment, view, format_);
  }

  Table begin_table(std::vector<std::string> columns) {
    out_.print("\n");
    return {out_, format_, std::move(columns), Numbers::Exact};
  }

  void print_metrics() {
    const bool shows_names = diff_.options.all || !diff_.options.metrics.empty();
    const auto value = [](const Cell& cell, std::string_view unit) {
      return std::holds_alternative<std::monostate>(cell) ? "" : readable_value(cell, unit);
    };
    for (auto metric = diff_.metrics.begin(); metric != diff_.metrics.end();) {
      const std::string& section = metric->section;
      std::vector<std::string> columns = {section, "baseline", "candidate", "change"};
      if (shows_names) columns.emplace_back("name");
      Table table = begin_table(columns);
      for (; metric != diff_.metrics.end() && metric->section == section; ++metric) {
        std::vector<Cell> row = {metric->label, value(metric->baseline, metric->unit),
                                 value(metric->candidate, metric->unit), change_text(metric->change)};
        if (shows_names) row.emplace_back(metric->name == metric->label ? "" : metric->name);
        table.add(row);
      }
      table.finish();
    }
  }

  /// A share of a shorter launch is less time, so each is also given as that share of the duration.
  void print_stalls() {
    if (diff_.stalls.empty()) return;
    const auto side = [](std::optional<double> share, const LaunchInfo& launch) -> std::string {
      if (!share) return "";
      if (!launch.duration_ns) return readable_percent(*share);
      return fmt::format("{} ({})", readable_percent(*share),
                         readable(std::round(*share * *launch.duration_ns), "ns"));
    };
    Table table = begin_table({"Stalls, and their time", "baseline", "candidate"});
    for (const StallDiff& stall : diff_.stalls) {
      if (diff_.options.all || std::max(stall.baseline, stall.candidate) >= kLeastShare)
        table.add(
            {stall.reason, side(stall.baseline, diff_.baseline), side(stall.candidate, diff_.candidate)});
    }
    table.finish();
  }

  void print_opcodes() {
    if (diff_.opcodes.empty()) return;
    double before = 0;
    double after = 0;
    for (const OpcodeDiff& it : diff_.opcodes) {
      before += it.baseline.value_or(0);
      after += it.candidate.value_or(0);
    }
    const auto side = [](std::optional<double> count) { return count ? readable(*count) : ""; };
    Table table = begin_table({"Opcodes executed", "baseline", "candidate", "change"});
    for (const OpcodeDiff& it : diff_.opcodes) {
      if (!diff_.options.all && it.baseline <= kLeastShare * before && it.candidate <= kLeastShare * after)
        continue;
      table.add(
          {it.opcode, side(it.baseline), side(it.candidate),
           it.baseline && it.candidate ? change_text(relative_change(*it.baseline, *it.candidate)) : ""});
    }
    table.finish();
  }

  Output& out_;
  const Diff& diff_;
  Format format_;
};

}  // namespace

void print_diff_for_people(Output& out, const Diff& diff, Format format) {
  Printer(out, diff, format).print();
}

}  // namespace profdb::report
