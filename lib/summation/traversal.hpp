#pragma once

// Finds the pairs of boxes of two hierarchies, for use inside kernels. Starting from both roots, the larger box of a
// pair is split until each is far from the other or too small for a grid. Each box replays that along its own
// ancestors, so no thread waits for another.

#include "summation/plan_kernels.hpp"

namespace rbfmap::kernels
{

struct Boxes {
  const Grid *grids;
  Index points;
  Vertex first_tile;

  explicit Boxes(const Hierarchy &of) : grids(of.grids.data()), points(of.points), first_tile(of.first_tile) {}

  RBFMAP_KERNEL static int depth_of(Vertex box)
  {
    int depth = 0;
    while (box >> (depth + 1) != 0) {
      ++depth;
    }
    return depth;
  }

  /// The count is not positive for a box after the last point.
  [[nodiscard]] RBFMAP_KERNEL PlaceRange points_of(Vertex box) const
  {
    const int depth = depth_of(box);
    const Index size = Index{first_tile >> depth} * Hierarchy::tile;
    const Index first = (box - (1 << depth)) * size;
    return {first, min(size, points - first)};
  }
};

/// A lower bound on the distance between two boxes: the gap along the line from the first to the second's centre.
RBFMAP_INLINE double gap_towards(const Grid &from, const Grid &to)
{
  const Point offset = to.centre - from.centre;
  Point line;
  for (int axis = 0; axis < 3; ++axis) {
    const double part = dot(offset, from.axes[axis]);
    line = line + (part - clamp(part, -along(from.half, axis), along(from.half, axis))) * from.axes[axis];
  }
  const double distance = length(line);
  const double reach = to.half.x * std::fabs(dot(line, to.axes[0])) + to.half.y * std::fabs(dot(line, to.axes[1])) +
                       to.half.z * std::fabs(dot(line, to.axes[2]));
  return distance > 0 ? max(distance - reach / distance, 0.0) : 0;
}

struct Traversal {
  Boxes rows;
  Boxes columns;
  double support;

  /// The lists are those of `Interactions`. Calls `visit(box of the columns, whether through its grid)`.
  template <class Visit>
  RBFMAP_KERNEL void operator()(Vertex list, const Visit &visit) const
  {
    const bool is_tile = list >= 2 * rows.first_tile;
    const Vertex own = is_tile ? list - rows.first_tile : list;
    if (own == 0 || rows.points_of(own).count <= 0 || (!is_tile && rows.grids[own].nodes == 0)) {
      return;
    }
    struct Pair {
      int height; ///< of the row's box above `own`
      Vertex column;
    };
    Pair pending[32]; // one for each level of the columns
    int waiting = 0;
    for (pending[waiting++] = {Boxes::depth_of(own), 1}; waiting > 0;) {
      const auto [height, column] = pending[--waiting];
      const Vertex row = own >> height;
      const Grid &a = rows.grids[row];
      const Grid &b = columns.grids[column];
      const double gap = max(gap_towards(a, b), gap_towards(b, a));
      if (gap > support) {
        continue;
      }
      // A function is not smooth at the end of its support.
      const bool is_smooth = length(a.centre - b.centre) + (length(a.half) + length(b.half)) < support;
      const bool a_is_far = is_smooth && a.nodes > 0 && gap >= separation * a.size;
      const bool b_is_far = is_smooth && b.nodes > 0 && gap >= separation * b.size;
      const bool may_split_a = !a_is_far && row < rows.first_tile;
      const bool may_split_b = !b_is_far && column < columns.first_tile;
      if ((!may_split_a || a.is_small != 0) && (!may_split_b || b.is_small != 0)) {
        if (a_is_far ? !is_tile && height == 0 : is_tile) {
          visit(column, b_is_far);
        }
        continue;
      }
      const int next = height - (may_split_a && (!may_split_b || a.size >= b.size) ? 1 : 0);
      const bool splits_b = may_split_b && (!may_split_a || b.size >= a.size);
      if (next >= 0 && splits_b && columns.points_of(2 * column + 1).count > 0) {
        pending[waiting++] = {next, 2 * column + 1};
      }
      if (next >= 0) {
        pending[waiting++] = {next, splits_b ? 2 * column : column};
      }
    }
  }
};

} // namespace rbfmap::kernels
