#pragma once

// A few nodes that stand for many points, as seen from far away.
//
// The kernel is interpolated by a polynomial within a box around the points. The box is turned to fit them, so that a
// patch of a surface needs few nodes across. Along each axis, the nodes are Leja's, of which every leading part
// interpolates well. So the grid need not be full: it keeps the nodes (i, j, k) whose terms in Newton's form matter.

#include "base/points.hpp"

namespace rbfmap
{

/// A grid stands for its points beyond so many of its half widths. Less takes more nodes, and more takes more pairs of
/// boxes. It is no round number, so that a lattice's boxes do not lie at the limit.
inline constexpr double separation = 2.47;

/// Along an axis. With that separation, they give 17 digits.
inline constexpr int most_nodes_per_axis = 24;

/// A node's place along each axis.
struct Powers {
  std::uint8_t i = 0;
  std::uint8_t j = 0;
  std::uint8_t k = 0;
  std::uint8_t is_used = 0;
};

struct Grid {
  Point centre;
  Point axes[3];
  Point half;   ///< of the box's width along each
  double size;  ///< the largest of those
  Point costs;  ///< of one more power along each axis. A node's costs add up to less than 1.
  int nodes;    ///< 0 if the box has no grid
  int is_small; ///< whether it has too few points to gain from one

  /// Calls `visit(powers)` for the nodes, with i running fastest and k slowest.
  template <class Visit>
  RBFMAP_KERNEL void visit_nodes(const Visit &visit) const
  {
    for (std::uint8_t k = 0; k * costs.z < 1; ++k) {
      for (std::uint8_t j = 0; k * costs.z + j * costs.y < 1; ++j) {
        for (std::uint8_t i = 0; k * costs.z + j * costs.y + i * costs.x < 1; ++i) {
          visit(Powers{i, j, k, 1});
        }
      }
    }
  }

  /// Turns an offset from the centre into a coordinate between -2 and 2, where Newton's products stay near 1.
  [[nodiscard]] RBFMAP_KERNEL Point gauge(int axis) const
  {
    return along(costs, axis) < 1 ? (2 / along(half, axis)) * axes[axis] : Point{};
  }
};

/// Leja's nodes between -2 and 2, and the factors that turn values there into divided differences.
struct NewtonTable {
  double nodes[most_nodes_per_axis];
  double differences[most_nodes_per_axis][most_nodes_per_axis]; ///< by order, then node
};

} // namespace rbfmap
