// The CSV that Nsight Compute's GUI saves. Each name has its unit in brackets, and launches are columns or,
// when the table is transposed, rows:
//
//   ID,0,1                                       ID,Function Name,gpu__time_duration.sum [us]
//   Function Name,softmax,gemm                   0,softmax,741.86
//   gpu__time_duration.sum [us],741.86,12.5      1,gemm,12.5

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/fail.h"
#include "base/text.h"
#include "gpu/function_name.h"
#include "ingest/printed/labels.h"
#include "ingest/printed/metric_catalog.h"
#include "ingest/printed/numbers.h"
#include "ingest/printed/reader.h"

namespace profdb::ingest::gui_csv {
namespace {

using Cells = std::vector<std::string>;

/// With launches as columns, the first launch ends on the last line, so the whole file is held in memory.
constexpr std::uint64_t kMaxBytesInColumns = std::uint64_t{64} << 20;
/// An empty cell takes one byte in the file, and dozens in memory.
constexpr std::size_t kMaxCellsInColumns = 10'000'000;

using Fact = std::pair<std::string_view, std::string PrintedLaunch::*>;

constexpr auto kFacts = std::to_array<Fact>({
    {"function name", &PrintedLaunch::function_name},
    {"demangled name", &PrintedLaunch::kernel},
    {"mangled name", &PrintedLaunch::mangled_name},
    {"grid size", &PrintedLaunch::grid},
    {"block size", &PrintedLaunch::block},
    {"time", &PrintedLaunch::time},
    {"process", &PrintedLaunch::process_name},
    {"thread id", &PrintedLaunch::thread_id},
    {"api call id", &PrintedLaunch::api_call_id},
    {"context id", &PrintedLaunch::context},
    {"stream id", &PrintedLaunch::stream},
    {"device name", &PrintedLaunch::device_name},
});

std::string PrintedLaunch::* fact_named(std::string_view label) {
  std::string name = to_lower(label);
  std::ranges::replace(name, '_', ' ');
  const auto* found = std::ranges::find(kFacts, name, &Fact::first);
  return found == kFacts.end() ? nullptr : found->second;
}

/// "27030 {929}" is a total over 929 instances, and "12.5 (+3.10%)" a value beside the GUI's baseline.
std::string_view without_remarks(std::string_view cell) {
  if (cell.ends_with("%)")) cell = cell.substr(0, cell.rfind(" ("));
  return cell.ends_with('}') ? cell.substr(0, cell.rfind(" {")) : cell;
}

/// What the cells under one name are: a fact about the launch, a metric, or nothing that profdb keeps.
struct Field {
  std::string PrintedLaunch::* fact = nullptr;
  MetricHeading metric;

  void add_to(PrintedLaunch& launch, std::string_view cell, std::size_t line) const {
    if (fact != nullptr) {
      launch.*fact = cell;
    } else if (!metric.label.empty() && !cell.empty()) {
      launch.add(PrintedValue{metric, std::string(without_remarks(cell)), line});
    }
  }
};

/// Of a name such as "Function Name" or "gpu__time_duration.sum [us]".
Field field_named(std::string_view name, Diagnostics& diagnostics) {
  // The summary page puts a column's total behind its unit: "Duration [us] (754.36 us)".
  static const RE2 kWithUnit(R"((.*?)\s*\[([^\]]*)\](?:\s*\(.*\))?)");
  MetricHeading heading{.label = std::string(name)};
  RE2::FullMatch(std::string(name), kWithUnit, &heading.label, &heading.unit);
  if (const auto fact = fact_named(heading.label)) return {fact};

  if (heading.label.find("..") != std::string::npos) {
    diagnostics.add("cut_name", "a metric was left out, because the GUI cut its name short");
    return {};
  }
  const bool is_metric = is_metric_name(heading.label);
  if (!is_metric && metrics_labelled("", heading.label).empty()) return {};
  if (heading.unit.empty() &&
      (to_lower(heading.label) == "duration" || heading.label.starts_with("gpu__time_"))) {
    fail(ErrorKind::BadInput, "\"{}\" has no unit, so its numbers have no scale; save the GUI's raw page",
         heading.label);
  }
  return {.metric = std::move(heading)};
}

bool is_demangled_name(std::string_view name) { return fact_named(name) == &PrintedLaunch::kernel; }

/// Once a launch has all its cells: splits those that hold two facts. Throws if it has no name.
void finish(PrintedLaunch& launch, Diagnostics& diagnostics) {
  static const RE2 kProcess(R"(\[(\d+)\]\s*(.*))");
  RE2::FullMatch(std::string(launch.process_name), kProcess, &launch.process_id, &launch.process_name);

  if (launch.kernel.empty()) launch.kernel = launch.function_name;
  if (launch.kernel.empty()) fail(ErrorKind::BadInput, "a launch has no kernel name");
  if (gpu::is_cut_short(launch.mangled_name)) launch.mangled_name.clear();
  if (gpu::is_cut_short(launch.kernel)) {
    diagnostics.add("cut_name", "the GUI cut a kernel's name short, so it may not match that of other runs");
  }
}

bool is_id(std::string_view cell) { return to_lower(cell) == "id"; }

std::size_t filled_width(const Cells& cells) {
  return std::find_if_not(cells.rbegin(), cells.rend(), std::mem_fn(&std::string::empty)).base() -
         cells.begin();
}

class GuiLaunches final : public LaunchSource {
 public:
  explicit GuiLaunches(Pass& pass) : pass_(pass) {
    if (!find_first_row()) return;
    const Cells& first = splitter_.cells();
    width_ = filled_width(first);
    if (first.size() >= kMaxCells) {
      fail(ErrorKind::BadInput, "line {} has more columns than the limit of {}", pass_.lines.number(),
           kMaxCells - 1);
    }
    launches_are_columns_ = is_id(first[0]) && parse_id(first[1]);
    if (launches_are_columns_) {
      read_columns();
    } else {
      for (std::size_t at = 0; at < width_; ++at)
        fields_.push_back(field_named(first[at], pass_.diagnostics));
    }
  }

  std::optional<PrintedLaunch> next() override {
    PrintedLaunch launch;
    if (launches_are_columns_) {
      if (++column_ >= width_) return std::nullopt;
      for (std::size_t at = 0; at < rows_.size(); ++at) {
        fields_[at].add_to(launch, rows_[at].cells[column_], rows_[at].line);
      }
    } else {
      if (fields_.empty() || !next_row()) return std::nullopt;
      for (std::size_t at = 0; at < width_; ++at)
        fields_[at].add_to(launch, splitter_.cells()[at], pass_.lines.number());
    }
    finish(launch, pass_.diagnostics);
    return launch;
  }

  std::string why_empty() const override {
    return width_ > 0
               ? "its table has no launches"
               : "it is like the CSV of Nsight Compute's GUI, but has no \"ID\"; ingest the GUI's own file";
  }

 private:
  struct Row {
    Cells cells;
    std::size_t line = 0;
  };

  /// Passes over any title, and finds the separator.
  bool find_first_row() {
    while (const std::optional<std::string_view> line = pass_.lines.next()) {
      for (const char separator : kSeparators) {
        separator_ = separator;
        splitter_.start(*line, separator);
        if (filled_width(splitter_.cells()) > 1 && std::ranges::any_of(splitter_.cells(), is_id)) return true;
      }
    }
    return false;
  }

  /// Steps to the next row that is not empty.
  bool next_row() {
    while (const std::optional<std::string_view> line = pass_.lines.next()) {
      require_utf8(*line, pass_.lines.number());
      splitter_.start(*line, separator_);
      const std::size_t filled = filled_width(splitter_.cells());
      if (filled == 0 && !splitter_.is_open()) continue;
      if (filled > width_) {
        fail(ErrorKind::BadInput,
             "the row on line {} has {} cells under {} columns; a cell with \"{}\" needs quotes",
             pass_.lines.number(), filled, width_, separator_);
      }
      if (!splitter_.is_open() && splitter_.cells().size() >= width_) return true;
      const std::size_t number = pass_.lines.number();
      if (pass_.lines.next()) fail(ErrorKind::BadInput, "the row on line {} breaks off", number);
      pass_.cut_short("in the row", number, "rows");
      break;
    }
    return false;
  }

  void read_columns() {
    for (std::size_t cells = 0; next_row();) {
      cells += splitter_.cells().size();
      if (pass_.lines.bytes_read() > kMaxBytesInColumns || cells > kMaxCellsInColumns ||
          rows_.size() + 1 >= kMaxCells) {
        fail(ErrorKind::BadInput,
             "with launches as columns, the limit is {} MiB, {} rows and {} million cells; ingest the report "
             "instead",
             kMaxBytesInColumns >> 20, kMaxCells - 1, kMaxCellsInColumns / 1'000'000);
      }
      if (is_id(splitter_.cells()[0])) {
        fail(ErrorKind::BadInput, "another table begins on line {}; give each a file of its own",
             pass_.lines.number());
      }
      fields_.push_back(field_named(splitter_.cells()[0], pass_.diagnostics));
      rows_.push_back({splitter_.cells(), pass_.lines.number()});
    }
  }

  Pass& pass_;
  CellSplitter splitter_;
  char separator_ = ',';
  std::size_t width_ = 0;
  bool launches_are_columns_ = false;
  std::vector<Field> fields_;
  std::vector<Row> rows_;
  std::size_t column_ = 0;
};

/// Whether a line is one that only such a file has: the row of the kernels' names, or a header with them.
bool names_kernels(std::string_view line) {
  if (to_lower(line).find("name") == std::string::npos) return false;
  CellSplitter splitter;
  return std::ranges::any_of(kSeparators, [&](char separator) {
    splitter.start(line, separator);
    const Cells& cells = splitter.cells();
    if (cells.size() < 2) return false;
    return is_demangled_name(cells[0]) ||
           (std::ranges::any_of(cells, is_id) && std::ranges::any_of(cells, is_demangled_name));
  });
}

}  // namespace

Format input_format() { return printed_format<GuiLaunches>("ncu-gui-csv", names_kernels); }

}  // namespace profdb::ingest::gui_csv
