#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "analysis/diff/alignment.h"
#include "analysis/diff/parts.h"
#include "base/units.h"
#include "db/query/hot_lines.h"

namespace profdb::analysis {
namespace {

/// The code of one side.
struct Code {
  Code(const Profile& profile, std::string_view side, Sass sass)
      : action(profile.action->id()),
        subject(side),
        files(read_source_files(*profile.action)),
        instructions(read_instructions(*profile.action, files, sass)) {
    double samples = 0;
    for (const CodeLine& instruction : instructions)
      samples += static_cast<double>(instruction.samples.value_or(0));
    if (samples > 0) ns_per_sample = profile.duration_ns / samples;
  }

  bool has_sass() const {
    return std::ranges::any_of(instructions, [](const CodeLine& it) { return !it.sass.empty(); });
  }
  bool has_counts() const {
    return std::ranges::any_of(instructions, [](const CodeLine& it) { return it.samples || it.executed; });
  }

  ActionId action;
  std::string_view subject;
  SourceFiles files;
  std::vector<CodeLine> instructions;
  double ns_per_sample = 0;
};

void add_to(std::optional<std::int64_t>& sum, std::optional<std::int64_t> count) {
  if (count) sum = sum.value_or(0) + *count;
}

/// Also the lines that are not hot at all.
Source source_of(db::Connection& db, const Code& code) {
  std::map<std::pair<std::string, std::int64_t>, CodeLine> lines;
  for (const CodeLine& instruction : code.instructions) {
    if (instruction.file.empty()) continue;
    CodeLine& line =
        lines.try_emplace({instruction.file, instruction.line}, CodeLine{instruction.file, instruction.line})
            .first->second;
    add_to(line.samples, instruction.samples);
    add_to(line.executed, instruction.executed);
    line.percent += instruction.percent;
  }
  for (const CodeLine& hot : db::hot_lines(db, code.action)) {
    if (const auto line = lines.find({hot.file, hot.line}); line != lines.end())
      line->second.stall = hot.stall;
  }
  Source source{code.files};
  for (auto& [place, line] : lines) source.lines.push_back(std::move(line));
  return source;
}

void add_source(db::Connection& db, const std::array<Code, 2>& sides, Diff& diff) {
  std::vector<Source> sources;
  for (const Code& side : sides) {
    Source source = source_of(db, side);
    if (source.lines.empty()) {
      add_note(diff, side.instructions.empty() ? why_no_lines(db, side.action, side.subject)
                                               : why_no_line_tables(db, side.action, side.subject));
      continue;
    }
    if (std::ranges::none_of(source.lines,
                             [&](const CodeLine& it) { return source.files.contains(it.file); })) {
      add_note(diff,
               fmt::format(
                   "{}'s report does not hold its source, so lines are paired by their numbers. Profile with "
                   "`ncu --import-source yes`.",
                   side.subject));
    }
    sources.push_back(std::move(source));
  }
  if (sources.size() == sides.size())
    diff.source = summarize(align_source(sources[0], sources[1]), diff.options.all);
}

void add_sass(const std::array<Code, 2>& sides, Diff& diff) {
  for (const Code& side : sides) {
    if (!side.has_sass()) add_note(diff, why_no_sass(side.subject));
  }
  if (std::ranges::all_of(sides, &Code::has_sass))
    diff.sass = summarize(align_instructions(sides[0].instructions, sides[1].instructions), diff.options.all);
}

}  // namespace

void add_note(Diff& diff, std::string text) {
  constexpr std::string_view kCandidateLacks = "The candidate has no ";
  if (text.starts_with(kCandidateLacks)) {
    const std::string_view rest = std::string_view(text).substr(kCandidateLacks.size());
    const auto same = std::ranges::find(diff.notes, fmt::format("The baseline has no {}", rest));
    if (same != diff.notes.end()) {
      text = fmt::format("Neither launch has {}", rest);
      diff.notes.erase(same);
    }
  }
  if (std::ranges::find(diff.notes, text) == diff.notes.end()) diff.notes.push_back(std::move(text));
}

void add_code(db::Connection& db, const ProfilePair& pair, Diff& diff) {
  if (!diff.options.source && !diff.options.sass) return;
  const Sass sass = diff.options.sass ? Sass::Read : Sass::Skip;
  const std::array<Code, 2> sides = {Code(pair.before, "The baseline", sass),
                                     Code(pair.after, "The candidate", sass)};
  if (diff.options.source) add_source(db, sides, diff);
  if (diff.options.sass) add_sass(sides, diff);
  if (!diff.source && !diff.sass) return;

  for (const Code& side : sides) {
    if (!side.has_counts() && !(diff.baseline.is_compiled() && diff.candidate.is_compiled()))
      add_note(diff, why_no_counts(db, side.action, side.subject));
  }
  constexpr double kSameRate = 1.5;
  const auto [finer, coarser] = std::minmax(sides[0].ns_per_sample, sides[1].ns_per_sample);
  if (finer > 0 && coarser > kSameRate * finer) {
    add_note(diff,
             fmt::format("The two were sampled at different rates: a sample stands for {} of the baseline "
                         "and {} of the candidate.",
                         readable(sides[0].ns_per_sample, "ns"), readable(sides[1].ns_per_sample, "ns")));
  }
}

}  // namespace profdb::analysis
