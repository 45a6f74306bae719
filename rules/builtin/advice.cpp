#include "rules/builtin/advice.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/text.h"
#include "gpu/closed_library.h"

namespace profdb::rules::builtin {
namespace {

/// The compiler gives its own routines, such as that of a square root, the last line of the kernel.
void drop_closing_braces(std::vector<HotSpot>& spots, const IAction& action) {
  if (spots.empty() || spots.front().file.empty()) return;
  const auto files = action.source_files();
  std::map<std::string_view, std::vector<std::string_view>> lines;
  std::erase_if(spots, [&](const HotSpot& spot) {
    const auto file = files.find(spot.file);
    if (file == files.end()) return false;
    if (!lines.contains(file->first)) lines[file->first] = split(file->second, '\n');
    const auto& its = lines.at(file->first);
    return spot.line > 0 && std::cmp_less_equal(spot.line, its.size()) && trim(its[spot.line - 1]) == "}";
  });
}

void keep_notable(std::vector<HotSpot>& spots) {
  constexpr std::size_t kMostSpots = 3;
  constexpr double kLeastShare = 0.1;
  const auto notable =
      std::ranges::count_if(spots, [](const HotSpot& spot) { return spot.share >= kLeastShare; });
  // Where the amount is spread thin, the largest is still the place to start.
  spots.resize(std::min(spots.size(), std::clamp<std::size_t>(notable, 1, kMostSpots)));
}

std::string describe(const std::vector<HotSpot>& spots) {
  if (spots.empty()) return "";
  std::vector<std::string> places;
  for (const HotSpot& spot : spots) {
    if (spot.file.empty()) continue;
    const std::string_view base_name = split(spot.file, '/').back();
    places.push_back(fmt::format("{}:{} ({})", base_name, spot.line, percent(spot.share)));
  }
  if (places.empty()) return " Compile with -lineinfo to see the source lines.";
  return fmt::format(" Look at {}.", join(places, ", "));
}

}  // namespace

std::set<Unit> memory_units() { return {Unit::LoadStore, Unit::L1, Unit::L2, Unit::Dram, Unit::OtherMemory}; }

std::set<Unit> units_of_multiprocessor() {
  using enum Unit;
  return {Issue, Fp16, Fp32, FmaHeavy, Integer, Special, Fp64, OtherCompute, LoadStore, L1};
}

std::string next_step_of(const Advice& advice, const IAction& action) {
  const auto library = closed_library(action.name(IAction::NameBase::DEMANGLED));
  if (library.empty()) return advice.next_step;
  return fmt::format("The kernel is from {}, so only the call can change. {}", library, advice.library_step);
}

void deliver(Advice advice, const IAction& action, IFrontend& frontend) {
  if (!closed_library(action.name(IAction::NameBase::DEMANGLED)).empty()) {
    if (advice.library_step.empty()) return;
    advice.spots.clear();
  }
  drop_closing_braces(advice.spots, action);
  keep_notable(advice.spots);
  if (advice.saving)
    advice.saving = std::min(*advice.saving, Utilization(action).most_saving(advice.relieved));

  using enum IFrontend::MsgType;
  using enum IFrontend::Severity;
  const auto type = advice.is_warning ? MSG_WARNING : advice.is_problem ? MSG_OPTIMIZATION : MSG_OK;
  std::string text =
      fmt::format("{}{} {}", advice.evidence, describe(advice.spots), next_step_of(advice, action));
  if (advice.saving && *advice.saving < kNotableSaving)
    text += " Expect little from this alone: something else limits the kernel.";
  const int id = frontend.message(type, text, advice.title);

  if (advice.saving) frontend.speedup(id, IFrontend::SpeedupType::GLOBAL, 100 * *advice.saving);
  auto severity = advice.is_problem ? SEVERITY_HIGH : SEVERITY_DEFAULT;
  for (const Measure& metric : advice.metrics) {
    frontend.focus_metric(id, metric.name, metric.value, severity, "");
    severity = SEVERITY_DEFAULT;
  }
  for (const HotSpot& spot : advice.spots) {
    const std::string note = fmt::format("{} {}", percent(spot.share), advice.spot_note);
    if (spot.file.empty()) {
      frontend.source_marker(note, spot.pc, IFrontend::MarkerKind::SASS, type);
    } else {
      frontend.source_marker(note, spot.line, IFrontend::MarkerKind::SOURCE, spot.file, type);
    }
  }
}

}  // namespace profdb::rules::builtin
