#include "report/print.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/statistics.h"
#include "base/units.h"
#include "report/results/results.h"
#include "report/table.h"

namespace profdb::report {
namespace {

/// One bar for each run, or for each few of a long history. Series share the columns, so gaps show.
std::string sparkline(const Series& series, std::size_t runs) {
  constexpr std::size_t kMostBars = 32;
  constexpr double kSmallestRange = 0.1;  // of the level, so that noise looks flat
  constexpr auto kBars = std::to_array<std::string_view>({"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"});
  if (series.points.empty()) return "";

  std::vector<std::vector<double>> columns(std::min(runs, kMostBars));
  for (const Point& point : series.points) columns[point.run * columns.size() / runs].push_back(point.value);
  std::vector<double> heights;
  for (const std::vector<double>& column : columns) {
    if (!column.empty()) heights.push_back(median(column));
  }
  const auto [low, high] = std::ranges::minmax(heights);
  const double range = std::max(high - low, kSmallestRange * std::abs(high));

  std::string line;
  auto height = heights.begin();
  for (const std::vector<double>& column : columns) {
    if (column.empty()) {
      line += "·";
      continue;
    }
    const double share = range > 0 && std::isfinite(range) ? (*height++ - low) / range : 0;
    line += kBars[std::min(static_cast<std::size_t>(share * kBars.size()), kBars.size() - 1)];
  }
  return line;
}

std::string largest_change(const History& history, const Series& series) {
  std::string last = series.unconfirmed
                         ? fmt::format("{} in the last run, unconfirmed", signed_percent(*series.unconfirmed))
                         : "";
  if (series.changes.empty()) return last;
  const auto size = [](const ChangePoint& point) { return std::abs(point.change); };
  const ChangePoint& largest = *std::ranges::max_element(series.changes, {}, size);
  return fmt::format("{} at {}{}", signed_percent(largest.change),
                     history.runs[series.points[largest.point].run].name, last.empty() ? "" : "; " + last);
}

void print_overview(Output& out, const History& history, Format format) {
  const std::string& metric = history.series.front().metric;
  const bool is_common =
      std::ranges::count(history.series, metric, &Series::metric) == std::ssize(history.series);
  Table table(out, format,
              {"kernel", "device", "runs", (is_common ? metric : "value") + " over runs", "latest",
               "largest change"});
  for (const Series& series : history.series) {
    table.add({series.subject.label, series.subject.device, std::ssize(series.points),
               sparkline(series, history.runs.size()),
               series.points.empty() ? "unmeasured" : readable(series.points.back().value, series.unit),
               largest_change(history, series)});
  }
  table.finish();
}

void print_changes(Output& out, const History& history, Format format) {
  const std::vector<ChangeRow> rows = rows_of(history);
  if (rows.empty()) return;
  out.print("\n");
  Table table(out, format, {"kernel", "first run", "commit", "before", "after", "change", "with it"});
  for (const auto& [subject, metric, unit, point, run] : rows) {
    table.add({subject.label, run.name, run.short_commit(), readable(point.before, unit),
               readable(point.after, unit), signed_percent(point.change), point.cause});
  }
  table.finish();
}

void print_points(Output& out, const History& history, Format format) {
  const bool is_exact = format == Format::Csv;
  Table table(out, format,
              {"name", "label", "device", "run", "commit", "time", "launches", "value", "change"});
  for (const Series& series : history.series) {
    for (std::size_t i = 0; i < series.points.size(); ++i) {
      const Point& point = series.points[i];
      const RunInfo& run = history.runs[point.run];
      const auto found = std::ranges::find(series.changes, i, &ChangePoint::point);
      Cell change;
      if (found != series.changes.end())
        change = is_exact ? Cell(found->change) : signed_percent(found->change);
      table.add({series.subject.name, series.subject.label, series.subject.device, run.name,
                 is_exact ? run.commit : run.short_commit(), run.time,
                 static_cast<std::int64_t>(point.launches),
                 is_exact ? Cell(point.value) : readable(point.value, series.unit), change});
    }
  }
  table.finish();
}

}  // namespace

void print(Output& out, const History& history, Format format, bool points) {
  if (format == Format::Json) {
    print_document(out, json_of(history));
  } else if (format == Format::Csv || points) {
    print_points(out, history, format);
  } else if (!history.series.empty()) {
    print_overview(out, history, format);
    print_changes(out, history, format);
  }
  for (const std::string& note : history.notes) out.notice(note);
}

}  // namespace profdb::report
