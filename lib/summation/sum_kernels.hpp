#pragma once

#include "algebra/sparse_kernels.hpp"
#include "basis/basis.hpp"
#include "summation/plan_kernels.hpp"

namespace rbfmap
{

/// The three steps of a fast sum. Their matrices have a row per place, and up to `bundle` columns.
class SumKernels
{
public:
  static constexpr int bundle = 3;

  virtual ~SumKernels() = default;

  /// Gives the points their weights, and the grids' nodes those that stand for them. `workspace` grows as needed.
  virtual void spread(const Hierarchy &of, const NewtonTable *table, InputVectors at_points, Matrix weights,
                      Buffer<double> &workspace) = 0;

  virtual void interact(Basis basis, const Hierarchy &rows, const Hierarchy &columns, const Interactions &lists,
                        Matrix weights, Matrix sums, Buffer<double> &workspace) = 0;

  /// The transpose of `spread`. It uses up the sums.
  virtual void interpolate(const Hierarchy &of, const NewtonTable *table, Matrix sums, OutputVectors at_points) = 0;
};

} // namespace rbfmap
