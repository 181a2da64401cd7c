#pragma once

// Chooses a cluster's centres.
//
// Ties between equally near centres must fall the same way on every executor. So the sources that include this are
// compiled without fused multiply-adds, and it uses no function that may be rounded differently.

#include "base/short_sorts.hpp"
#include "clusters/cluster_kernels.hpp"
#include "clusters/rows.hpp"

namespace rbfmap::kernels
{

class Neighborhood
{
public:
  /// For a site and its anchor. `opposite` is that anchor's. The list has room for `options.volume_size` centres, and
  /// beyond `local_heap` of them `spare` has as many doubles.
  RBFMAP_KERNEL Neighborhood(const TreeView &tree, ClusterOptions options, Point site, Vertex anchor, Vertex opposite,
                             Vertex *list, double *spare)
      : tree_(tree), options_(options), site_(site), anchor_(anchor), opposite_(opposite), list_(list), spare_(spare),
        shift_(site - tree.points[anchor])
  {
    rows_.centres[rows_.count++] = anchor;
  }

  /// Fills the list by rising position, and repeats the last centre to its end.
  RBFMAP_KERNEL Chart find()
  {
    if (options_.rule == Rule::All || options_.rule == Rule::Nearest) {
      const Chart chart = fit(gather(options_.size));
      const Point u = chart.local(site_);
      const Point spanned = 10 * chart.spread + Point{1e-4, 1e-4, 1e-4};
      if (options_.rule == Rule::All || (std::fabs(u.y) <= spanned.y && std::fabs(u.z) <= spanned.z)) {
        return chart;
      }
    }
    Surroundings around;
    Vertex start = anchor_;
    for (Vertex opposite = opposite_;; opposite = anchor_) {
      around.find(tree_, start, opposite);
      if (!around.is_pole || start != anchor_) {
        break;
      }
      // A pole lies in no row, so the rows start from the ring around it.
      start = second_nearest();
      around = Surroundings();
      shift_ = site_ - tree_.points[start];
    }
    const int dimensions = around.spanned.count;
    int size = dimensions == 3 ? options_.volume_size : options_.size;
    if (around.long_directions > 0) {
      rows_ = around.choose_rows(tree_, start, size, layout_);
    } else {
      shift_ = site_ - tree_.points[anchor_];
    }
    if (rows_.count > 1 || options_.rule != Rule::Nearest) { // The searches start from the site's foot.
      shift_ = layout_.long_axes.across(shift_ - around.spanned.across(shift_));
    }
    // Within an even mesh, no site is as far from its anchor as two thirds of that radius.
    const bool is_free = options_.rule == Rule::Smooth;
    const bool is_outside = is_free && rows_.count == 1 && 3 * length(shift_) > 2 * around.near_radius;
    shift_ = is_outside ? Point{} : shift_;
    if (options_.defers_thin && dimensions == 3 && (rows_.count > 1 || lies_between_rows())) {
      return {};
    }

    // Where a curve bends sharply or nears another, a shorter piece of it may still be smooth.
    constexpr int shortest = 10;
    for (int fallback = 0;;) {
      const Chart chart = fit(gather(size));
      if (is_outside) {
        Chart wider = reach_out(chart);
        wider.lies_outside = 1;
        return wider;
      }
      if (!is_free || chart.dimensions <= dimensions || size == fallback) {
        return chart;
      }
      fallback = fallback > 0 ? fallback : chart.dimensions == 3 ? options_.volume_size : size;
      const int next = dimensions == 1 && opposite_ < 0 && size >= 2 * shortest ? size / 2 : fallback;
      if (next == size) {
        return chart;
      }
      size = next;
    }
  }

private:
  [[nodiscard]] RBFMAP_KERNEL Vertex second_nearest() const
  {
    Vertex two[2];
    double squares[2];
    NeighborHeap(two, squares, 2).search(tree_.around(anchor_), site_);
    return two[0] == anchor_ ? two[1] : two[0];
  }

  /// Whether the site is farther from its anchor than four other centres are. Within an even mesh, none is.
  [[nodiscard]] RBFMAP_KERNEL bool lies_between_rows() const
  {
    Vertex five[5];
    double squares[5];
    const Point anchor = tree_.points[anchor_];
    return opposite_ >= 0 &&
           NeighborHeap(five, squares, 5).search(tree_.around(anchor_), anchor) < squared_distance(site_, anchor);
  }

  /// A site in a hole, or beyond the rim, needs centres that spread several times as far as it is from them. So it
  /// takes those nearest to points all around its foot, unless it merely lies off a fold of the anchor's own chart.
  RBFMAP_KERNEL Chart reach_out(const Chart &near)
  {
    const Point anchor = tree_.points[anchor_];
    const Point offset = times(near.units, near.middle - near.local(anchor));
    const double radius = 4 * length(offset);
    if (near.base < near.dimensions || near.dimensions == 0 || radius < layout_.row_radius) {
      return near;
    }
    if (options_.defers_thin) {
      return {};
    }
    int count = 0;
    for (int k = 1; count < near.count; ++k) {
      // But for their integer parts, the multiples of these numbers fill a cube evenly.
      const auto part = [&](double step, int axis) {
        return axis < near.base ? 2 * (k * step - std::floor(k * step)) - 1 : 0;
      };
      const Point u{part(0.8191725133961645, 0), part(0.6710436067037893, 1), part(0.5497004779019703, 2)};
      if (dot(u, u) <= 1) {
        list_[count++] = find_near(tree_, anchor + near.global(offset + radius * u)).point;
      }
    }
    layout_.least_base = near.base; // NOLINT(bugprone-signed-char-misuse): a small number, not a character
    layout_.row_radius = radius;
    Chart chart = fit(count);
    chart.reach = near.reach;
    return chart;
  }

  /// Takes the nearest centres of each row, and returns their number.
  RBFMAP_KERNEL int gather(int size)
  {
    size = static_cast<int>(min<Index>(size, tree_.points.size));
    const int rows = min(rows_.count, size);
    int count = 0;
    for (int k = 0; k < rows; ++k) {
      const int wanted = divide_up(size - count, rows - k);
      const bool at_site = options_.rule == Rule::Nearest && rows_.count == 1;
      fill_list(list_ + count, spare_, 0, wanted, [&](NeighborHeap &heap) {
        const Vertex centre = rows_.centres[k];
        const double square = heap.search(tree_.around(centre), at_site ? site_ : tree_.points[centre] + shift_);
        layout_.row_radius = k == 0 ? std::sqrt(square) : layout_.row_radius;
      });
      count += wanted;
    }
    return count;
  }

  /// Puts the list in order, and fits its chart.
  RBFMAP_KERNEL Chart fit(int count)
  {
    bool has_anchor = false;
    for (int j = 0; j < count; ++j) {
      has_anchor = has_anchor || list_[j] == anchor_;
    }
    list_[0] = has_anchor ? list_[0] : anchor_;
    counting_sort(list_, count);
    int distinct = 1;
    for (int j = 1; j < count; ++j) {
      list_[distinct] = list_[j];
      distinct += list_[j] != list_[distinct - 1] ? 1 : 0;
    }
    for (int j = distinct; j < options_.volume_size; ++j) {
      list_[j] = list_[distinct - 1];
    }

    Chart chart = fit_chart(tree_.points, list_, distinct, layout_);
    chart.middle = chart.foot(chart.local(site_));
    const bool is_everywhere = options_.rule == Rule::All || tree_.points.size == 1;
    chart.per_radius = is_everywhere ? 0 : layout_.rows > 1 ? 1 : chart.units.x / layout_.row_radius;
    chart.reach = chart.dimensions > 0 ? chart.size() : 0;
    chart.lies_between = opposite_ >= 0 ? 1 : 0;
    return chart;
  }

  const TreeView &tree_;
  ClusterOptions options_;
  Point site_;
  Vertex anchor_;
  Vertex opposite_;
  Vertex *list_;
  double *spare_;
  Point shift_; ///< from each row's centre to where its search starts
  Layout layout_;
  Rows rows_;
};

} // namespace rbfmap::kernels
