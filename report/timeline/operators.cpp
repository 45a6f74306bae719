// A trace's operators or modules, as their command prints them.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "base/json.h"
#include "base/text.h"
#include "base/units.h"
#include "gpu/modules.h"
#include "report/escape.h"
#include "report/print.h"
#include "report/results/results.h"
#include "report/table.h"

namespace profdb::report {
namespace {

Cell rate_cell(std::optional<double> rate, double unit) {
  if (!rate || *rate < 0.005 * unit) return {};
  return *rate / unit < 10 ? fmt::format("{:.2f}", *rate / unit) : readable(std::round(*rate / unit));
}

/// Without the columns for which the trace has nothing.
void print_filled(Output& out, Format format, std::vector<std::string> columns,
                  std::vector<std::vector<Cell>> rows) {
  for (auto column = std::ssize(columns); column-- > 0;) {
    const auto is_empty = [&](const std::vector<Cell>& row) {
      return row[column] == Cell() || row[column] == Cell("");
    };
    if (!std::ranges::all_of(rows, is_empty)) continue;
    columns.erase(columns.begin() + column);
    for (std::vector<Cell>& row : rows) row.erase(row.begin() + column);
  }
  Table table(out, format, std::move(columns));
  for (const std::vector<Cell>& row : rows) table.add(row);
  table.finish();
}

void print_operator_rows(Output& out, std::span<const OperatorTime> rows, Format format) {
  print_filled(
      out, format,
      {"operator", "shapes", "type", "calls", "GPU time_ns", "share", "TFLOP/s", "GB/s", "of peak", "where"},
      each_of(rows, [](const OperatorTime& it) -> std::vector<Cell> {
        const std::size_t parent = it.module.rfind('/', it.module.rfind('/') - 1);
        return {it.name,
                gpu::brief_shapes(it.shapes),
                it.precision,
                it.calls,
                it.gpu_ns,
                readable_percent(it.share),
                rate_cell(it.flops_per_second, 1e12),
                rate_cell(it.bytes_per_second, 1e9),
                it.peak_share ? Cell(fmt::format("{:.0f}% ({})", 100 * *it.peak_share, it.bound)) : Cell(),
                it.module.empty() ? it.source : it.module.substr(parent + 1)};
      }));
}

void print_module_rows(Output& out, std::span<const OperatorTime> rows, Format format) {
  print_filled(out, format,
               {"module", "own GPU time_ns", "share", "operator calls", "longest operator", "source"},
               each_of(rows, [](const OperatorTime& it) -> std::vector<Cell> {
                 return {gpu::brief_module(it.module),
                         it.gpu_ns,
                         readable_percent(it.share),
                         it.calls,
                         it.name,
                         it.source};
               }));
}

}  // namespace

void print(Output& out, const Operators& result, Format format) {
  constexpr std::size_t kUsualRows = 20;
  if (format == Format::Json) {
    // A line for each row, as in the other listings; but the shapes stay lists.
    const auto lines =
        each_of(result.rows, [](const OperatorTime& it) { return "\n  " + json_text(json_of(it)); });
    out.print(fmt::format("[{}{}]\n", join(lines, ","), lines.empty() ? "" : "\n"));
  } else if (format == Format::Csv) {
    print_records(out, format, result.rows);
  } else if (!result.rows.empty()) {
    const std::span rows =
        std::span(result.rows)
            .first(result.is_limited ? result.rows.size() : std::min(kUsualRows, result.rows.size()));
    out.print(fmt::format("Run '{}': {} of GPU time\n\n",
                          format == Format::Table ? for_terminal(result.run) : for_markdown(result.run),
                          readable(static_cast<double>(result.gpu_ns), "ns")));
    result.is_by_module ? print_module_rows(out, rows, format) : print_operator_rows(out, rows, format);
    if (const std::span rest = std::span(result.rows).subspan(rows.size()); !rest.empty()) {
      out.print(fmt::format("{}Not shown: {} more, with {} of the time. CSV and JSON list all.\n",
                            format == Format::Table ? "" : "\n", rest.size(),
                            readable_percent(sum_of(rest, &OperatorTime::share))));
    }
  }
  for (const std::string& note : result.notes) out.notice("note: " + note);
}

}  // namespace profdb::report
