#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace profdb {

/// Of at least one value.
double median(std::vector<double> values);
double mean(std::span<const double> values);

std::optional<double> median_if_any(std::vector<double> values);

/// Interpolates between at least one value. `share` is from 0 for the least to 1 for the largest.
double quantile(std::vector<double> values, double share);

/// `after` against `before` as a fraction, positive for a rise. Infinite where it leaves zero.
double relative_change(double before, double after);

/// The number of ways to choose `chosen` things out of `all`.
double combinations(std::size_t all, std::size_t chosen);

}  // namespace profdb
