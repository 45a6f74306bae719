#pragma once

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

namespace profdb::kernels {

/// Whether two positive numbers are near enough to be taken for one thing, measured twice.
bool are_close(double a, double b);

/// Pairs two sequences of times in their order. Of the longer one, it leaves out those that make the rest
/// agree best, so it never invents a change. Empty where lengths differ and too few times agree to trust it.
std::vector<std::pair<std::size_t, std::size_t>> align(std::span<const double> left,
                                                       std::span<const double> right);

}  // namespace profdb::kernels
