#include "rules/builtin/hot_spots.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <tuple>

namespace profdb::rules::builtin {
namespace {

constexpr std::size_t kMostSpots = 3;
constexpr double kLeastShare = 0.1;

}  // namespace

ByInstruction by_instruction(const IAction& action, std::string_view metric_name) {
  const auto metric = action.metric_by_name(metric_name);
  const auto addresses = metric ? metric->correlation_ids() : nullptr;
  if (!addresses) return {};
  ByInstruction amounts;
  for (std::size_t i = 0; i < std::min(metric->num_instances(), addresses->num_instances()); ++i) {
    const double amount = metric->as_double(i);
    if (amount > 0 && std::isfinite(amount)) amounts[addresses->as_uint64(i)] += amount;
  }
  return amounts;
}

ByInstruction excess(ByInstruction actual, const ByInstruction& ideal) {
  for (const auto& [pc, amount] : ideal) actual[pc] -= amount;
  std::erase_if(actual, [](const auto& entry) { return entry.second <= 0; });
  return actual;
}

std::vector<HotSpot> hot_spots(const IAction& action, const ByInstruction& amounts) {
  double total = 0;
  using Place = std::tuple<std::string, std::uint32_t, std::uint64_t>;
  std::map<Place, double> places;
  for (const auto& [pc, amount] : amounts) {
    const auto source = action.source_info(pc);
    places[source ? Place(source->file_name(), source->line(), 0) : Place("", 0, pc)] += amount;
    total += amount;
  }

  std::vector<HotSpot> spots;
  for (const auto& [place, amount] : places) {
    const auto& [file, line, pc] = place;
    spots.push_back({file, line, pc, amount / total});
  }
  std::ranges::stable_sort(spots, std::greater(), &HotSpot::share);
  // Where the amount is spread thin, the largest is still the place to start.
  const auto notable =
      std::ranges::count_if(spots, [](const HotSpot& spot) { return spot.share >= kLeastShare; });
  spots.resize(std::min(spots.size(), std::clamp<std::size_t>(notable, 1, kMostSpots)));
  return spots;
}

}  // namespace profdb::rules::builtin
