#pragma once

// The distribution of any number of durations, in bounded space.

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

namespace profdb::db {

/// Sorted durations, cut into about 64 slices of which only the means are kept. Up to 64 durations each have
/// a slice of their own, and so do the middle and the largest of any number.
class Durations {
 public:
  struct Slice {
    double mean = 0;
    std::size_t count = 0;
  };

  Durations() = default;
  explicit Durations(std::vector<Slice> slices);
  static Durations of(std::span<const double> sorted);

  /// As they are stored: a little-endian double and a uint64 for each slice.
  std::string_view bytes() const;
  static Durations from_bytes(std::string_view bytes);

  void merge(const Durations& other);
  /// Takes one of the durations out. The count and the total stay exact.
  void erase(double duration);

  const std::vector<Slice>& slices() const { return slices_; }
  std::size_t count() const { return count_; }
  bool empty() const { return count_ == 0; }
  double total() const { return sum(0, count_); }

  // A rank counts from 0 for the shortest. The ranks from `begin` to before `end` must not be none.
  double at(std::size_t rank) const { return sum(rank, rank + 1); }
  double mean(std::size_t begin, std::size_t end) const;
  double median(std::size_t begin, std::size_t end) const;
  double median() const { return median(0, count_); }

 private:
  double sum(std::size_t begin, std::size_t end) const;

  std::vector<Slice> slices_;
  std::size_t count_ = 0;
};

}  // namespace profdb::db
