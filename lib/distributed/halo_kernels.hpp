#pragma once

#include "spatial/tree_kernels.hpp"

namespace rbfmap
{

/// Distances from a point to those of a tree; infinite where it has too few.
struct Reach {
  double nearest;
  double neighbors; ///< to the last of so many nearest points
  double leaves;    ///< to the box of the last of so many nearest leaves
};

/// Finds what a rank of a distributed mapping needs of the others.
class HaloKernels
{
public:
  virtual ~HaloKernels() = default;

  virtual Buffer<Reach> reach(const Tree &tree, const Buffer<Point> &queries, int neighbors, int leaves) = 0;
  virtual Flags mark_within(const Tree &tree, const Buffer<Ball> &balls) = 0;

  /// Multiplies each item's values by its weight.
  virtual void weigh(const Buffer<double> &weights, double *field, int components) = 0;
};

} // namespace rbfmap
