#pragma once

// Enough of vectors to place nodes.

#include <array>
#include <cmath>
#include <numbers>

namespace rbfmap::io
{

using Vector = std::array<double, 3>;

/// a + factor b
constexpr Vector plus(const Vector &a, double factor, const Vector &b)
{
  return {a[0] + factor * b[0], a[1] + factor * b[1], a[2] + factor * b[2]};
}

constexpr double dot(const Vector &a, const Vector &b)
{
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

constexpr Vector cross(const Vector &a, const Vector &b)
{
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

/// Not finite for a vector of no length.
inline Vector unit(const Vector &a)
{
  return plus({}, 1 / std::sqrt(dot(a, a)), a);
}

inline constexpr double degree = std::numbers::pi / 180;

} // namespace rbfmap::io
