#include "report/diff/formats.h"

#include "report/print.h"
#include "report/results/results.h"
#include "report/table.h"

namespace profdb::report {
namespace {

void print_metrics_csv(Output& out, const Diff& diff) {
  Table table(out, Format::Csv, {"section", "label", "name", "unit", "baseline", "candidate", "change"});
  for (const MetricDiff& it : diff.metrics) {
    table.add({it.section, it.label, it.name, it.unit, it.baseline, it.candidate, cell_of(it.change)});
  }
  table.finish();
}

void add_side(std::vector<Cell>& row, const std::optional<CodeLine>& side, CodeView view) {
  const CodeLine line = side.value_or(CodeLine());
  const bool is_instruction = side && view == CodeView::Sass;
  row.insert(row.end(), {line.file, line.file.empty() ? Cell() : Cell(line.line), cell_of(line.source),
                         is_instruction ? Cell(line.offset) : Cell(), line.sass, cell_of(line.samples),
                         cell_of(line.executed), line.stall});
}

void print_code_csv(Output& out, const Diff& diff) {
  std::vector<std::string> columns = {"view", "status"};
  for (const std::string side : {"baseline_", "candidate_"}) {
    for (const char* column : {"file", "line", "text", "offset", "sass", "samples", "executed", "stall"})
      columns.push_back(side + column);
  }
  Table table(out, Format::Csv, columns);
  const auto add = [&](const std::optional<Alignment>& alignment, CodeView view) {
    if (!alignment) return;
    for (const AlignedLine& line : alignment->lines) {
      std::vector<Cell> row = {std::string(view == CodeView::Sass ? "sass" : "source"),
                               std::string(name_of(line.status))};
      add_side(row, line.baseline, view);
      add_side(row, line.candidate, view);
      table.add(row);
    }
  };
  add(diff.source, CodeView::Source);
  add(diff.sass, CodeView::Sass);
  table.finish();
}

void print_csv(Output& out, const Diff& diff) {
  (diff.options.source || diff.options.sass ? print_code_csv : print_metrics_csv)(out, diff);
  for (const std::string& caveat : diff.explanation.caveats) out.notice("Take care: " + caveat + ".");
  for (const std::string& note : diff.notes) out.notice(note);
}

}  // namespace

void print(Output& out, const Diff& diff, Format format) {
  if (format == Format::Json) return print_document(out, json_of(diff));
  if (format == Format::Csv) return print_csv(out, diff);
  print_diff_for_people(out, diff, format);
}

}  // namespace profdb::report
