// Aligned code, as in a unified diff: `-` marks a line of the baseline and `+` one of the candidate. A line
// that both have stands once, with "before → after" wherever its numbers differ.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <set>
#include <utility>

#include "analysis/launch/code.h"
#include "base/text.h"
#include "base/units.h"
#include "report/diff/formats.h"
#include "report/escape.h"
#include "report/launch/source_page.h"
#include "report/table.h"

namespace profdb::report {
namespace {

/// A few samples name no stall.
constexpr double kLeastPercentForStall = 1;
constexpr std::size_t kLongestSide = 100;
constexpr std::size_t kLongestSideWithSass = 50;

enum Column { kMark, kOffset, kLine, kSamples, kExecuted, kStall, kInstruction, kText, kColumns };
using Row = std::array<std::string, kColumns>;

std::string count_text(std::optional<std::int64_t> count) {
  return count ? readable(static_cast<double>(*count)) : "";
}

std::string place_of(const CodeLine& line) {
  return line.file.empty() ? "" : fmt::format("{}:{}", analysis::file_name(line.file), line.line);
}

std::string both(const std::string& before, const std::string& after) {
  if (before == after) return after;
  return fmt::format("{} → {}", before.empty() ? "none" : before, after.empty() ? "none" : after);
}

bool has_several_files(const Alignment& alignment) {
  std::set<std::string_view> files[2];
  for (const AlignedLine& line : alignment.lines) {
    if (line.baseline && !line.baseline->file.empty()) files[0].insert(line.baseline->file);
    if (line.candidate && !line.candidate->file.empty()) files[1].insert(line.candidate->file);
  }
  return files[0].size() > 1 || files[1].size() > 1;
}

/// Within a run of differences, all of the baseline's lines come first.
std::vector<Row> aligned_rows(const Alignment& alignment, CodeView view) {
  const bool is_sass = view == CodeView::Sass;
  const bool names_files = has_several_files(alignment);
  const auto row_of = [&](std::string mark, const CodeLine& line) {
    const std::string text = replace_all(line.source.value_or(""), "\t", "  ");  // tabs would be spelt out
    return Row{std::move(mark),
               is_sass ? readable_offset(line.offset) : "",
               names_files || line.file.empty() ? place_of(line) : std::to_string(line.line),
               count_text(line.samples),
               count_text(line.executed),
               line.percent >= kLeastPercentForStall ? line.stall : "",
               readable_sass(line),
               shorten(text, is_sass ? kLongestSideWithSass : kLongestSide)};
  };
  const auto shared_row = [&](const CodeLine& baseline, const CodeLine& candidate) {
    const Row before = row_of("", baseline);
    Row after = row_of("", candidate);
    for (const Column column : {kSamples, kExecuted}) after[column] = both(before[column], after[column]);
    if (!before[kStall].empty() || !after[kStall].empty())
      after[kStall] = both(baseline.stall, candidate.stall);
    if (!is_sass) after[kLine] = both(before[kLine], after[kLine]);
    if (after[kText].empty()) after[kText] = before[kText];
    return after;
  };

  std::vector<Row> rows;
  std::vector<Row> added;
  const auto end_run = [&] { std::ranges::move(std::exchange(added, {}), std::back_inserter(rows)); };
  for (const AlignedLine& line : alignment.lines) {
    if (line.follows_gap || line.status == LineStatus::Same) end_run();
    if (line.follows_gap && !rows.empty()) rows.push_back({"…"});
    if (line.status == LineStatus::Same && line.baseline && line.candidate) {
      rows.push_back(shared_row(*line.baseline, *line.candidate));
      continue;
    }
    if (line.baseline) rows.push_back(row_of("-", *line.baseline));
    if (line.candidate) added.push_back(row_of("+", *line.candidate));
  }
  end_run();
  return rows;
}

/// Many instructions come from one line.
void drop_repeated_text(std::vector<Row>& rows) {
  std::string last;
  for (Row& row : rows) {
    if (std::exchange(last, row[kText]) == row[kText]) row[kText].clear();
  }
}

}  // namespace

void print_alignment(Output& out, const Alignment& alignment, CodeView view, Format format) {
  std::vector<Row> rows = aligned_rows(alignment, view);
  if (view == CodeView::Sass) drop_repeated_text(rows);

  const Row titles = {"", "offset", "line", "samples", "executed", "stall", "instruction", "text"};
  std::vector<std::size_t> used;
  std::vector<std::string> columns;
  for (std::size_t column = 0; column < titles.size(); ++column) {
    if (std::ranges::all_of(rows, [&](const Row& row) { return row[column].empty(); })) continue;
    used.push_back(column);
    columns.push_back(titles[column]);
  }
  Table table(out, format, columns, Numbers::Exact);
  for (const Row& row : rows) {
    std::vector<Cell> cells;
    for (const std::size_t column : used) cells.emplace_back(row[column]);
    table.add(cells);
  }
  table.finish();
}

}  // namespace profdb::report
