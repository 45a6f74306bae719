// A CSV of results, with or without its header, from a script or a spreadsheet.
//
//   name,size,value,unit
//   gemm,1024,1.2,ms

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <sstream>

#include "base/fail.h"
#include "base/text.h"
#include "ingest/benchmark/tools.h"
#include "ingest/printed/lines.h"
#include "ingest/printed/numbers.h"

namespace profdb::ingest::benchmark {
namespace {

using Cells = std::vector<std::string>;

enum class Role { Name, Value, Unit, Better, Run, Time, Counter, Ignored, Other };

Role role_of(const std::string& heading) {
  static const std::pair<Role, RE2> kRoles[] = {
      {Role::Name, "(?i)name|benchmark"},
      {Role::Value, "(?i)value"},
      {Role::Unit, "(?i)units?"},
      {Role::Better, "(?i)better"},
      {Role::Run, "(?i)run"},
      {Role::Time, "(?i)time|date|timestamp"},
      {Role::Counter, "(?i)range|std|stddev|stdev|error|noise|min|max|mean|median|iterations|samples|rounds"},
      {Role::Counter, R"((?i).*(?:[_ (]|^)(?:latency|[mun]s)\)?|.+_time)"},
      // A data frame's index has no heading.
      {Role::Ignored,
       "(?i)|extra|notes?|comments?|remarks?|description|host|rep|repeat|repetition|sample|trial"},
  };
  for (const auto& [role, pattern] : kRoles) {
    if (RE2::FullMatch(heading, pattern)) return role;
  }
  return better_of(heading, heading) == Better::Higher ? Role::Counter : Role::Other;
}

/// As spreadsheets and web pages leave them.
std::string without_odd_spaces(std::string_view line) {
  return replace_all(replace_all(line, "\u00a0", " "), "\u200b", "");
}

bool is_comment(std::string_view line) {
  return line.find_first_not_of(" \t,;") == std::string_view::npos || line.starts_with('#') ||
         line.starts_with("sep=") || line.starts_with("```");
}

struct Layout {
  char separator = ',';
  Cells headings = {"name", "value", "unit"};
  std::vector<Role> roles = {Role::Name, Role::Value, Role::Unit};
  std::string unit;  ///< Where the heading of the values is their unit.
  bool has_header = false;

  std::size_t count(Role role) const { return std::ranges::count(roles, role); }
  bool has_units() const { return count(Role::Unit) > 0 || !unit.empty(); }
  std::size_t position(Role role) const { return std::ranges::find(roles, role) - roles.begin(); }
};

/// Of the header, or of a first row that stands without one.
std::optional<Layout> layout_of(std::string_view line) {
  CellSplitter splitter;
  for (const char separator : kSeparators) {
    splitter.start(line, separator);
    Cells cells = splitter.cells();
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    if (cells.size() == 3 && parse_small_number(cells[1]) && better_of("", cells[2]))
      return Layout{separator};

    Layout layout{separator, cells, {}, "", true};
    for (const std::string& heading : cells) {
      layout.roles.push_back(role_of(heading));
      // "s" may be a size, and "min" a minimum.
      if (!nanoseconds_in(heading) || heading.size() < 2 || to_lower(heading) == "min") continue;
      layout.roles.back() = Role::Value;
      layout.unit = heading;
    }
    // Without a time or a commit, the runs are repetitions.
    const auto names_commit = [](const std::string& heading) {
      Suite facts;
      return take_fact(heading, "-", facts) && !facts.run.commit.empty();
    };
    if (layout.count(Role::Time) == 0 && std::ranges::none_of(cells, names_commit))
      std::ranges::replace(layout.roles, Role::Run, Role::Ignored);
    if (layout.count(Role::Name) > 0 && layout.count(Role::Value) > 0) return layout;
  }
  return std::nullopt;
}

struct Row {
  std::size_t line = 0;
  Cells cells;
};

struct Table {
  Layout layout;
  std::vector<Row> rows;
};

Table read_rows(std::istream& text) {
  std::optional<Layout> layout;
  std::vector<Row> rows;
  CellSplitter splitter;
  for (LineReader lines(text); const auto raw = lines.next();) {
    const std::string line = without_odd_spaces(*raw);
    if (is_comment(line)) continue;
    if (!layout) layout = layout_of(line);
    if (!layout) continue;
    require_utf8(line, lines.number());
    const std::size_t number = lines.number();
    for (splitter.start(line, layout->separator); splitter.is_open();) {
      const auto more = lines.next();
      if (!more) fail(ErrorKind::BadInput, "line {} opens a quote that is never closed", number);
      splitter.continue_with(*more);
    }
    Cells cells = splitter.cells();
    while (cells.size() > layout->roles.size() && cells.back().empty()) cells.pop_back();
    // Files that were joined have the header again.
    if (cells == layout->headings) continue;
    if (cells.size() != layout->roles.size()) {
      fail(ErrorKind::BadInput, "line {} has {} where {} are expected{}", number,
           count_of(cells.size(), "cell"), layout->roles.size(),
           cells.size() > layout->roles.size()
               ? fmt::format("; put a cell that holds '{}' in quotes", layout->separator)
               : "");
    }
    rows.push_back({number, std::move(cells)});
  }
  if (!layout) fail(ErrorKind::BadInput, "it has no header with name, value and unit");
  for (const Role role : {Role::Name, Role::Value, Role::Unit}) {
    if (layout->count(role) > 1)
      fail(ErrorKind::BadInput, "it has two columns for '{}'", layout->headings[layout->position(role)]);
  }
  if (!layout->has_units())
    fail(ErrorKind::BadInput, "it has no column 'unit', so its values could be anything");
  return {std::move(*layout), std::move(rows)};
}

DecimalMark decimal_mark_of(const Table& table, const IngestOptions& options) {
  DecimalMarkEvidence evidence;
  for (const Row& row : table.rows) {
    // Where the comma is the decimal mark, spreadsheets part the cells with semicolons.
    const std::string& value = row.cells[table.layout.position(Role::Value)];
    if (table.layout.separator == ';' || contains(value, ",") || !parse_decimal(value, DecimalMark::Comma))
      evidence.observe(value, row.line);
  }
  return evidence.decide(options.decimal_mark);
}

class TableReader {
 public:
  TableReader(const Layout& layout, DecimalMark mark) : layout_(layout), mark_(mark) {}

  void add(const Row& row) {
    const auto cell = [&](Role role) {
      return layout_.count(role) > 0 ? row.cells[layout_.position(role)] : "";
    };
    if (cell(Role::Name).empty()) fail(ErrorKind::BadInput, "line {} has no name", row.line);
    const std::string unit = layout_.unit.empty() ? cell(Role::Unit) : layout_.unit;
    const std::string value = to_lower(cell(Role::Value));
    static const RE2 kNoValue(
        "|-|n/?a|-?nan|-?inf|null|none|#n/a|fail(?:ed)?|error|oom|timeout|skip(?:ped)?");
    if (!number(value) && !RE2::FullMatch(value, kNoValue))
      fail(ErrorKind::BadInput, "line {} has '{}' for its value, which is no number", row.line,
           cell(Role::Value));
    if (number(value) && unit.empty()) fail(ErrorKind::BadInput, "line {} has no unit", row.line);

    Suite facts{.unix_time = time_in(cell(Role::Time)), .run = {.name = cell(Role::Run)}};
    std::string name = cell(Role::Name);
    gpu::Case identity = case_named(name);
    std::vector<Counter> counters;
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
      const std::string& heading = layout_.headings[i];
      const std::string& text = row.cells[i];
      if (layout_.roles[i] == Role::Counter && number(text)) counters.push_back({heading, *number(text)});
      if (layout_.roles[i] != Role::Other || text.empty() || take_fact(heading, text, facts)) continue;
      identity.parameters.push_back({heading, parameter_in(text)});
      name += fmt::format("/{}={}", heading, identity.parameters.back().value);
    }

    Result& result = results_for(facts).add(name, number(value), unit, facts.gpu);
    result.identity.benchmark = identity.benchmark;
    result.identity.parameters = identity.parameters;
    result.counters.insert(result.counters.end(), counters.begin(), counters.end());
    if (value.starts_with("skip")) result.status = Result::Status::Skipped;
    if (const std::string better = to_lower(cell(Role::Better));
        !better.empty() && !result.identity.is_timed()) {
      if (better != "lower" && better != "higher")
        fail(ErrorKind::BadInput, "line {} has '{}' under 'better'; write lower or higher", row.line, better);
      result.identity.better = better == "lower" ? Better::Lower : Better::Higher;
    }
  }

  std::vector<Suite> finish() {
    std::vector<Suite> suites;
    for (PlainResults& run : runs_) suites.push_back(std::move(run.suite()));
    return suites;
  }

 private:
  std::optional<double> number(std::string_view text) const {
    const std::optional<Decimal> decimal = parse_decimal(text, mark_);
    return decimal ? std::optional(decimal->to_double()) : std::nullopt;
  }

  /// A spreadsheet or a data frame writes 1024 as "1,024" or "1024.0". Others, such as "1.10", may be
  /// versions.
  std::string parameter_in(const std::string& text) const {
    const std::optional<Decimal> decimal = parse_decimal(text, mark_);
    if (const auto whole = decimal ? decimal->to_integer() : std::nullopt) return std::to_string(*whole);
    return decimal && mark_ == DecimalMark::Comma ? replace_all(text, ",", ".") : text;
  }

  PlainResults& results_for(Suite facts) {
    const auto [entry, is_new] = positions_.try_emplace({facts.run.name, facts.run.commit}, runs_.size());
    facts.tool = "CSV";
    facts.is_entry = !facts.run.name.empty() || !facts.run.commit.empty();
    facts.gpu.clear();
    if (is_new) runs_.emplace_back(facts);
    constexpr std::int64_t kDay = 86'400;
    const std::optional<std::int64_t> start = runs_[entry->second].suite().unix_time;
    if (!facts.is_entry && start && facts.unix_time && std::abs(*facts.unix_time - *start) >= kDay)
      fail(ErrorKind::BadInput, "its rows are days apart; for a history, add a column 'run' or 'commit'");
    return runs_[entry->second];
  }

  const Layout& layout_;
  DecimalMark mark_;
  std::vector<PlainResults> runs_;
  std::map<std::pair<std::string, std::string>, std::size_t> positions_;
};

}  // namespace

bool is_table(std::string_view start, bool needs_units) {
  // A title or a few words of the script may come first, but then there must be a header.
  constexpr std::size_t kMostLinesBefore = 20;
  std::istringstream text{std::string(start)};
  bool is_first = true;
  for (LineReader lines(text); lines.number() < kMostLinesBefore;) {
    const auto raw = lines.next();
    if (!raw) break;
    const std::string line = without_odd_spaces(*raw);
    if (is_comment(line)) continue;
    if (const auto layout = layout_of(line))
      return (layout->has_header || is_first) && (layout->has_units() || !needs_units);
    is_first = false;
  }
  return false;
}

std::vector<Suite> read_table(std::istream& text, const IngestOptions& options) {
  const Table table = read_rows(text);
  TableReader reader(table.layout, decimal_mark_of(table, options));
  for (const Row& row : table.rows) reader.add(row);
  return reader.finish();
}

}  // namespace profdb::ingest::benchmark
