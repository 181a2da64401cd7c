#pragma once

// A cluster's own coordinates, and what a site's place in them is.

#include "base/points.hpp"

namespace rbfmap
{

/// A polynomial in a chart's first coordinates: a quartic over one, or a quadric over two.
struct Height {
  static constexpr int terms = 6;

  double factors[terms];
  /// The band around it that holds the centres.
  double low;
  double high;

  RBFMAP_KERNEL static void list_terms(int base, Point u, double *values)
  {
    values[0] = 1;
    values[1] = u.x;
    values[2] = base == 2 ? u.y : u.x * u.x;
    values[3] = base == 2 ? u.x * u.x : u.x * u.x * u.x;
    values[4] = base == 2 ? u.x * u.y : u.x * u.x * u.x * u.x;
    values[5] = base == 2 ? u.y * u.y : 0;
  }

  [[nodiscard]] RBFMAP_KERNEL double at(int base, Point u) const
  {
    const double *f = factors;
    return f[0] + (base == 2 ? u.x * (f[1] + f[3] * u.x + f[4] * u.y) + u.y * (f[2] + f[5] * u.y)
                             : u.x * (f[1] + u.x * (f[2] + u.x * (f[3] + u.x * f[4]))));
  }

  [[nodiscard]] RBFMAP_KERNEL Point slopes(int base, Point u) const
  {
    const double *f = factors;
    return base == 2 ? Point{f[1] + 2 * f[3] * u.x + f[4] * u.y, f[2] + f[4] * u.x + 2 * f[5] * u.y}
                     : Point{f[1] + u.x * (2 * f[2] + u.x * (3 * f[3] + 4 * u.x * f[4]))};
  }

  /// The magnitudes of the second derivatives along the axes.
  [[nodiscard]] RBFMAP_KERNEL Point bends(int base, Point u) const
  {
    const double *f = factors;
    return base == 2 ? Point{std::fabs(2 * f[3]), std::fabs(2 * f[5])}
                     : Point{std::fabs(2 * f[2] + u.x * (6 * f[3] + 12 * u.x * f[4]))};
  }
};

/// Its coordinates run along orthogonal axes, each in a unit of its own, and are at most about 1 for the centres.
/// It has no padding, whose copying compute-sanitizer would report as a read of uninitialised memory.
struct Chart {
  Point origin;
  Point axes[3];     ///< unit vectors
  Point units;       ///< as lengths
  Point per_unit;    ///< their reciprocals
  Point spread;      ///< the root mean square of the centres' coordinates
  Height heights[2]; ///< of y and z, where these are not among the base

  /// The ball in which the cluster's weight is not 0: its middle, and the reciprocal of its radius.
  Point middle;
  double per_radius;
  double reach; ///< a site that is farther than this from its nearest centre is in doubt

  /// The centres fill so many axes, and lie in a band along the others.
  std::int8_t base;
  /// The axes from this one on are left out of the interpolation, since the band along them is a single sheet.
  std::int8_t dimensions;
  std::int16_t count;       ///< of the centres
  std::int16_t rows;        ///< from which they were taken; see rows.hpp
  std::int8_t lies_between; ///< whether it was formed for a site between two rows
  std::int8_t lies_outside; ///< whether it was formed for a site in a hole, or beyond the rim

  [[nodiscard]] RBFMAP_KERNEL Point local(Point point) const
  {
    const Point offset = point - origin;
    return times(per_unit, {dot(offset, axes[0]), dot(offset, axes[1]), dot(offset, axes[2])});
  }

  /// The distance between centres that fill the unit ball of so many dimensions evenly.
  [[nodiscard]] RBFMAP_KERNEL double spacing(int filled) const
  {
    constexpr double pi = 3.141592653589793;
    return filled == 1 ? 2.0 / count : filled == 2 ? std::sqrt(pi / count) : std::cbrt(4 * pi / 3 / count);
  }

  /// A vector from its lengths along the axes.
  [[nodiscard]] RBFMAP_KERNEL Point global(Point lengths) const
  {
    return lengths.x * axes[0] + lengths.y * axes[1] + lengths.z * axes[2];
  }

  /// A length from a difference of coordinates.
  [[nodiscard]] RBFMAP_KERNEL double length_of(Point difference) const { return length(times(units, difference)); }
  [[nodiscard]] RBFMAP_KERNEL double size() const { return max(units.x, max(units.y, units.z)); }

  /// The point of the band that is nearest to a point, which is that point if it lies in the band.
  [[nodiscard]] RBFMAP_KERNEL Point foot(Point point) const
  {
    // No square of these overflows.
    const Point site = clamp(point, 1e30);
    Point foot = site;
    // Newton's method, with a second derivative that is diagonal and never too small, so that it cannot diverge.
    for (int step = 0; base < 3; ++step) {
      const Point u = clamp(foot, 1.5); // the heights mean nothing far from the centres
      Point pull;
      Point stiffness;
      const auto pull_into = [&](const Height &height, double wanted, double unit) {
        const double level = height.at(base, u);
        const double nearest = clamp(wanted, level + height.low, level + height.high);
        if (nearest != wanted) {
          const Point ratios = times(unit * per_unit, unit * per_unit);
          const Point slopes = height.slopes(base, u);
          pull = pull + (wanted - nearest) * times(ratios, slopes);
          stiffness =
              stiffness + times(ratios, times(slopes, slopes) + std::fabs(wanted - nearest) * height.bends(base, u));
        }
        return nearest;
      };
      foot.z = pull_into(heights[1], site.z, units.z);
      foot.y = base == 1 ? pull_into(heights[0], site.y, units.y) : foot.y;
      if (step == 2 || (foot.z == site.z && foot.y == site.y && step == 0)) {
        break;
      }
      foot.x += (site.x - foot.x + pull.x) / (1 + stiffness.x);
      foot.y += base == 2 ? (site.y - foot.y + pull.y) / (1 + stiffness.y) : 0;
    }
    return foot;
  }
};

} // namespace rbfmap
