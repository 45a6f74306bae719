#include "report/launch/source_page.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <set>

#include "report/escape.h"
#include "report/table.h"

namespace profdb::report {
namespace {

using analysis::file_name;
using Lines = std::vector<CodeLine>;

constexpr std::size_t kLongestText = 120;
constexpr std::size_t kLongestTextBesideSass = 60;

/// "gemm.cu:42". It leaves out folders, except to tell apart files of one name.
class Places {
 public:
  explicit Places(const Lines& lines) {
    for (const CodeLine& line : lines) paths_[file_name(line.file)].insert(line.file);
  }

  std::string operator()(const CodeLine& line) const {
    if (line.file.empty()) return {};
    const std::string_view name = file_name(line.file);
    return fmt::format("{}:{}", paths_.at(name).size() == 1 ? name : std::string_view(line.file), line.line);
  }

 private:
  std::map<std::string_view, std::set<std::string_view>> paths_;
};

double rounded(double percent) { return std::round(10 * percent) / 10; }

void print_lines_for_programs(Output& out, const Lines& lines, Format format) {
  Table table(out, format, {"file", "line", "text", "samples", "instructions", "percent", "stall"});
  for (const CodeLine& it : lines) {
    table.add({it.file, it.line, cell_of(it.source), cell_of(it.samples), cell_of(it.executed), it.percent,
               cell_of(it.stall)});
  }
  table.finish();
}

void print_lines_for_people(Output& out, const Lines& lines, Format format) {
  const Places place_of(lines);
  const bool sampled = lines.front().samples.has_value();
  Table table(out, format, {"line", "percent", sampled ? "samples" : "instructions", "stall", "text"},
              Numbers::Exact);
  for (const CodeLine& it : lines) {
    table.add({place_of(it), rounded(it.percent), cell_of(sampled ? it.samples : it.executed), it.stall,
               shorten(it.source.value_or(""), kLongestText)});
  }
  table.finish();
}

void print_instructions_for_programs(Output& out, const Lines& lines, Format format) {
  Table table(out, format,
              {"pc", "offset", "sass", "samples", "executed", "percent", "stall", "file", "line", "text"});
  for (const CodeLine& it : lines) {
    table.add({static_cast<std::int64_t>(it.pc), it.offset, cell_of(it.sass), cell_of(it.samples),
               cell_of(it.executed), it.percent, cell_of(it.stall), cell_of(it.file),
               it.file.empty() ? Cell() : Cell(it.line), cell_of(it.source)});
  }
  table.finish();
}

void print_instructions_for_people(Output& out, const Lines& lines, Format format) {
  const Places place_of(lines);
  const bool counted =
      std::ranges::any_of(lines, [](const CodeLine& it) { return it.samples || it.executed; });
  const bool placed = std::ranges::any_of(lines, [](const CodeLine& it) { return !it.file.empty(); });
  std::vector<std::string> columns = {"offset", "instruction"};
  if (counted) columns.insert(columns.end(), {"percent", "samples", "executed", "stall"});
  if (placed) columns.insert(columns.end(), {"line", "text"});
  Table table(out, format, columns, Numbers::Exact);
  for (const CodeLine& it : lines) {
    std::vector<Cell> row = {readable_offset(it.offset), readable_sass(it)};
    if (counted)
      row.insert(row.end(), {rounded(it.percent), cell_of(it.samples), cell_of(it.executed), it.stall});
    if (placed)
      row.insert(row.end(), {place_of(it), shorten(it.source.value_or(""), kLongestTextBesideSass)});
    table.add(row);
  }
  table.finish();
}

using LinePrinter = void (*)(Output&, const Lines&, Format);

void print_listing(Output& out, const analysis::Listing& listing, Format format, LinePrinter for_programs,
                   LinePrinter for_people) {
  if (format == Format::Json || format == Format::Csv) {
    for_programs(out, listing.lines, format);
  } else if (!listing.lines.empty()) {
    if (format == Format::Table) out.print("\n");
    for_people(out, listing.lines, format);
  }
  for (const std::string& note : listing.notes) out.notice(note);
}

}  // namespace

void print_source_lines(Output& out, const analysis::Listing& listing, Format format) {
  print_listing(out, listing, format, print_lines_for_programs, print_lines_for_people);
}

void print_instructions(Output& out, const analysis::Listing& listing, Format format) {
  print_listing(out, listing, format, print_instructions_for_programs, print_instructions_for_people);
}

std::string readable_sass(const CodeLine& instruction) {
  constexpr std::int64_t kFarthestBranch = 1 << 24;
  constexpr std::size_t kLongestConstant = 10;  // "0xffffffff"
  const std::string& sass = instruction.sass;
  const std::size_t start = sass.rfind("0x");
  if (start == std::string::npos || sass.size() - start <= kLongestConstant) return sass;
  std::uint64_t target = 0;
  const char* end = sass.data() + sass.size();
  if (std::from_chars(sass.data() + start + 2, end, target, 16).ptr != end) return sass;
  const auto distance = static_cast<std::int64_t>(target - instruction.pc);
  if (distance < -kFarthestBranch || distance > kFarthestBranch) return sass;
  return sass.substr(0, start) + readable_offset(instruction.offset + distance);
}

std::string readable_offset(std::int64_t offset) { return fmt::format("{:#06x}", offset); }

}  // namespace profdb::report
