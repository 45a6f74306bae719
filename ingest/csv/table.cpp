#include "ingest/csv/table.h"

#include <algorithm>
#include <cctype>

#include "base/fail.h"
#include "base/text.h"
#include "ingest/csv/nvtx_cells.h"
#include "ingest/other_formats.h"
#include "ingest/printed/numbers.h"

namespace profdb::ingest::csv {
namespace {

/// A program's last words may lack a line end, which leaves them in front of the profiler's next line.
std::string_view from_first(std::string_view line, std::string_view start) {
  return line.substr(std::min(line.find(start), line.size()));
}

[[noreturn]] void fail_on_broken_row(std::size_t line) {
  fail(ErrorKind::BadInput,
       "the row on line {} breaks off. If the program printed into it, let the profiler write to --log-file",
       line);
}

}  // namespace

bool TableReader::next() {
  while (const std::optional<std::string_view> line = pass_.lines.next()) {
    const std::string_view unglued = from_first(*line, "\"");
    const bool may_be_glued = !unglued.empty() && unglued.size() < line->size();
    if (take_row(*line) || (may_be_glued && take_row(unglued))) return is_whole_row();
    if (pass_.take_message(*line)) continue;
    if ((unglued.starts_with("\"ID\",") && take_header(unglued)) || take_header(*line)) continue;
    take_other(*line);
  }
  return false;
}

void TableReader::split(std::string_view line) {
  if (header_->position(Column::PushPopRanges) || header_->position(Column::StartEndRanges)) {
    splitter_.start(escape_json_payloads(line), header_->separator());
  } else {
    splitter_.start(line, header_->separator());
  }
}

/// A program can print numbers with commas between them too, but hardly two ids and then a name.
bool TableReader::begins_a_row(std::string_view line) const {
  if (!parse_id(cell(Column::Id))) return false;
  if (!cell(Column::ProcessId).empty() && !parse_id(cell(Column::ProcessId))) return false;
  const std::size_t cells = splitter_.cells().size() + (splitter_.is_open() ? 1 : 0);
  if (cells <= *header_->position(Column::KernelName)) return cells > 1 && line.starts_with('"');
  return !parse_small_number(cell(Column::KernelName));
}

bool TableReader::take_row(std::string_view line) {
  if (!header_) return false;
  split(line);
  if (!begins_a_row(line)) return false;
  require_utf8(line, pass_.lines.number());
  for (std::size_t size = line.size(); splitter_.is_open() && size <= kMaxRowBytes;) {
    const std::optional<std::string_view> more = pass_.lines.next();
    if (!more) break;
    // Inside quotes, a quote is followed by another or by a separator. A digit is the next row's ID.
    if (more->size() > 1 && more->front() == '"' &&
        std::isdigit(static_cast<unsigned char>((*more)[1])) != 0) {
      fail_on_broken_row(pass_.lines.number() - 1);
    }
    require_utf8(*more, pass_.lines.number());
    splitter_.continue_with(*more);
    size += more->size() + 1;
  }
  return true;
}

bool TableReader::is_whole_row() {
  const std::vector<std::string>& cells = splitter_.cells();
  const std::size_t line = pass_.lines.number();
  if (splitter_.is_open() || cells.size() < header_->least_width()) {
    if (pass_.lines.next()) fail_on_broken_row(line);
    pass_.cut_short("in the row", line);
    return false;
  }
  const auto beyond = cells.begin() + static_cast<std::ptrdiff_t>(std::min(cells.size(), header_->width()));
  if (!std::all_of(beyond, cells.end(), [](const std::string& text) { return text.empty(); })) {
    fail(ErrorKind::BadInput,
         "the row on line {} has {} cells under {} columns; a cell with \"{}\" needs quotes", line,
         cells.size(), header_->width(), header_->separator());
  }
  if (header_->is_raw_page() && !has_units_) {
    fail(ErrorKind::BadInput, "the row of units above line {} is missing, so its numbers have no scale",
         line);
  }
  if (cell(Column::KernelName).empty())
    fail(ErrorKind::BadInput, "the row on line {} has no kernel name", line);
  has_rows_ = true;
  return true;
}

bool TableReader::take_header(std::string_view line) {
  std::optional<Header> header = Header::parse(line);
  if (!header) return false;
  require_utf8(line, pass_.lines.number());
  header->check(pass_.lines.number());
  if (header_ && header_->is_raw_page() && !has_rows_) {
    fail(ErrorKind::BadInput, "the header on line {} follows one that has no rows yet. {}",
         pass_.lines.number(), kAdviceForMixedTables);
  }
  header_ = std::move(header);
  has_units_ = has_rows_ = false;
  ++table_count_;
  return true;
}

/// The units of a raw page, or a line that is not ours.
void TableReader::take_other(std::string_view line) {
  if (!header_) return;
  split(line);
  if (splitter_.cells().size() < header_->least_width()) return;
  if (!cell(Column::KernelName).empty()) {
    pass_.diagnostics.add("skipped_row", "a row with no number as its ID or process ID was left out");
  } else if (header_->is_raw_page() && !has_rows_ && cell(Column::Id).empty()) {
    require_utf8(line, pass_.lines.number());
    header_->set_units(splitter_.cells());
    has_units_ = true;
  }
}

std::string_view TableReader::cell(Column column) const {
  const std::optional<std::size_t> at = header_->position(column);
  return at && *at < splitter_.cells().size() ? std::string_view(splitter_.cells()[*at]) : std::string_view();
}

void TableReader::add_values_to(PrintedLaunch& launch) const {
  if (header_->is_raw_page()) {
    for (const Header::MetricColumn& metric : header_->metrics()) {
      launch.add(PrintedValue{
          {.label = metric.name, .unit = metric.unit}, splitter_.cells()[metric.position], line()});
    }
  } else if (!cell(Column::MetricName).empty()) {
    const auto text = [&](Column column) { return std::string(cell(column)); };
    launch.add(PrintedValue{{text(Column::SectionName), text(Column::BodyItem), text(Column::MetricName),
                             text(Column::MetricUnit)},
                            text(Column::MetricValue),
                            line()});
  }
}

std::string TableReader::why_empty() const {
  if (pass_.lines.number() == 0) return "it is empty";
  if (header_) return pass_.with_messages("its table has no launches");
  if (pass_.has_messages()) return pass_.with_messages("it has no table of launches");
  return fmt::format(
      "it has no table with a \"Kernel Name\" column and metrics, and is in no other known format. {}",
      kWhatIsRead);
}

}  // namespace profdb::ingest::csv
