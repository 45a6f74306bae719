#include "rules/builtin/advice.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"

namespace profdb::rules::builtin {
namespace {

// The estimates are not good enough to promise less.
constexpr double kLeastSaving = 0.02;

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

void deliver(const Advice& advice, IFrontend& frontend) {
  using enum IFrontend::MsgType;
  using enum IFrontend::Severity;
  const auto type = advice.is_problem ? MSG_OPTIMIZATION : MSG_OK;
  std::string text = fmt::format("{}{} {}", advice.evidence, describe(advice.spots), advice.next_step);
  if (advice.saving && *advice.saving < kLeastSaving)
    text += " Expect little from this alone: something else limits the kernel.";
  const int id = frontend.message(type, text, advice.title);

  if (advice.saving >= kLeastSaving) {
    frontend.speedup(id, IFrontend::SpeedupType::GLOBAL, 100 * std::min(*advice.saving, 1.0));
  }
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
