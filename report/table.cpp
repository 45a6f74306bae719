#include "report/table.h"

#include <fmt/format.h>

#include <algorithm>
#include <cassert>
#include <cmath>
#include <set>

#include "base/json.h"
#include "base/text.h"
#include "base/units.h"
#include "db/store/stored_value.h"
#include "report/escape.h"
#include "report/output.h"

namespace profdb::report {
namespace {

constexpr std::size_t kLongestReadableText = 72;
constexpr std::size_t kMostWaitingRows = 20'000;

bool is_duration(std::string_view column) { return column.ends_with("_ns"); }

bool is_text(const Cell& cell) {
  return std::holds_alternative<std::string>(cell) || std::holds_alternative<Bytes>(cell);
}

/// The shortest text that reads back as the same value, and as the same type.
std::string exact(const Cell& cell) {
  if (const auto* integer = std::get_if<std::int64_t>(&cell)) return std::to_string(*integer);
  if (const auto* text = std::get_if<std::string>(&cell)) return *text;
  if (const auto* blob = std::get_if<Bytes>(&cell)) return to_hex(blob->data);
  const auto* real = std::get_if<double>(&cell);
  if (real == nullptr || std::isnan(*real)) return "";
  const std::string digits = fmt::format("{}", *real);
  return digits.find_first_of(".ein") == std::string::npos ? digits + ".0" : digits;
}

std::string for_people(const Cell& cell, std::string_view column) {
  const std::string_view unit = is_duration(column) ? "ns" : "";
  if (const auto* real = std::get_if<double>(&cell)) return readable(*real, unit);
  const auto* integer = std::get_if<std::int64_t>(&cell);
  if (integer != nullptr && !unit.empty()) return readable(static_cast<double>(*integer), unit);
  return shorten(exact(cell), kLongestReadableText);
}

std::string json_value(const Cell& cell) {
  if (is_text(cell)) return json_string(exact(cell));
  const std::string number = exact(cell);
  // JSON has no infinity, but its readers take an overflow for one.
  if (number.ends_with("inf")) return number.starts_with('-') ? "-9e999" : "9e999";
  return number.empty() ? "null" : number;
}

/// A join can give two columns one name, and a JSON object would lose one of them.
void make_distinct(std::vector<std::string>& columns) {
  std::set<std::string> taken;
  for (std::string& column : columns) {
    const std::string name = column;
    for (int copy = 2; !taken.insert(column).second; ++copy) column = fmt::format("{}_{}", name, copy);
  }
}

}  // namespace

Table::Table(Output& out, Format format, std::vector<std::string> columns, Numbers numbers)
    : out_(&out),
      format_(format),
      numbers_(numbers),
      columns_(std::move(columns)),
      has_text_(columns_.size()) {
  if (format == Format::Json) make_distinct(columns_);
  std::vector<std::string> header;
  for (std::string_view column : columns_) {
    if (format != Format::Csv && numbers == Numbers::Readable && is_duration(column)) column.remove_suffix(3);
    header.push_back(format == Format::Csv        ? for_csv(column)
                     : format == Format::Markdown ? for_markdown(column)
                                                  : for_terminal(column));
  }
  waiting_.push_back(std::move(header));
}

void Table::add(const std::vector<Cell>& row) {
  assert(row.size() == columns_.size());
  std::vector<std::string> cells;
  for (std::size_t i = 0; i < row.size(); ++i) {
    if (format_ == Format::Json) {
      cells.push_back(json_string(columns_[i]) + ": " + json_value(row[i]));
    } else if (format_ == Format::Csv) {
      cells.push_back(is_text(row[i]) ? for_csv(exact(row[i])) : exact(row[i]));
    } else {
      const std::string text = numbers_ == Numbers::Exact ? exact(row[i]) : for_people(row[i], columns_[i]);
      cells.push_back(format_ == Format::Markdown ? for_markdown(text) : for_terminal(text));
      if (is_text(row[i])) has_text_[i] = true;
    }
  }

  if (format_ == Format::Json) {
    out_->print(fmt::format("{}\n  {{{}}}", count_ == 0 ? "[" : ",", join(cells, ", ")));
  } else if (format_ == Format::Csv) {
    if (count_ == 0) out_->print(join(waiting_.front(), ",") + '\n');
    // An empty line would be no row at all to most readers.
    out_->print(cells == std::vector<std::string>{""} ? "\"\"\n" : join(cells, ",") + '\n');
  } else {
    waiting_.push_back(std::move(cells));
    if (waiting_.size() > kMostWaitingRows) print_aligned();
  }
  ++count_;
}

std::size_t Table::finish() {
  if (format_ == Format::Json) {
    out_->print(count_ == 0 ? "[]\n" : "\n]\n");
  } else if (format_ != Format::Csv) {
    print_aligned();
  } else if (count_ == 0) {
    out_->print(join(waiting_.front(), ",") + '\n');
  }
  return count_;
}

void Table::print_aligned() {
  const bool markdown = format_ == Format::Markdown;
  const bool has_header = widths_.empty();
  widths_.resize(columns_.size(), markdown ? 3 : 1);
  for (const auto& row : waiting_) {
    for (std::size_t i = 0; i < row.size(); ++i) widths_[i] = std::max(widths_[i], display_width(row[i]));
  }
  const auto line = [&](std::vector<std::string> cells) {
    for (std::size_t i = 0; i < cells.size(); ++i) {
      cells[i].insert(has_text_[i] ? cells[i].size() : 0, widths_[i] - display_width(cells[i]), ' ');
    }
    if (markdown) return "| " + join(cells, " | ") + " |";
    const std::string text = join(cells, "  ");
    return text.substr(0, text.find_last_not_of(' ') + 1);
  };

  if (has_header) {
    std::vector<std::string> rule;
    for (std::size_t i = 0; i < widths_.size(); ++i) {
      rule.push_back(std::string(widths_[i] - 1, '-') + (markdown && !has_text_[i] ? ':' : '-'));
    }
    out_->print((markdown ? line(waiting_.front()) : out_->styled(line(waiting_.front()), Style::Bold)) +
                '\n');
    out_->print(line(rule) + '\n');
  }
  for (std::size_t row = has_header ? 1 : 0; row < waiting_.size(); ++row)
    out_->print(line(std::move(waiting_[row])) + '\n');
  waiting_.clear();
}

std::size_t print_rows(Output& out, db::Rows rows, Format format) {
  std::vector<std::string> columns;
  for (int i = 0; i < rows.column_count(); ++i) columns.push_back(rows.column_name(i));
  Table table(out, format, std::move(columns));
  while (rows.next()) table.add(db::cells_of(rows));
  return table.finish();
}

}  // namespace profdb::report
