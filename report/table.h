#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "db/store/connection.h"
#include "profdb/cell.h"
#include "profdb/format.h"
#include "report/output.h"

namespace profdb::report {

enum class Numbers {
  Exact,
  /// In a table or Markdown, numbers are rounded and long text is shortened, and a column named "x_ns"
  /// becomes "x" with values like "1.25 ms". CSV and JSON stay exact.
  Readable,
};

template <class T>
Cell cell_of(const std::optional<T>& value) {
  return value ? Cell(*value) : Cell();
}

inline Cell cell_of(const std::string& text) { return text.empty() ? Cell() : Cell(text); }

/// Prints rows. Text stays text in every format. CSV and JSON stream. The others wait for finish(), or for so
/// many rows that nobody reads them all; after those, a column can still widen.
class Table {
 public:
  Table(Output& out, Format format, std::vector<std::string> columns, Numbers numbers = Numbers::Readable);

  void add(const std::vector<Cell>& row);
  /// Returns the number of rows.
  std::size_t finish();

 private:
  void print_aligned();

  Output* out_;
  Format format_;
  Numbers numbers_;
  std::vector<std::string> columns_;
  std::vector<bool> has_text_;
  std::vector<std::vector<std::string>> waiting_;
  std::vector<std::size_t> widths_;  ///< Empty until the header is printed.
  std::size_t count_ = 0;
};

/// Prints all rows of a statement under its column names, and returns their number.
std::size_t print_rows(Output& out, db::Rows rows, Format format);

}  // namespace profdb::report
