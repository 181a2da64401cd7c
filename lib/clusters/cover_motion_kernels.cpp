// A cluster keeps its centres while a mesh moves, and gets a new chart for them. It is always compared with the mesh
// that it was formed on, so nothing builds up from step to step. It is kept only while what it was formed for still
// holds: the shape of the mesh around it, and the kind of site that needed it.

#include "clusters/chart_fit.hpp"
#include "clusters/clusters.hpp"
#include "clusters/cover_rows.hpp"
#include "spatial/tree_search.hpp"

namespace rbfmap::kernels
{
namespace
{

/// By this part of the radius, a centre's distance from the middle may change. That is a third of a spacing, and about
/// as much as the shapes of new clusters differ.
constexpr double most_distortion = 0.1;

/// The displacement of a cluster's centres, as a linear function of their former coordinates.
class LinearMotion
{
public:
  RBFMAP_KERNEL LinearMotion(const Chart &chart, const Vertex *list, Points from, Points to)
      : first_(to[list[0]] - from[list[0]])
  {
    // The origin is the centres' mean. The diagonal's start leaves an axis unmoved along which they are flat.
    const double ridge = 1e-6 * chart.count;
    Point moments[3] = {{ridge, 0, 0}, {0, ridge, 0}, {0, 0, ridge}};
    Point products[3]{};
    for (int j = 0; j < chart.count; ++j) {
      const Point u = chart.local(from[list[j]]);
      const Point shift = (to[list[j]] - from[list[j]]) - first_;
      mean_ = mean_ + (1.0 / chart.count) * shift;
      for (int k = 0; k < 3; ++k) {
        moments[k] = moments[k] + along(u, k) * u;
        products[k] = products[k] + along(u, k) * shift;
      }
    }
    const double per_determinant = 1 / dot(moments[0], cross(moments[1], moments[2]));
    for (int k = 0; k < 3; ++k) {
      const Point row = per_determinant * cross(moments[(k + 1) % 3], moments[(k + 2) % 3]);
      slopes[k] = row.x * products[0] + row.y * products[1] + row.z * products[2];
    }
  }

  [[nodiscard]] RBFMAP_KERNEL Point at(Point u) const
  {
    return first_ + (mean_ + u.x * slopes[0] + u.y * slopes[1] + u.z * slopes[2]);
  }

  Point slopes[3];

private:
  Point first_;
  Point mean_;
};

/// A chart across rows keeps its axes and units, turned and stretched. Any other finds them from its centres.
RBFMAP_INLINE Layout move_layout(const Chart &chart, const LinearMotion &motion)
{
  Layout layout;
  layout.rows = chart.rows;
  layout.least_base = chart.base; // NOLINT(bugprone-signed-char-misuse): a small number, not a character
  double stretch = 1;
  for (int k = 0; k < 3 && chart.rows > 1; ++k) {
    if (k < chart.dimensions) {
      const Point image = chart.axes[k] + along(chart.per_unit, k) * motion.slopes[k];
      stretch = length(layout.long_axes.across(image));
      layout.long_axes.add(image);
    }
    layout.long_radii[k] = stretch * along(chart.units, k);
  }
  for (int k = 0; k < 3 && chart.rows > 1; ++k) {
    layout.long_axes.add(chart.axes[k]);
  }
  return layout;
}

/// Calls `visitor(centre)` for the tree's centres in a cluster's ball, be they its own or not.
template <class Visitor>
RBFMAP_INLINE void visit_ball(const TreeView &tree, const Chart &chart, const Visitor &visitor)
{
  const auto is_near = [&](const Box &box) {
    const Point half = 0.5 * (box.high - box.low);
    const Point offset = chart.local(box.low + half) - chart.middle;
    const auto gap = [&](int k) {
      const Point axis{std::fabs(chart.axes[k].x), std::fabs(chart.axes[k].y), std::fabs(chart.axes[k].z)};
      return max(std::fabs(along(offset, k)) - along(chart.per_unit, k) * dot(axis, half), 0.0);
    };
    return chart.per_radius * length({gap(0), gap(1), gap(2)}) < 1;
  };
  const auto is_wanted = [&](const Box &box) { return box.low.x <= box.high.x && is_near(box); };
  visit_in_order(tree, is_wanted, false, [&](Vertex begin, Vertex end) {
    for (Vertex centre = begin; centre < end; ++centre) {
      if (chart.per_radius * length(chart.local(tree.points[centre]) - chart.middle) < 1) {
        visitor(centre);
      }
    }
  });
}

/// A cluster for sites outside the mesh, or between its rows, would spoil the values of any other sites. How far it
/// must reach out depends on the sites, so it is never kept.
RBFMAP_INLINE bool is_still_needed(const Chart &chart, const Vertex *list, const Vertex *opposites)
{
  bool has_such_site = chart.lies_between == 0;
  for (int j = 0; j < chart.count && !has_such_site; ++j) {
    has_such_site = opposites[list[j]] >= 0;
  }
  return has_such_site && chart.lies_outside == 0;
}

/// Its count is 0 if the cluster no longer serves.
RBFMAP_INLINE Chart move_chart(const Chart &before, const Vertex *list, Points from, const TreeView &tree,
                               const Vertex *opposites)
{
  if (before.dimensions == 0 || !is_still_needed(before, list, opposites)) {
    return {};
  }
  const Points to = tree.points;
  const LinearMotion motion(before, list, from, to);
  const Layout layout = move_layout(before, motion);
  if (before.rows > 1 && layout.long_axes.count < 3) {
    return {};
  }
  Chart chart = fit_chart(to, list, before.count, layout);
  const Point middle = before.origin + before.global(times(before.units, before.middle));
  chart.middle = chart.foot(chart.local(middle + motion.at(before.middle)));

  const auto distances = [&](Vertex centre) {
    return Point{length(before.local(from[centre]) - before.middle), length(chart.local(to[centre]) - chart.middle)};
  };
  Point sums;
  for (int j = 0; j < before.count; ++j) {
    sums = sums + distances(list[j]);
  }
  chart.per_radius = before.per_radius * (sums.x / sums.y);
  bool serves = chart.base == before.base && chart.dimensions > 0 && chart.dimensions <= before.dimensions;
  const auto check = [&](Vertex centre) {
    const Point pair = distances(centre);
    serves = serves && std::fabs(chart.per_radius * pair.y - before.per_radius * pair.x) <= most_distortion;
  };
  for (int j = 0; j < before.count; ++j) {
    check(list[j]);
  }
  if (serves) { // Another part of the mesh may have come near.
    visit_ball(tree, chart, check);
  }
  chart.reach = before.reach * (chart.size() / before.size());
  chart.lies_between = before.lies_between;
  return serves ? chart : Chart{};
}

} // namespace

Cover Clusters::move(const Cover &cover, Points from, const Tree &to, const Anchors &anchors)
{
  const Buffer<Chart> buffer(backend_, cover.charts.size());
  const Chart *before = cover.charts.data();
  const Vertex *lists = cover.centres.data();
  const Index size = cover.size;
  const TreeView tree = to.view();
  const Vertex *opposites = anchors.opposites.data();
  Chart *charts = buffer.data();
  parallel_for(exec_, "move clusters", Range1D(buffer.size()).costing(40 * size), [=] RBFMAP_KERNEL(Index i) {
    charts[i] = move_chart(before[i], lists + i * size, from, tree, opposites);
  });
  const Buffer<Vertex> chosen =
      select(backend_, exec_, buffer.size(), [=] RBFMAP_KERNEL(Index i) { return charts[i].count > 0; });
  return pick_clusters(backend_, exec_, chosen, charts, lists, cover.size);
}

} // namespace rbfmap::kernels
