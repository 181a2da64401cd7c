#pragma once

// Chooses a cluster's centres along a mesh's edges, so that it crosses no gap, no slot and no interface between bodies.
// As in neighborhood.hpp, ties fall the same way on every executor.

#include "base/hash.hpp"
#include "base/short_sorts.hpp"
#include "clusters/chart_fit.hpp"
#include "clusters/cluster_kernels.hpp"
#include "instructions/warps.hpp"

namespace rbfmap::kernels
{

/// Distances for one cluster. They count in the sizes of its anchor's cells, and from the site's foot in those.
struct CellMetric {
  Point seed;
  Point axes[3];
  double stretches[3];
  int dimension;

  RBFMAP_KERNEL static CellMetric at(Points points, const EdgesView &edges, Point site, Vertex anchor)
  {
    const Point from = points[anchor];
    double unit = 0;
    int count = 0;
    Point squares;
    Point products;
    edges.visit(anchor, [&](Vertex other) {
      unit = unit > 0 ? unit : length(points[other] - from);
      const Point d = (unit > 0 ? 1 / unit : 0) * (points[other] - from);
      squares = squares + times(d, d);
      products = products + Point{d.y * d.z, d.x * d.z, d.x * d.y};
      ++count;
    });
    const PrincipalAxes cells(squares, products);
    CellMetric metric{from, {}, {}, max(edges.around[anchor].dimension, 1)};
    // Cells at the rim of a grid, and the triangles of a mesher, seem up to 1.8 times as long as they are wide.
    constexpr double even = 2;
    const auto spread = [&](int axis) { return std::sqrt(max(along(cells.variances, axis), 0.0) / max(count, 1)); };
    const double least = spread(metric.dimension - 1);
    for (int axis = 0; axis < 3; ++axis) {
      metric.stretches[axis] = least > 1e-7 * spread(0) && spread(axis) > even * least ? spread(axis) / least : 1;
      metric.axes[axis] = cells.axes[axis];
      const double reach = axis < metric.dimension ? unit * spread(axis) : 0;
      metric.seed = metric.seed + clamp(dot(site - from, cells.axes[axis]), -reach, reach) * cells.axes[axis];
    }
    return metric;
  }

  [[nodiscard]] RBFMAP_KERNEL double square_of(Point point) const
  {
    const Point d = point - seed;
    const Point u =
        stretches[0] == 1 ? d : Point{dot(d, axes[0]) / stretches[0], dot(d, axes[1]) / stretches[1], dot(d, axes[2])};
    return dot(u, u);
  }
};

/// A team takes one centre after another: always the nearest neighbour of those that it has. On a GPU, one thread
/// would wait for memory at each of some thousand steps.
class Growth
{
public:
  static ScratchSize scratch(int size)
  {
    return ScratchSize{}
        .add<double>(size)
        .add<Vertex>(size)
        .add<double>(EdgesView::most_of_link)
        .add<Vertex>(EdgesView::most_of_link)
        .add<Vertex>(2 * memory);
  }

  RBFMAP_KERNEL Growth(Team &team, Points points, const EdgesView &edges, const CellMetric &metric, int size)
      : points_(points), edges_(edges), metric_(metric), size_(size), squares_(team.scratch<double>(size)),
        centres_(team.scratch<Vertex>(size)), new_squares_(team.scratch<double>(EdgesView::most_of_link)),
        new_centres_(team.scratch<Vertex>(EdgesView::most_of_link)), met_(team.scratch<Vertex>(2 * memory))
  {
  }

  /// Lists the centres in the order in which it takes them, and returns their number.
  RBFMAP_KERNEL int grow(Vertex anchor, Vertex *list)
  {
    Team::for_each(2 * memory, [&](int k) { met_[k] = -1; });
    Team::single([&] { centres_[0] = anchor; });
    Team::barrier();
    while (taken_ < count_ && taken_ + 1 < size_) {
      const Vertex centre = centres_[taken_++];
      for (Vertex k = edges_.first_links[centre]; k < edges_.first_links[centre + 1]; ++k) {
        if (const Vertex link = edges_.links[k]; met_[memory + slot(link)] != link) {
          follow(link);
        }
      }
    }
    Team::for_each(count_, [&](int k) { list[k] = centres_[k]; });
    return count_;
  }

private:
  /// So many links and centres are remembered, which only saves work: among hexahedra, a cluster meets each cell up to
  /// 8 times, and each centre 56 times.
  static constexpr int memory = 256;

  RBFMAP_KERNEL static int slot(Vertex number) { return static_cast<int>(number * golden_ratio >> 24); }

  RBFMAP_KERNEL void follow(Vertex link)
  {
    const Vertex first = edges_.first_centres[link];
    const int members = min(edges_.first_centres[link + 1] - first, +EdgesView::most_of_link);
    const double bound = count_ < size_ ? infinity : squares_[size_ - 1];
    Team::for_each(members, [&](int k) {
      const Vertex other = edges_.centres[first + k];
      new_centres_[k] = -1;
      if (met_[slot(other)] != other) {
        const bool takes_part = edges_.around[other].dimension > 0;
        new_squares_[k] = metric_.square_of(points_[other]);
        new_centres_[k] = takes_part ? other : -1;
      }
    });
    Team::barrier();
    for (int k = 0; k < members; ++k) {
      if (const Vertex other = new_centres_[k]; other >= 0) {
        Team::single([&] { met_[slot(other)] = other; });
        if (new_squares_[k] <= bound) {
          insert(other, new_squares_[k]);
        }
      }
    }
    Team::single([&] { met_[memory + slot(link)] = link; });
    Team::barrier();
  }

  /// Behind those that it has taken, the list holds the nearest others in order. All threads take the same path.
  RBFMAP_KERNEL void insert(Vertex other, double square)
  {
    if (count_in_team(count_, [&](int k) { return centres_[k] == other; }) > 0) {
      return;
    }
    const double *squares = squares_ + taken_;
    const Vertex *centres = centres_ + taken_;
    const int place = taken_ + count_in_team(count_ - taken_, [&](int k) {
                        return squares[k] < square || (squares[k] == square && centres[k] < other);
                      });
    if (place == size_) {
      return;
    }
    count_ = min(count_ + 1, size_);
    for (int top = count_ - 1; top >= place; top -= Team::size()) {
      const int k = top - Team::rank();
      const Vertex centre = k > place ? centres_[k - 1] : other;
      const double own_square = k > place ? squares_[k - 1] : square;
      Team::barrier();
      if (k >= place) {
        centres_[k] = centre;
        squares_[k] = own_square;
      }
    }
    Team::barrier();
  }

  Points points_;
  const EdgesView &edges_;
  const CellMetric &metric_; ///< a copy would take half of a GPU thread's registers
  int size_;
  int count_ = 1;
  int taken_ = 0;
  double *squares_;
  Vertex *centres_;
  double *new_squares_;
  Vertex *new_centres_;
  Vertex *met_;
};

/// The chart of what `Growth` has listed. The list is left as `Neighborhood::find` leaves its own.
RBFMAP_INLINE Chart fit_grown(Points points, const CellMetric &metric, Point site, Vertex *list, int count, int room)
{
  Layout layout;
  for (int axis = 0; axis < 3; ++axis) {
    layout.long_axes.add(metric.stretches[axis] > 1 ? metric.axes[axis] : Point{});
    layout.row_axes[axis] = metric.axes[axis];
  }
  layout.rows = layout.long_axes.count > 0 ? 2 : 1;
  layout.least_base = metric.dimension;
  Chart chart;
  // Where a curve bends sharply, a shorter piece of it may still be smooth. So its list stays in order until then.
  for (constexpr int shortest = 10;; count /= 2) {
    double square = 0;
    for (int j = 0; j < count; ++j) {
      square = max(square, metric.square_of(points[list[j]]));
    }
    layout.row_radius = std::sqrt(square);
    for (int axis = 0; axis < layout.long_axes.count; ++axis) {
      layout.long_radii[axis] = metric.stretches[axis] * layout.row_radius;
    }
    chart = fit_chart(points, list, count, layout);
    if (metric.dimension > 1 || chart.dimensions <= 1 || count < 2 * shortest) {
      break;
    }
  }
  counting_sort(list, count);
  for (int j = count; j < room; ++j) {
    list[j] = list[count - 1];
  }
  chart.middle = chart.foot(chart.local(site));
  chart.per_radius = !(layout.row_radius > 0) ? 0 : layout.rows > 1 ? 1 : chart.units.x / layout.row_radius;
  chart.reach = infinity; // the cells tell which sites are far
  return chart;
}

} // namespace rbfmap::kernels
