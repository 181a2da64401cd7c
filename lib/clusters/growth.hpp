#pragma once

// Chooses a cluster's centres along a mesh's edges, so that it crosses no gap, no slot and no interface between bodies.
// As in neighborhood.hpp, ties fall the same way on every executor.

#include "base/insertion_sort.hpp"
#include "clusters/chart_fit.hpp"
#include "clusters/cluster_kernels.hpp"
#include "runtime/select.hpp"
#include "spatial/tree_search.hpp"

namespace rbfmap::kernels
{

/// Tells whether a number is new. It forgets some, so this only saves work: among hexahedra, a cluster meets each cell
/// up to 8 times, and each centre 56 times.
struct Novelty {
  static constexpr int bits = 8;

  Vertex inverted[1 << bits]{};

  RBFMAP_KERNEL bool operator()(Vertex number)
  {
    Vertex &place = inverted[static_cast<std::uint32_t>(number) * 2654435769U >> (32 - bits)];
    const bool is_new = place != ~number;
    place = ~number;
    return is_new;
  }
};

class Growth
{
public:
  /// The arguments are those of `Neighborhood`.
  RBFMAP_KERNEL Growth(Points points, const ClusterOptions &options, Point site, Vertex anchor, Vertex *list,
                       double *spare)
      : points_(points), options_(options), site_(site), anchor_(anchor), list_(list), spare_(spare),
        dimension_(max(options.edges.around[anchor].dimension, 1))
  {
  }

  RBFMAP_KERNEL Chart find()
  {
    measure_cells();
    // Where a curve bends sharply, a shorter piece of it may still be smooth.
    constexpr int shortest = 10;
    for (int size = dimension_ == 3 ? options_.volume_size : options_.size;; size /= 2) {
      const Chart chart = fit(grow(size));
      if (dimension_ > 1 || chart.dimensions <= 1 || size < 2 * shortest) {
        return chart;
      }
    }
  }

private:
  /// Distances count in the sizes of the anchor's cells, and from the site's foot in those.
  RBFMAP_KERNEL void measure_cells()
  {
    const Point from = points_[anchor_];
    double unit = 0;
    int count = 0;
    Point squares;
    Point products;
    options_.edges.visit(anchor_, [&](Vertex other) {
      unit = unit > 0 ? unit : length(points_[other] - from);
      const Point d = (unit > 0 ? 1 / unit : 0) * (points_[other] - from);
      squares = squares + times(d, d);
      products = products + Point{d.y * d.z, d.x * d.z, d.x * d.y};
      ++count;
    });
    const PrincipalAxes cells(squares, products);
    // Cells at the rim of a grid, and the triangles of a mesher, seem up to 1.8 times as long as they are wide.
    constexpr double even = 2;
    const auto spread = [&](int axis) { return std::sqrt(max(along(cells.variances, axis), 0.0) / max(count, 1)); };
    const double least = spread(dimension_ - 1);
    seed_ = from;
    for (int axis = 0; axis < 3; ++axis) {
      const bool is_long = least > 1e-7 * spread(0) && spread(axis) > even * least;
      stretches_[axis] = is_long ? spread(axis) / least : 1;
      layout_.long_axes.add(is_long ? cells.axes[axis] : Point{});
      layout_.row_axes[axis] = cells.axes[axis];
      const double reach = axis < dimension_ ? unit * spread(axis) : 0;
      seed_ = seed_ + clamp(dot(site_ - from, cells.axes[axis]), -reach, reach) * cells.axes[axis];
    }
    layout_.rows = layout_.long_axes.count > 0 ? 2 : 1;
    layout_.least_base = dimension_;
  }

  [[nodiscard]] RBFMAP_KERNEL double square_of(Vertex centre) const
  {
    const Point d = points_[centre] - seed_;
    if (layout_.rows == 1) {
      return dot(d, d);
    }
    const Point *axes = layout_.row_axes;
    const Point u{dot(d, axes[0]) / stretches_[0], dot(d, axes[1]) / stretches_[1], dot(d, axes[2])};
    return dot(u, u);
  }

  /// Keeps the nearest centres that it has seen in order, and looks at the neighbours of each once. Until then, its
  /// number is inverted. Returns how many there are.
  RBFMAP_KERNEL int grow(int size)
  {
    double own_squares[local_heap];
    double *squares = size > local_heap ? spare_ : own_squares;
    Novelty links;
    Novelty centres;
    int count = 1;
    list_[0] = ~anchor_;
    squares[0] = square_of(anchor_);
    const auto insert = [&](Vertex other) {
      const double square = square_of(other);
      int place =
          count == size && square > squares[count - 1] ? size : static_cast<int>(lower_bound(squares, count, square));
      bool is_new = true;
      for (; place < count && squares[place] == square && max(list_[place], ~list_[place]) <= other; ++place) {
        is_new = is_new && max(list_[place], ~list_[place]) != other;
      }
      if (is_new && place < size) {
        count = min(count + 1, size);
        for (int k = count - 1; k > place; --k) {
          list_[k] = list_[k - 1];
          squares[k] = squares[k - 1];
        }
        list_[place] = ~other;
        squares[place] = square;
      }
    };
    // Finding and inserting are loops of their own, so that a warp's threads keep in step.
    constexpr int room = 32;
    Vertex found[room];
    int waiting = 0;
    const auto insert_all = [&] {
      for (int k = 0; k < waiting; ++k) {
        insert(found[k]);
      }
      waiting = 0;
    };
    for (int next = 0; next < count;) {
      options_.edges.visit(list_[next] = ~list_[next], links, centres, [&](Vertex other) {
        found[waiting++] = other;
        if (waiting == room) {
          insert_all();
        }
      });
      insert_all();
      for (next = 0; next < count && list_[next] >= 0;) {
        ++next;
      }
    }
    layout_.row_radius = std::sqrt(squares[count - 1]);
    return count;
  }

  RBFMAP_KERNEL Chart fit(int count)
  {
    bool has_anchor = false;
    for (int j = 0; j < count; ++j) {
      has_anchor = has_anchor || list_[j] == anchor_;
    }
    list_[count - 1] = has_anchor ? list_[count - 1] : anchor_;
    insertion_sort(list_, count);
    for (int j = count; j < options_.volume_size; ++j) {
      list_[j] = list_[count - 1];
    }
    for (int axis = 0; axis < layout_.long_axes.count; ++axis) {
      layout_.long_radii[axis] = stretches_[axis] * layout_.row_radius;
    }
    Chart chart = fit_chart(points_, list_, count, layout_);
    chart.middle = chart.foot(chart.local(site_));
    chart.per_radius = !(layout_.row_radius > 0) ? 0 : layout_.rows > 1 ? 1 : chart.units.x / layout_.row_radius;
    chart.reach = infinity; // the cells tell which sites are far
    return chart;
  }

  Points points_;
  const ClusterOptions &options_;
  Point site_;
  Vertex anchor_;
  Vertex *list_;
  double *spare_;
  int dimension_;
  Point seed_;
  double stretches_[3]{};
  Layout layout_;
};

} // namespace rbfmap::kernels
