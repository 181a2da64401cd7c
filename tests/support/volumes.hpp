#pragma once

// Meshes that fill the space around a body. The source is their boundary.

#include "support/solver_meshes.hpp"

#include <complex>

namespace workloads
{

/// An O-grid round a section of 12% thickness and chord 1, with a far field at 10 chords. The first cells are about
/// 1e-5 high. With stations, it is a wing between two walls, which belong to the boundary if `has_walls`.
inline Pair around_wing(int around, int layers, int stations = 0, bool has_walls = true)
{
  Pair meshes{{.dimensions = stations > 0 ? 3 : 2}, {.dimensions = stations > 0 ? 3 : 2}};
  for (int station = 0; station < std::max(stations, 1); ++station) {
    for (int layer = 0; layer < layers; ++layer) {
      for (const double angle : steps(around)) {
        const double height = 3.6 * std::expm1(8.0 * layer / (layers - 1)) / std::expm1(8.0);
        const std::complex<double> circle = std::polar(std::exp(0.12 + height), turn * angle);
        const std::complex<double> at = (circle + 1.0 / circle) / 4.0;
        const Position position{at.real(), at.imag(), 2.0 * station / std::max(stations - 1, 1)};
        meshes.target.add(position);
        if (layer % (layers - 1) == 0 ||
            (stations > 2 && has_walls && station % (stations - 1) == 0 && layer % 4 == 0)) {
          meshes.source.add(position);
        }
      }
    }
  }
  return meshes;
}

/// A lattice of the unit cube, or with no third count of the unit square, and its outer layer.
inline Pair hollow_box(int n, int m, int l = 0)
{
  const Cloud all = product_of(nodes(n), nodes(m), l > 0 ? nodes(l) : Values{0});
  Pair meshes{{.dimensions = 3}, all};
  for (std::size_t i = 0; i < all.size(); ++i) {
    const auto is_outer = [&](int axis) { return all[i][axis] == 0 || all[i][axis] == 1; };
    if (is_outer(0) || is_outer(1) || (l > 0 && is_outer(2))) {
      meshes.source.add(all[i]);
    }
  }
  return meshes;
}

} // namespace workloads
