#include "db/summary/durations.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>
#include <set>

namespace profdb::db {

Durations::Durations(std::vector<Slice> slices) : slices_(std::move(slices)) {
  for (const Slice& slice : slices_) count_ += slice.count;
}

Durations Durations::of(std::span<const double> sorted) {
  constexpr std::size_t kSlices = 64;
  const std::size_t count = sorted.size();
  std::vector<Slice> slices;
  if (count <= kSlices) {
    for (const double duration : sorted) slices.push_back({duration, 1});
    return Durations(std::move(slices));
  }
  std::set<std::size_t> ends = {count / 2 - 1, count / 2, count / 2 + 1, count - 1};
  for (std::size_t i = 1; i <= kSlices; ++i) ends.insert(i * count / kSlices);
  for (std::size_t begin = 0; const std::size_t end : ends) {
    const auto part = sorted.subspan(begin, end - begin);
    slices.push_back(
        {std::accumulate(part.begin(), part.end(), 0.0) / static_cast<double>(part.size()), part.size()});
    begin = end;
  }
  return Durations(std::move(slices));
}

static_assert(std::endian::native == std::endian::little && sizeof(Durations::Slice) == 16);

std::string_view Durations::bytes() const {
  if (slices_.empty()) return "";
  return {reinterpret_cast<const char*>(slices_.data()), slices_.size() * sizeof(Slice)};
}

Durations Durations::from_bytes(std::string_view bytes) {
  std::vector<Slice> slices(bytes.size() / sizeof(Slice));
  if (!slices.empty())
    std::memcpy(static_cast<void*>(slices.data()), bytes.data(), slices.size() * sizeof(Slice));
  return Durations(std::move(slices));
}

void Durations::merge(const Durations& other) {
  const auto added = slices_.insert(slices_.end(), other.slices_.begin(), other.slices_.end());
  std::ranges::inplace_merge(slices_, added, {}, &Slice::mean);
  count_ += other.count_;
}

void Durations::erase(double duration) {
  if (empty()) return;
  const double rest = total() - duration;
  const auto nearest =
      std::ranges::min_element(slices_, {}, [&](const Slice& it) { return std::abs(it.mean - duration); });
  if (--nearest->count == 0) slices_.erase(nearest);
  if (--count_ == 0) return;
  const double factor = rest / total();
  for (Slice& slice : slices_) slice.mean *= factor;
}

double Durations::mean(std::size_t begin, std::size_t end) const {
  return sum(begin, end) / static_cast<double>(end - begin);
}

double Durations::median(std::size_t begin, std::size_t end) const {
  return std::midpoint(at((begin + end - 1) / 2), at((begin + end) / 2));
}

double Durations::sum(std::size_t begin, std::size_t end) const {
  double total = 0;
  for (std::size_t first = 0; const Slice& slice : slices_) {
    const std::size_t from = std::max(first, begin);
    first += slice.count;
    const std::size_t to = std::min(first, end);
    if (from < to) total += slice.mean * static_cast<double>(to - from);
    if (first >= end) break;
  }
  return total;
}

}  // namespace profdb::db
