#include "analysis/diff/alignment.h"

#include <fmt/format.h>
#include <dtl/dtl.hpp>

#include <algorithm>
#include <unordered_map>
#include <utility>

#include <re2/re2.h>
#include <map>
#include <ranges>
#include "base/option_name.h"
#include "gpu/opcodes.h"
#include "gpu/sass.h"

namespace profdb::analysis {
namespace {

constexpr double kHotPercent = 5;
constexpr std::size_t kNeighbours = 1;

using Match = std::pair<std::size_t, std::size_t>;

/// Among equal lines, the wrong ones may have met, which tears one edit in two: "+A  X -X" for "-X +A  X".
/// Wherever only one side skips lines, this moves the gap up past its equals if it then joins the gap before.
void join_gaps(std::vector<Match>& found, const std::vector<std::size_t>& sequence,
               std::size_t Match::* side) {
  std::size_t first = 0;  // of the matches that follow each other without a gap
  for (std::size_t k = 1; k < found.size(); ++k) {
    const std::size_t skipped = found[k].*side - found[k - 1].*side - 1;
    const std::size_t on_both =
        found[k].first - found[k - 1].first + found[k].second - found[k - 1].second - 2;
    if (on_both == 0) continue;
    const auto run = std::span(found).subspan(first, k - first);
    const auto can_move = [&](const Match& it) { return sequence[it.*side] == sequence[it.*side + skipped]; };
    if (skipped == on_both && run.front() != Match() && std::ranges::all_of(run, can_move)) {
      for (Match& match : run) match.*side += skipped;
    } else {
      first = k;
    }
  }
}

/// The positions of a longest common subsequence, and last those just past both ends.
std::vector<Match> matches(std::span<const LineKey> left, std::span<const LineKey> right,
                           std::string LineKey::* part) {
  if (left.empty() || right.empty()) return {{left.size(), right.size()}};
  std::unordered_map<std::string_view, std::size_t> numbers;
  const auto numbered = [&](std::span<const LineKey> keys) {
    std::vector<std::size_t> sequence;
    for (const LineKey& key : keys)
      sequence.push_back(numbers.try_emplace(key.*part, numbers.size()).first->second);
    return sequence;
  };
  const std::vector<std::size_t> before = numbered(left);
  const std::vector<std::size_t> after = numbered(right);
  dtl::Diff<std::size_t> script(before, after);
  script.compose();

  std::vector<Match> found;
  Match at;
  for (const auto& [number, step] : script.getSes().getSequence()) {
    if (step.type == dtl::SES_COMMON) found.push_back(at);
    if (step.type != dtl::SES_ADD) ++at.first;
    if (step.type != dtl::SES_DELETE) ++at.second;
  }
  found.emplace_back(left.size(), right.size());
  join_gaps(found, before, &Match::first);
  join_gaps(found, after, &Match::second);
  return found;
}

bool is_hot(const std::optional<CodeLine>& side) { return side && side->percent >= kHotPercent; }

LineKey instruction_key(const CodeLine& instruction) {
  return {gpu::without_places(instruction.sass),
          std::string(gpu::base_opcode(gpu::opcode_of(instruction.sass)))};
}

/// Of too many rows, keeps the stretches with most samples. Without samples, with most loads, stores and
/// branches that differ, since those show a change of structure. Returns whether it has dropped any.
bool keep_most_telling(const std::vector<AlignedLine>& lines, std::vector<bool>& is_kept) {
  constexpr std::size_t kStretch = 12;
  constexpr std::size_t kMostStretches = 6;
  std::vector<std::size_t> rows;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (is_kept[i]) rows.push_back(i);
  }
  if (rows.size() <= kStretch * kMostStretches) return false;
  std::multimap<std::pair<double, double>, std::span<const std::size_t>, std::greater<>> stretches;
  for (std::size_t first = 0; first < rows.size(); first += kStretch) {
    const auto stretch = std::span(rows).subspan(first, std::min(kStretch, rows.size() - first));
    std::pair<double, double> worth;
    for (const std::size_t i : stretch) {
      for (const auto* side : {&lines[i].baseline, &lines[i].candidate}) {
        if (!*side) continue;
        static const RE2 kStructural(R"((^|\s)(LD|ST|ATOM|RED|BAR|BRA|CALL|MUFU|\w+MMA))");
        worth.first += (*side)->percent;
        if (lines[i].status != LineStatus::Same)
          worth.second += RE2::PartialMatch((*side)->sass, kStructural) ? 1 : 0.1;
      }
    }
    stretches.emplace(worth, stretch);
  }
  for (const auto& [worth, stretch] : stretches | std::views::drop(kMostStretches)) {
    for (const std::size_t i : stretch) is_kept[i] = false;
  }
  return true;
}

}  // namespace

std::vector<AlignedLine> align(std::span<const CodeLine> baseline, std::span<const CodeLine> candidate,
                               LineKey (*key_of)(const CodeLine&)) {
  std::vector<LineKey> left(baseline.size());
  std::vector<LineKey> right(candidate.size());
  std::ranges::transform(baseline, left.begin(), key_of);
  std::ranges::transform(candidate, right.begin(), key_of);

  std::vector<AlignedLine> lines;
  std::size_t i = 0;
  std::size_t j = 0;
  for (const Match& same : matches(left, right, &LineKey::exact)) {
    // Before the next pair of equal lines, those of one kind are taken for edits.
    const Match start{i, j};
    for (const Match& edit : matches(std::span(left).subspan(i, same.first - i),
                                     std::span(right).subspan(j, same.second - j), &LineKey::kind)) {
      while (i < start.first + edit.first)
        lines.push_back({LineStatus::Removed, baseline[i++], std::nullopt});
      while (j < start.second + edit.second)
        lines.push_back({LineStatus::Added, std::nullopt, candidate[j++]});
      if (i == baseline.size()) break;
      const bool is_same = left[i].exact == right[j].exact;
      lines.push_back({is_same ? LineStatus::Same : LineStatus::Changed, baseline[i++], candidate[j++]});
    }
  }
  return lines;
}

Alignment summarize(std::vector<AlignedLine> lines, bool all) {
  const auto count = [&](LineStatus status) {
    return std::ranges::count(lines, status, &AlignedLine::status);
  };
  Alignment alignment{fmt::format("{} changed, {} removed, {} added, {} the same", count(LineStatus::Changed),
                                  count(LineStatus::Removed), count(LineStatus::Added),
                                  count(LineStatus::Same))};
  std::vector<bool> is_kept(lines.size(), all);
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (is_hot(lines[i].baseline) || is_hot(lines[i].candidate)) is_kept[i] = true;
    if (lines[i].status == LineStatus::Same) continue;
    for (std::size_t j = i - std::min(i, kNeighbours); j <= i + kNeighbours && j < lines.size(); ++j)
      is_kept[j] = true;
  }
  if (const auto wanted = std::ranges::count(is_kept, true); !all && keep_most_telling(lines, is_kept))
    alignment.summary += fmt::format("; the {} rows that matter most of {}, and {} shows all",
                                     std::ranges::count(is_kept, true), wanted, option_name("all"));
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (!is_kept[i]) continue;
    if (i > 0 && !is_kept[i - 1]) lines[i].follows_gap = true;
    alignment.lines.push_back(std::move(lines[i]));
  }
  return alignment;
}

std::vector<AlignedLine> align_instructions(std::span<const CodeLine> baseline,
                                            std::span<const CodeLine> candidate) {
  return align(baseline, candidate, instruction_key);
}

}  // namespace profdb::analysis
