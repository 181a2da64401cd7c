#pragma once

// Finds out whether a cluster's centres sample a curve, a surface or a volume.

#include "algebra/principal_axes.hpp"
#include "clusters/chart.hpp"

namespace rbfmap::kernels
{

/// Heights whose scatter about their fit is below this part of a spacing are one smooth sheet. Leaving such a
/// height out changes a distance by 0.02%.
inline constexpr double smooth_band = 0.02;
/// A band is less thick than this part of its length. Half a ball, as at the rim of a volume, has about 0.5.
inline constexpr double thin_band = 0.35;
/// Two skins scatter less than this part of half their distance. The two halves of one rough sheet have about 0.6.
inline constexpr double clear_skins = 0.35;
/// Between its centres, a surface strays farther than at them, by up to this part of the band's width. From 0
/// to 0.5, the errors on the benchmark's meshes change by less than 10%.
inline constexpr double band_margin = 0.15;
/// The squared cosine of the steepest slope in a sheet, 51°. The faces at a right-angled edge rise at 45°.
inline constexpr double least_run = 0.4;
inline constexpr int most_tilts = 12;

/// Up to three orthogonal unit vectors.
struct Directions {
  Point axes[3]{};
  int count = 0;

  /// The part of a vector that is perpendicular to all of them.
  [[nodiscard]] RBFMAP_KERNEL Point across(Point vector) const
  {
    return vector - dot(vector, axes[0]) * axes[0] - dot(vector, axes[1]) * axes[1] - dot(vector, axes[2]) * axes[2];
  }

  /// Adds a vector's direction, unless that is within 30° of those so far.
  RBFMAP_KERNEL void add(Point vector)
  {
    const Point rest = across(vector);
    if (count < 3 && 4 * dot(rest, rest) > dot(vector, vector)) {
      const Point axis = (1 / length(rest)) * rest;
      axes[0] = count == 0 ? axis : axes[0];
      axes[1] = count == 1 ? axis : axes[1];
      axes[2] = count++ == 2 ? axis : axes[2];
    }
  }
};

/// What the search for a cluster's centres has found out.
struct Layout {
  Directions long_axes{};
  double long_radii[3]{};
  Point row_axes[3]{};   ///< the principal axes of the few centres around the seed
  double row_radius = 0; ///< of the centres that were taken from the seed's own row
  int rows = 1;
  int least_base = 1;
};

/// Fits the heights over the first axes by least squares, and returns the root mean square of what is left.
template <int Base, class Local>
RBFMAP_INLINE Point fit_heights(Chart &chart, const Local &local)
{
  constexpr int terms = Base == 2 ? 6 : 5;
  // The normal equations, with y and z as the last two columns.
  double sums[terms][terms + 2] = {};
  for (int j = 0; j < chart.count; ++j) {
    const Point u = local(j);
    double values[Height::terms + 2];
    Height::list_terms(Base, u, values);
    values[terms] = u.y;
    values[terms + 1] = u.z;
    for (int k = 0; k < terms; ++k) {
      for (int l = k; l < terms + 2; ++l) {
        sums[k][l] += values[k] * values[l];
      }
    }
  }
  double inverses[terms];
  for (int k = 0; k < terms; ++k) {
    // A term is left out if it would leave too few centres to test the fit with, or if the centres barely tell it from
    // the earlier ones, as two rows do a parabola across them. It would be anything between the rows.
    const bool is_known = k == 0 || (2 * k < chart.count - 1 && sums[k][k] > (k <= Base ? 1e-9 : 1e-3) * chart.count);
    inverses[k] = is_known ? 1 / sums[k][k] : 0;
    for (int row = k + 1; row < terms; ++row) {
      for (int l = row; l < terms + 2; ++l) {
        sums[row][l] -= sums[k][row] * inverses[k] * sums[k][l];
      }
    }
  }
  for (int h = 0; h < 2; ++h) {
    Height &height = chart.heights[h] = {};
    for (int k = terms - 1; k >= 0; --k) {
      double rest = sums[k][terms + h];
      for (int l = k + 1; l < terms; ++l) {
        rest -= sums[k][l] * height.factors[l];
      }
      height.factors[k] = rest * inverses[k];
    }
  }

  Box band;
  Point squares;
  for (int j = 0; j < chart.count; ++j) {
    const Point u = local(j);
    const Point rest{0, Base == 1 ? u.y - chart.heights[0].at(Base, u) : 0, u.z - chart.heights[1].at(Base, u)};
    band = band + Box{rest, rest};
    squares = squares + times(rest, rest);
  }
  const Point margin = band_margin * (band.high - band.low);
  for (int h = 0; h < 2; ++h) {
    chart.heights[h].low = along(band.low - margin, h + 1);
    chart.heights[h].high = along(band.high + margin, h + 1);
  }
  return {0, std::sqrt(squares.y / chart.count), std::sqrt(squares.z / chart.count)};
}

/// Whether no two centres lie too steeply above each other. If the chart's units allow, it is tilted away from such
/// pairs a few times.
template <int Base>
RBFMAP_INLINE bool make_graph(Chart &chart, Points points, const Vertex *centres)
{
  int tilts = chart.rows == 1 ? most_tilts : 0;
  for (int i = 1; i < chart.count; ++i) {
    const Point own = points[centres[i]];
    for (int j = 0; j < i; ++j) {
      const Point d = points[centres[j]] - own;
      const double run = dot(d, chart.axes[0]) * dot(d, chart.axes[0]) +
                         (Base == 2 ? dot(d, chart.axes[1]) * dot(d, chart.axes[1]) : 0);
      if (run >= least_run * dot(d, d)) {
        continue;
      }
      if (tilts-- == 0) {
        return false;
      }
      // Turns the pair's slope to about 40°.
      const double rise = dot(d, chart.axes[Base]) / length(d);
      Directions directions;
      directions.add(chart.axes[Base] - (rise / length(d) * (1 - 0.5 / max(std::fabs(rise), 0.5))) * d);
      directions.add(chart.axes[0]);
      directions.add(chart.axes[3 - Base]);
      if (directions.count < 3 || std::fabs(rise) > 0.9999) {
        return false;
      }
      chart.axes[Base] = directions.axes[0];
      chart.axes[0] = directions.axes[1];
      chart.axes[3 - Base] = directions.axes[2];
      i = 0;
      break;
    }
  }
  return true;
}

/// Whether the heights fall into two groups, as those of the two skins of a thin body do. It moves both groups onto the
/// surface between them, and fits that again.
template <int Base, class Local>
RBFMAP_INLINE bool has_two_skins(Chart chart, const Local &local)
{
  for (int round = 0; round < 3; ++round) {
    const Height middle = chart.heights[Base - 1];
    const auto rest = [&](Point u) { return along(u, Base) - middle.at(Base, u); };
    double half = 0;
    for (int j = 0; j < chart.count; ++j) {
      half += std::fabs(rest(local(j))) / chart.count;
    }
    const Point left = fit_heights<Base>(chart, [&](int j) {
      const Point u = local(j);
      const double shift = rest(u) < 0 ? half : -half;
      return u + Point{0, Base == 1 ? shift : 0, Base == 2 ? shift : 0};
    });
    if (along(left, Base) < clear_skins * half) {
      // So do those of one sheet with an S-bend, on seven rows. But there they follow a quartic across the rows.
      const auto profile = [&](int j) { return Point{local(j).x, rest(local(j)), 0}; };
      return Base == 1 || chart.rows == 1 || fit_heights<1>(chart, profile).y > clear_skins * half;
    }
  }
  return false;
}

/// Whether the centres lie in a band over so many axes. If so, the chart gets that band and its dimensions.
template <int Base, class Local>
RBFMAP_INLINE bool try_base(Chart &chart, Points points, const Vertex *centres, const Local &local)
{
  // A band that bends so far that it is as high as it is long does not fit.
  if (chart.rows == 1 && along(chart.spread, Base) > 0.7 * chart.spread.x) {
    return false;
  }
  const Point rest = fit_heights<Base>(chart, local);
  const double thickness = length(rest) / (thin_band * chart.spread.x);
  const double smooth = smooth_band * chart.spacing(Base);
  bool is_single = max(rest.y, rest.z) <= smooth;
  if (!is_single && !has_two_skins<Base>(chart, local)) {
    const Chart upright = chart;
    is_single = make_graph<Base>(chart, points, centres);
    if (is_single) {
      fit_heights<Base>(chart, local);
    } else {
      // By chance, the rim of a volume may look like a band. So a filled band widens without bound as it nears one.
      chart = upright;
      for (Height &height : chart.heights) {
        const double margin = band_margin * (height.high - height.low) * (1 / (1 - thickness * thickness) - 1);
        height.low -= margin;
        height.high += margin;
      }
    }
  }
  if (!is_single && !(thickness < 1)) {
    return false;
  }
  chart.base = Base;
  chart.dimensions = is_single ? Base : Base == 1 && rest.z <= smooth ? 2 : 3;
  return chart.dimensions <= Base + 1;
}

/// The chart of some centres, without its ball. It is long, and so is not copied into each caller.
[[gnu::noinline]] RBFMAP_INLINE Chart fit_chart(Points points, const Vertex *centres, int count, const Layout &layout)
{
  Chart chart{};
  chart.count = static_cast<std::int16_t>(count);
  chart.rows = static_cast<std::int16_t>(layout.rows);
  const Point first = points[centres[0]];
  const double span = length(points[centres[count - 1]] - first);
  const double scale = span > 0 ? span : 1;
  Point mean;
  const PrincipalAxes principal = find_principal_axes(
      count, [&](int j) { return (1 / scale) * (points[centres[j]] - first); }, mean);
  chart.origin = first + scale * mean;
  Directions directions = layout.long_axes;
  for (int k = 0; k < 3; ++k) {
    directions.add(layout.rows == 1 ? principal.axes[k] : layout.row_axes[k]);
  }
  for (int k = 0; k < 3; ++k) {
    chart.axes[k] = directions.axes[k];
  }

  // Far from the origin, the mean is rounded. Measured from that, a plane would seem to have a thickness.
  const auto local = [&](int j) {
    const Point offset = (points[centres[j]] - first) - scale * mean;
    return times(chart.per_unit, {dot(offset, chart.axes[0]), dot(offset, chart.axes[1]), dot(offset, chart.axes[2])});
  };
  chart.per_unit = {1, 1, 1};
  Box bounds;
  Point squares;
  double farthest = 0;
  for (int j = 0; j < count; ++j) {
    const Point u = local(j);
    bounds = bounds + Box{u, u} + Box{-1 * u, -1 * u};
    squares = squares + times(u, u);
    farthest = max(farthest, dot(u, u));
  }
  const auto unit = [&](int axis) {
    return layout.rows == 1                ? (farthest > 0 ? std::sqrt(farthest) : 1)
           : axis < layout.long_axes.count ? layout.long_radii[axis]
                                           : max(layout.row_radius, along(bounds.high, axis));
  };
  chart.units = {unit(0), unit(1), unit(2)};
  chart.per_unit = {1 / chart.units.x, 1 / chart.units.y, 1 / chart.units.z};
  chart.spread =
      times(chart.per_unit, {std::sqrt(squares.x / count), std::sqrt(squares.y / count), std::sqrt(squares.z / count)});

  if (farthest == 0) {
    chart.base = 1;
    return chart;
  }
  if ((layout.least_base < 2 && try_base<1>(chart, points, centres, local)) ||
      (layout.least_base < 3 && try_base<2>(chart, points, centres, local))) {
    return chart;
  }
  chart.base = chart.dimensions = 3;
  return chart;
}

} // namespace rbfmap::kernels
