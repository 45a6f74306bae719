#pragma once

// Each function that these take may also be a pointer to a member.

#include <functional>
#include <type_traits>
#include <vector>

namespace profdb {

/// What `convert` makes of each item.
template <class Range, class Convert>
auto each_of(const Range& items, const Convert& convert) {
  std::vector<std::decay_t<decltype(std::invoke(convert, *items.begin()))>> converted;
  for (const auto& item : items) converted.push_back(std::invoke(convert, item));
  return converted;
}

template <class Range, class Number>
double sum_of(const Range& items, const Number& number_in) {
  double sum = 0;
  for (const auto& item : items) sum += static_cast<double>(std::invoke(number_in, item));
  return sum;
}

}  // namespace profdb
