#pragma once

// Finds the rows of stretched cells. There the centres nearest to a seed all lie in one row, or one layer, and say
// nothing about the field between the rows.
//
// So where the few centres around a seed are flat, a search looks across them for a next row. If rows follow each other
// evenly, or a site lies between two, the mesh goes on in that direction. Otherwise what lies across is another part of
// the body, and is left alone.

#include "clusters/chart_fit.hpp"
#include "spatial/tree_search.hpp"

namespace rbfmap::kernels
{

/// The nearest centre within 27° of the perpendicular to some directions, or one nearly as near; or -1.
RBFMAP_INLINE Vertex find_across(const TreeView &tree, Vertex centre, const Directions &flat, double range)
{
  const Point from = tree.points[centre];
  const double scale = 1 / (range * range); // so that no fourth power overflows
  const auto gap_to = [&](const Box &box) {
    // An offset is across if twice its part along the directions is less than the rest. That difference changes by at
    // most √5 times the distance from the box's middle. This is the same test, squared twice.
    const Point offset = 0.5 * (box.low + box.high) - from;
    const Point parts{dot(offset, flat.axes[0]), dot(offset, flat.axes[1]), dot(offset, flat.axes[2])};
    const double inner = scale * dot(parts, parts);
    const double rest = scale * dot(offset, offset) - inner;
    const double slack = scale * 1.25 * box.squared_diagonal();
    const double excess = 4 * inner - rest - slack;
    const double gap = squared_distance(box, from);
    return gap == 0 || (gap < infinity && (excess < 0 || excess * excess < 4 * rest * slack)) ? gap : infinity;
  };
  Neighbor best{-1, range * range};
  double bound = best.squared_distance;
  int leaves = 0;
  visit_by_gap(tree.around(centre), gap_to, bound, [&](Vertex begin, Vertex end) {
    visit_points(tree, from, begin, end, best.squared_distance, [&](Vertex point, double r2) {
      const Point rest = flat.across(tree.points[point] - from);
      if (r2 < best.squared_distance && 5 * dot(rest, rest) > 4 * r2) {
        best = {point, r2};
      }
    });
    bound = best.squared_distance / impatience(++leaves, 16);
  });
  return best.point;
}

/// The centre that a step from another leads to, if it is at least half a step ahead and more ahead than aside; or -1.
RBFMAP_INLINE Vertex take_step(const TreeView &tree, Vertex centre, Point step, double haste = 1)
{
  const Point from = tree.points[centre];
  const double square = dot(step, step);
  const Vertex next = find_near(tree.around(centre), from + step, square, haste).point;
  if (next < 0) {
    return -1;
  }
  const Point taken = tree.points[next] - from;
  const double ahead = dot(taken, step);
  return ahead > 0.5 * square && 2 * (ahead / square) * ahead > dot(taken, taken) ? next : -1;
}

/// Of the centres that lie nearly half a step ahead or more, the nearest; or -1. A row may curl round a site, so the
/// centre beyond that site need not be the one that faces this.
RBFMAP_INLINE Vertex find_facing(const TreeView &tree, Point from, Point step)
{
  const double ahead = 0.45 * dot(step, step);
  const auto gap_to = [&](const Box &box) {
    const Point corner{step.x > 0 ? box.high.x : box.low.x, step.y > 0 ? box.high.y : box.low.y,
                       step.z > 0 ? box.high.z : box.low.z};
    return box.low.x <= box.high.x && dot(corner - from, step) > ahead ? squared_distance(box, from) : infinity;
  };
  Neighbor best{-1, 4 * dot(step, step)};
  double bound = best.squared_distance;
  int leaves = 0;
  visit_by_gap(tree, gap_to, bound, [&](Vertex begin, Vertex end) {
    visit_points(tree, from, begin, end, best.squared_distance, [&](Vertex point, double r2) {
      best = r2 < best.squared_distance && dot(tree.points[point] - from, step) > ahead ? Neighbor{point, r2} : best;
    });
    bound = best.squared_distance / impatience(++leaves, 16);
  });
  return best.point;
}

/// One centre in each of some rows.
struct Rows {
  /// On a lattice, so many lie within two steps of one.
  static constexpr int most = 13;
  /// The steps between rows count as equal within this part, since meshes grow by up to 1.3 from cell to cell.
  static constexpr double unevenness = 0.4;
  /// A step off a surface finds a great many centres about equally near. A trial may miss the nearest by a tenth, which
  /// is far less than that unevenness.
  static constexpr double trial_haste = 1.2;

  Vertex centres[most]{};
  int count = 0;

  /// Adds a centre and others in the rows before and behind it, up to `wanted` in all. If `strict`, each step must be
  /// about as long as the one before, and cross empty space.
  RBFMAP_KERNEL void walk(const TreeView &tree, Vertex start, Point step, int wanted, bool strict = false)
  {
    struct End {
      Vertex centre;
      Point step;
    };
    End end{start, step};
    End other{start, -1 * step};
    centres[count++] = start;
    while (wanted > 1 && (end.centre >= 0 || other.centre >= 0)) {
      End moved{-1, {}};
      if (end.centre >= 0) {
        const Point from = tree.points[end.centre];
        moved.centre = take_step(tree, end.centre, end.step, strict ? trial_haste : 1);
        moved.step = tree.points[max(moved.centre, 0)] - from;
        if (strict && moved.centre >= 0 &&
            (std::fabs(dot(moved.step, end.step) / dot(end.step, end.step) - 1) > unevenness ||
             has_point_within(tree.around(end.centre), from + 0.5 * moved.step, dot(moved.step, moved.step) / 9))) {
          moved.centre = -1;
        }
      }
      if (moved.centre >= 0) {
        centres[count++] = moved.centre;
        --wanted;
      }
      end = other;
      other = moved;
    }
  }
};

/// The directions in which a mesh goes on from one of its centres.
struct Surroundings {
  Directions spanned;
  Point near_axes[3]; ///< the principal axes of the nearest few centres
  int near_dimensions = 0;
  double near_radius = 0; ///< of the nearest 16
  Point steps[2];         ///< to the next row, along the directions that the nearest do not span
  Rows trials[2];         ///< those that these steps have been seen to lead to
  int long_directions = 0;
  bool is_pole = false; ///< whether the nearest 16 form a ring around the centre

  /// `opposite` is a centre that a site lies well on the way to, or -1.
  RBFMAP_KERNEL void find(const TreeView &tree, Vertex centre, Vertex opposite)
  {
    const Point from = tree.points[centre];
    const double radius = measure_nearest(tree, centre);
    if (const Point across = spanned.across(tree.points[max(opposite, 0)] - from);
        opposite >= 0 && length(across) > radius) {
      const Vertex facing = find_facing(tree, from, across);
      spanned.add(steps[long_directions++] = tree.points[facing >= 0 ? facing : opposite] - from);
    }
    // Five rows are more than a body has walls side by side, and they must fit into the mesh. Once a site lies between
    // thin rows, three others are a lattice.
    const int even_rows = long_directions > 0 && near_dimensions == 1 ? 3 : 5;
    const double range = std::sqrt(tree.boxes[1].squared_diagonal()) / (even_rows - 1);
    for (Directions seen = spanned; seen.count < 3 && long_directions < 2;) {
      const Vertex next = find_across(tree, centre, seen, range);
      if (next < 0) {
        break;
      }
      const Point step = tree.points[next] - from;
      seen.add(step);
      Rows trial;
      trial.walk(tree, centre, step, even_rows, true);
      if (trial.count == even_rows) {
        trials[long_directions] = trial;
        spanned.add(steps[long_directions++] = step);
      }
    }
  }

  /// Chooses the rows for a cluster of so many centres, and describes them in its layout.
  RBFMAP_KERNEL Rows choose_rows(const TreeView &tree, Vertex centre, int size, Layout &layout) const
  {
    // Each row keeps four centres for every direction that it spans.
    const int most = max(size / (4 * min(near_dimensions, 2)), 2);
    const int widest = long_directions == 1 ? min(most, near_dimensions == 1 ? 7 : 5) : most >= Rows::most ? 5 : 3;
    Rows line = trials[0];
    if (line.count != widest) {
      line.count = 0;
      line.walk(tree, centre, steps[0], widest);
    }
    Rows rows = line;
    if (long_directions == 2) {
      rows = trials[1].count == widest ? trials[1] : Rows();
      for (int k = rows.count > 0 ? 1 : 0; k < line.count; ++k) {
        rows.walk(tree, line.centres[k], steps[1], k == 0 ? widest : k <= 2 ? 3 : 1);
      }
    }
    layout.rows = rows.count;
    layout.least_base = spanned.count;
    // The outermost rows give the better direction, since they lie on both sides of any bend.
    const Point chord = tree.points[line.centres[line.count - 1]] - tree.points[line.centres[max(line.count - 2, 0)]];
    layout.long_axes.add(dot(chord, chord) > 0 ? chord : steps[0]);
    if (long_directions == 2) {
      layout.long_axes.add(steps[1]);
    }
    for (int axis = 0; axis < 3; ++axis) {
      layout.row_axes[axis] = near_axes[axis];
    }
    for (int axis = 0; axis < min(layout.long_axes.count, 2); ++axis) {
      double &radius = layout.long_radii[axis] = length(steps[axis]);
      for (int k = 0; k < rows.count; ++k) {
        const Point offset = tree.points[rows.centres[k]] - tree.points[centre];
        radius = max(radius, std::fabs(dot(offset, layout.long_axes.axes[axis])));
      }
    }
    // Two rows are the walls of something, and no lattice. Stretched to the length of the other direction, a thin pipe
    // would ask for a parabola between its walls, and lose every degree along it.
    if (layout.long_axes.count == 2 && line.count == 2) {
      layout.long_radii[0] = max(layout.long_radii[0], layout.long_radii[1]);
    }
    return rows;
  }

private:
  /// Returns the radius of the centres that it has judged by.
  RBFMAP_KERNEL double measure_nearest(const TreeView &tree, Vertex centre)
  {
    const Point from = tree.points[centre];
    // A row is known by three centres on each side, and a layer by two rings.
    constexpr int in_row = 7;
    constexpr int in_layer = 16;
    // Ratios of variances: a fifth as thick as long, or a third for a row that may have a second skin.
    constexpr double flat = 0.04;
    constexpr double narrow = 0.1;
    Vertex near[in_layer];
    double squares[in_layer];
    const int found = static_cast<int>(min<Index>(in_layer, tree.points.size));
    NeighborHeap heap(near, squares, found);
    heap.search(tree.around(centre), from);
    heap.sort();
    near_radius = std::sqrt(squares[found - 1]);
    // A lattice has at most 12 nearest neighbours, and the next lie √2 times as far.
    is_pole = found == in_layer && 1.5 * squares[1] > squares[found - 1];
    const double scale = near_radius > 0 ? 1 / near_radius : 1;
    for (int count = min(in_row, found);; count = found) {
      Point mean;
      const PrincipalAxes shape = find_principal_axes(
          count, [&](int j) { return scale * (tree.points[near[j]] - from); }, mean);
      const Point v = shape.variances;
      if (count == found || v.y <= flat * v.x) {
        near_dimensions = v.y <= narrow * v.x ? 1 : v.z <= flat * v.x ? 2 : 3;
        for (int k = 0; k < 3; ++k) {
          near_axes[k] = shape.axes[k];
          spanned.add(k < near_dimensions ? shape.axes[k] : Point{});
        }
        return std::sqrt(squares[count - 1]);
      }
    }
  }
};

} // namespace rbfmap::kernels
