#pragma once

#include "spatial/tree_kernels.hpp"

namespace rbfmap
{

/// Central differences around some points.
struct Differences {
  int dimensions = 3;
  int order = 2;            ///< 2 or 4, with as many probes along each axis; or 1 if they hold derivatives already
  double relative_step = 0; ///< in spacings
  Index points = 0;
  Buffer<double> steps{};
  /// Per point, the rows of the matrix that turns its derivatives along the axes into the gradient; empty for none.
  Buffer<Point> projections{};

  [[nodiscard]] Index probes() const { return points * dimensions * order; }
};

class SlopeKernels
{
public:
  virtual ~SlopeKernels() = default;

  /// The logarithm of each spacing, and the least and the largest of those in x. One that is 0 gets `otherwise`.
  virtual Box take_logarithms(const Buffer<Nearby> &found, double otherwise, double *logarithms) = 0;

  virtual Buffer<double> interleave(Points points, int dimensions) = 0;

  /// The steps hold the logarithms of the spacings, which are clamped to a range. Returns interleaved points.
  virtual Buffer<double> place_probes(Points points, double least, double largest, const Differences &differences) = 0;

  /// `feet` is where the probes land on the centres' curve, surface or volume. If the values will come from those
  /// feet too, the projections also undo the stretch between probes and feet.
  virtual void fit(const double *feet, bool unstretches, Differences &differences) = 0;

  virtual void differentiate(const Differences &differences, const double *at_probes, double *slopes,
                             int components) = 0;
};

} // namespace rbfmap
