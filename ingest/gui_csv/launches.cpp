#include "ingest/gui_csv/launches.h"

#include <algorithm>
#include <utility>

#include "base/fail.h"
#include "base/option_name.h"
#include "base/text.h"
#include "ingest/gui_csv/fields.h"
#include "ingest/printed/lines.h"
#include "ingest/printed/numbers.h"

namespace profdb::ingest::gui_csv {
namespace {

using Cells = std::vector<std::string>;

/// With launches as columns, the first launch ends on the last line, so the whole file is held in memory.
constexpr std::uint64_t kMaxBytesInColumns = std::uint64_t{64} << 20;
/// An empty cell takes one byte in the file, and dozens in memory.
constexpr std::size_t kMaxCellsInColumns = 10'000'000;

bool is_id(std::string_view cell) { return to_lower(cell) == "id"; }

std::size_t filled_width(const Cells& cells) {
  return std::find_if_not(cells.rbegin(), cells.rend(), std::mem_fn(&std::string::empty)).base() -
         cells.begin();
}

class GuiLaunches final : public LaunchSource {
 public:
  GuiLaunches(std::istream& input, bool allow_cut, Diagnostics& diagnostics)
      : lines_(input), allow_cut_(allow_cut), diagnostics_(diagnostics) {
    if (!find_first_row()) return;
    const Cells& first = splitter_.cells();
    width_ = filled_width(first);
    if (first.size() >= kMaxCells) {
      fail(ErrorKind::BadInput, "line {} has more columns than the limit of {}", lines_.number(),
           kMaxCells - 1);
    }
    launches_are_columns_ = is_id(first[0]) && parse_id(first[1]);
    if (launches_are_columns_) {
      read_columns();
    } else {
      for (std::size_t at = 0; at < width_; ++at) fields_.push_back(field_named(first[at], diagnostics_));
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
        fields_[at].add_to(launch, splitter_.cells()[at], lines_.number());
    }
    finish(launch, diagnostics_);
    return launch;
  }

  std::uint64_t bytes_read() const override { return lines_.bytes_read(); }
  bool was_cut() const override { return was_cut_; }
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
    while (const std::optional<std::string_view> line = lines_.next()) {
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
    while (const std::optional<std::string_view> line = lines_.next()) {
      require_utf8(*line, lines_.number());
      splitter_.start(*line, separator_);
      const std::size_t filled = filled_width(splitter_.cells());
      if (filled == 0 && !splitter_.is_open()) continue;
      if (filled > width_) {
        fail(ErrorKind::BadInput,
             "the row on line {} has {} cells under {} columns; a cell with \"{}\" needs quotes",
             lines_.number(), filled, width_, separator_);
      }
      if (!splitter_.is_open() && splitter_.cells().size() >= width_) return true;
      stop_at_short_row();
      break;
    }
    return false;
  }

  void stop_at_short_row() {
    const std::size_t line = lines_.number();
    if (lines_.next()) fail(ErrorKind::BadInput, "the row on line {} breaks off", line);
    if (!allow_cut_) {
      fail(ErrorKind::BadInput, "it is cut short in the row on line {}; {} keeps the rows before it", line,
           option_name("partial"));
    }
    was_cut_ = true;
  }

  void read_columns() {
    for (std::size_t cells = 0; next_row();) {
      cells += splitter_.cells().size();
      if (lines_.bytes_read() > kMaxBytesInColumns || cells > kMaxCellsInColumns ||
          rows_.size() + 1 >= kMaxCells) {
        fail(ErrorKind::BadInput,
             "with launches as columns, the limit is {} MiB, {} rows and {} million cells; ingest the report "
             "instead",
             kMaxBytesInColumns >> 20, kMaxCells - 1, kMaxCellsInColumns / 1'000'000);
      }
      if (is_id(splitter_.cells()[0])) {
        fail(ErrorKind::BadInput, "another table begins on line {}; give each a file of its own",
             lines_.number());
      }
      fields_.push_back(field_named(splitter_.cells()[0], diagnostics_));
      rows_.push_back({splitter_.cells(), lines_.number()});
    }
  }

  LineReader lines_;
  CellSplitter splitter_;
  bool allow_cut_;
  Diagnostics& diagnostics_;
  char separator_ = ',';
  std::size_t width_ = 0;
  bool launches_are_columns_ = false;
  bool was_cut_ = false;
  std::vector<Field> fields_;
  std::vector<Row> rows_;
  std::size_t column_ = 0;
};

}  // namespace

std::unique_ptr<LaunchSource> open_launches(std::istream& input, bool allow_cut, Diagnostics& diagnostics) {
  return std::make_unique<GuiLaunches>(input, allow_cut, diagnostics);
}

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

}  // namespace profdb::ingest::gui_csv
