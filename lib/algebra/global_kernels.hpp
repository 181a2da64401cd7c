#pragma once

#include "basis/basis.hpp"
#include "basis/monomials.hpp"
#include "runtime/buffer.hpp"

namespace rbfmap
{

/// A centre that stands for several vertices pulls as hard as all of them would. See `Centres::member_offsets`.
RBFMAP_INLINE double smoothing_at(double smoothing, const Vertex *member_offsets, Index centre)
{
  return member_offsets == nullptr ? smoothing : smoothing / (member_offsets[centre + 1] - member_offsets[centre]);
}

/// The matrices of an interpolant that spans all centres.
class GlobalKernels
{
public:
  virtual ~GlobalKernels() = default;

  /// matrix(i, j) = phi(|rows[i] - columns[j]|).
  virtual void assemble(Basis basis, Points rows, Points columns, Matrix matrix) = 0;

  /// result = (the matrix of `assemble`) weights, without forming that matrix. `workspace` grows as needed.
  virtual void evaluate(Basis basis, Points rows, Points columns, Matrix weights, Matrix result,
                        Buffer<double> &workspace) = 0;

  /// Adds up so many matrices of the result's shape, which lie one after the other without gaps.
  virtual void add_segments(const double *sums, Index segments, Matrix result) = 0;

  /// Adds `smoothing_at(value, offsets, i)` to the diagonal.
  virtual void add_to_diagonal(Matrix matrix, double value, const Vertex *offsets) = 0;

  /// y += that diagonal times x.
  virtual void add_smoothing(double value, const Vertex *offsets, Matrix x, Matrix y) = 0;

  /// matrix -= a bᵀ + b aᵀ, for a few columns in a and b; on the lower triangle only, if asked.
  virtual void subtract_symmetric(Matrix matrix, Matrix a, Matrix b, bool lower_only) = 0;

  /// A row of monomials per point.
  virtual void assemble_monomials(const Subspace &subspace, int degree, Points points, Matrix matrix) = 0;

  /// to = alpha from + beta to. With a beta of 0, `to` is not read.
  virtual void combine(double alpha, Matrix from, double beta, Matrix to) = 0;

  /// Between a matrix's rows at multiples of `step` and a matrix of those alone.
  virtual void take_rows(Matrix all, Index step, Matrix some) = 0;
  virtual void add_to_rows(Matrix some, Index step, Matrix all) = 0;

  /// Fixed pseudo-random numbers between -1 and 1.
  virtual void fill_noise(Matrix column) = 0;
  virtual double norm(Matrix column) = 0;
  virtual double dot(Matrix column, Matrix other) = 0;
};

} // namespace rbfmap
