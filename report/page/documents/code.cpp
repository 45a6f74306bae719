// A launch's source files and instructions: in their order, with their shares and the notes of rules.

#include "analysis/launch/code.h"

#include <algorithm>
#include <limits>
#include <map>

#include "analysis/findings/finding_text.h"
#include "analysis/launch/launch.h"
#include "report/escape.h"
#include "report/page/content.h"
#include "report/page/documents/parts.h"

namespace profdb::report::page {
namespace {

constexpr std::size_t kMostHotLines = 25;
constexpr std::size_t kMostLinesOfFinding = 10;
constexpr std::int64_t kContextLines = 3;
constexpr std::size_t kLongestLine = 240;
constexpr std::size_t kMostNotesPerLine = 2;

/// The lines to show of one file, by number, each with the notes that rules left on it.
struct Excerpt {
  std::string file;
  std::map<std::int64_t, std::vector<std::string>> lines;
};

/// Adds a line unless it is there, and returns its notes.
std::vector<std::string>& include_line(std::vector<Excerpt>& all, const std::string& file,
                                       std::int64_t line) {
  const auto found = std::ranges::find(all, file, &Excerpt::file);
  return (found != all.end() ? *found : all.emplace_back(Excerpt{file})).lines[line];
}

void add_notes(const RuleMessage& said, std::size_t most, std::vector<Excerpt>& all) {
  for (const MarkedLine& marked : std::span(said.lines).first(std::min(most, said.lines.size()))) {
    std::vector<std::string>& notes = include_line(all, marked.file, marked.line);
    std::string note = shorten(analysis::readable_message(marked.message), kLongestLine);
    if (notes.size() < kMostNotesPerLine && std::ranges::count(notes, note) == 0)
      notes.push_back(std::move(note));
  }
}

/// With a few lines around each of its own, or the whole file. `text` is empty unless the report holds it.
Json excerpt_json(const Excerpt& excerpt, const std::vector<std::string>& text,
                  const std::vector<CodeLine>& hot, bool is_whole) {
  auto shown = excerpt.lines;
  const auto add = [&](std::int64_t first, std::int64_t last) {
    for (first = std::max<std::int64_t>(first, 1); first <= last && first <= std::ssize(text); ++first)
      shown[first];
  };
  if (is_whole) add(1, std::ssize(text));
  for (const auto& [number, notes] : excerpt.lines) add(number - kContextLines, number + kContextLines);

  // A line that is there for its neighbour's sake shows its own share too.
  std::map<std::int64_t, CodeLine> counts;
  for (const CodeLine& line : hot) {
    if (line.file == excerpt.file) counts[line.line] = line;
  }
  Json lines = Json::array();
  for (const auto& [number, notes] : shown) {
    const bool has_text = number >= 1 && number <= std::ssize(text);
    lines.push_back({{"line", number},
                     {"text", has_text ? Json(shorten(text[number - 1], kLongestLine)) : Json()},
                     {"percent", counts[number].percent},
                     {"stall", counts[number].stall},
                     {"notes", notes}});
  }
  return {{"file", excerpt.file}, {"lines", std::move(lines)}};
}

/// Advice on how to profile for source lines would mislead where the profiler cannot collect them.
std::vector<std::string> notes_on_code(db::Connection& db, ActionId action, std::vector<std::string> notes) {
  const RunInfo run = analysis::describe_launch(db, action).run;
  std::string lack = lack_of_counters(db, {&run, 1});
  return lack.empty() ? std::move(notes) : std::vector{std::move(lack)};
}

}  // namespace

/// The hottest lines and those that findings mark; the file with the hottest line is first.
Json source_document(const Context& context, const Request& request) {
  constexpr std::size_t kAll = std::numeric_limits<std::size_t>::max();
  const ActionId action = action_of(context, request);
  const bool is_whole = request.has("all");
  const analysis::Listing hot = analysis::hottest_lines(db::store_of(context.database), action, kAll);
  const Findings found =
      listed_findings(context.database, {.action = action, .dates = false}, context.options.matching);

  std::vector<Excerpt> excerpts;
  for (const CodeLine& line :
       std::span(hot.lines).first(std::min(hot.lines.size(), is_whole ? kAll : kMostHotLines)))
    include_line(excerpts, line.file, line.line);
  for (const Finding& finding : found.findings)
    add_notes(finding, is_whole ? kAll : kMostLinesOfFinding, excerpts);

  analysis::SourceFiles texts;
  if (!excerpts.empty()) texts = analysis::read_source_files(*context.database.action(action));
  const auto file = [&](const Excerpt& it) { return excerpt_json(it, texts[it.file], hot.lines, is_whole); };
  return {{"files", array_of(excerpts, file)},
          {"isSampled", !hot.lines.empty() && hot.lines.front().samples},
          {"notes", notes_on_code(context.db(), action, hot.notes)}};
}

Json sass_document(const Context& context, const Request& request) {
  const ActionId action = action_of(context, request);
  const analysis::Listing listing = analysis::all_instructions(db::store_of(context.database), action);
  return {{"instructions", json_of(listing.lines)},
          {"notes", notes_on_code(context.db(), action, listing.notes)}};
}

}  // namespace profdb::report::page
