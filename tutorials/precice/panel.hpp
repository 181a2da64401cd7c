#pragma once

// The curved panel that both solvers mesh, and what they prescribe on it in place of solving equations.

#include <cmath>
#include <cstddef>
#include <vector>

inline std::vector<double> panel_vertices(int columns, int rows)
{
  std::vector<double> xyz;
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      const double x = column / (columns - 1.0);
      const double y = row / (rows - 1.0);
      xyz.insert(xyz.end(), {x, y, 0.2 * std::sin(3 * x) * std::cos(2 * y)});
    }
  }
  return xyz;
}

inline std::vector<double> panel_displacement(const std::vector<double> &xyz, double time)
{
  std::vector<double> displacement;
  for (std::size_t i = 0; i < xyz.size(); i += 3) {
    displacement.insert(displacement.end(), {0, 0.01 * time * xyz[i], 0.1 * time * (1 - std::cos(2 * xyz[i]))});
  }
  return displacement;
}

/// The sum of the fluid's forces along z.
inline double panel_lift(double time)
{
  return 1000 * time;
}
