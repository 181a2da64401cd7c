#pragma once

// The two ways in which a cluster interpolates.

#include "clusters/cluster_kernels.hpp"
#include "instructions/intrinsics.hpp"

namespace rbfmap::kernels
{

/// The function that the options name, of the true distance. Only axes along which the centres are flat are left out.
struct NamedFunction {
  const ClusterInputs &inputs;
  const Chart &chart;
  int degree = inputs.degree;
  bool side_conditions = inputs.side_conditions;
  bool definite = inputs.definite;
  Point factors = (1 / chart.size()) * chart.units;
  int rank = 3;

  RBFMAP_KERNEL NamedFunction(const ClusterInputs &own_recipe, const Chart &own_chart)
      : inputs(own_recipe), chart(own_chart)
  {
    // An axis is flat below a hundred times the rounding of single precision. The slight curvature that this may leave
    // out too is a smooth function of the other axes. Without a slope to extrapolate with, no axis is flat.
    const Point spread = times(factors, chart.spread);
    const double flat = degree < 1 ? -1 : 1e-5 * max(spread.x, spread.y);
    rank = spread.z > flat ? 3 : spread.y > flat ? 2 : spread.x > 0 ? 1 : 0;
    factors = times(factors, {rank > 0 ? 1.0 : 0.0, rank > 1 ? 1.0 : 0.0, rank > 2 ? 1.0 : 0.0});
  }

  [[nodiscard]] RBFMAP_KERNEL Point at_centre(Point point) const { return times(factors, chart.local(point)); }
  [[nodiscard]] RBFMAP_KERNEL Point at_site(Point local) const { return times(factors, local); }

  [[nodiscard]] RBFMAP_KERNEL double diagonal(Vertex centre) const
  {
    return smoothing_at(inputs.smoothing, inputs.member_offsets, centre);
  }

  template <class Use>
  RBFMAP_KERNEL void with_kernel(const Use &use) const
  {
    const double unit = inputs.relative_length ? 1 : chart.size() * chart.size();
    visit_any(inputs.basis, [&](auto phi) { use([=](double r2) { return phi(unit * r2); }); });
  }
};

/// The function r³ - εr with a linear polynomial, in the chart's own dimensions. The part in r keeps two centres that
/// lie close together from being read as a steep slope.
struct AutomaticFunction {
  const Chart &chart;
  int rank = chart.dimensions;
  double spacing = chart.spacing(chart.base);
  /// The part in r rules below 0.6 spacings, so it acts on close pairs and not on neighbours.
  double epsilon = spacing * spacing / 3;

  RBFMAP_KERNEL explicit AutomaticFunction(const Chart &own_chart) : chart(own_chart) {}

  [[nodiscard]] RBFMAP_KERNEL Point at_site(Point foot) const
  {
    // Farther out, the kernel's terms would cancel to round-off.
    return clamp(kept(foot), 1e3);
  }

  [[nodiscard]] RBFMAP_KERNEL Point kept(Point u) const
  {
    return {rank > 0 ? u.x : 0, rank > 1 ? u.y : 0, rank > 2 ? u.z : 0};
  }

  /// How far a point lies off the fitted surface, in widths of the band; 0 if the chart keeps that axis.
  [[nodiscard]] RBFMAP_KERNEL double relief(Point local, Point foot) const
  {
    if (rank != chart.base || rank == 3) {
      return 0;
    }
    const Height &height = chart.heights[rank - 1];
    const double width = height.high - height.low;
    return width > 1e-6 ? clamp((along(local, rank) - height.at(rank, foot)) / width, -1e6, 1e6) : 0;
  }

  /// Separates centres that coincide once an axis is left out.
  [[nodiscard]] RBFMAP_KERNEL double diagonal() const { return 1e-8 * epsilon * spacing; }

  /// Derivatives are taken times this length, over which the part in r is rounded off.
  [[nodiscard]] RBFMAP_KERNEL double step() const { return 0x1p-8 * spacing; }

  /// The kernel's gradient over the offset from its centre.
  [[nodiscard]] RBFMAP_KERNEL double slope(double r2) const
  {
    const double r = plain_root(r2 + 1e-300);
    return 3 * r - plain_quotient(epsilon, max(r, step()));
  }

  [[nodiscard]] RBFMAP_KERNEL double kernel(double r2) const { return plain_root(r2 + 1e-300) * (r2 - epsilon); }
};

} // namespace rbfmap::kernels
