#pragma once

// What tests and benchmarks add to the workloads of a study.

#include "../../adapters/study/workloads.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <random>
#include <vector>

namespace workloads
{

/// A 2D grid whose cells are a thousand times wider than high at the wall, and scattered sites in it.
inline Pair boundary_layer(std::size_t sites)
{
  const auto stretch = [](Position p) { return Position{p[0], 0.1 * std::expm1(5.5 * p[1]) / std::expm1(5.5), 0}; };
  return Pair{grid(29, 55), square(sites).target}.moved(stretch, 2);
}

/// Uniform between -1 and 1.
inline Values noise(std::size_t count, unsigned seed = 1)
{
  std::mt19937_64 engine(seed);
  Values values(count);
  for (double &value : values) {
    value = static_cast<double>(engine() >> 11) * 0x1p-52 - 1;
  }
  return values;
}

/// Infinite if the sizes differ or a difference is not a number.
inline double max_difference(const Values &a, const Values &b)
{
  double largest = a.size() == b.size() ? 0 : HUGE_VAL;
  for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i) {
    largest = std::isnan(a[i] - b[i]) ? HUGE_VAL : std::max(largest, std::abs(a[i] - b[i]));
  }
  return largest;
}

inline double rms_difference(const Values &a, const Values &b)
{
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    sum += (a[i] - b.at(i)) * (a[i] - b.at(i));
  }
  return std::sqrt(sum / static_cast<double>(a.size()));
}

inline double inner(const Values &a, const Values &b)
{
  long double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    sum += static_cast<long double>(a[i]) * b.at(i);
  }
  return static_cast<double>(sum);
}

} // namespace workloads
