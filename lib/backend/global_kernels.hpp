#pragma once

#include "backend/buffer.hpp"
#include "basis/basis.hpp"
#include "basis/monomials.hpp"

namespace rbfmap
{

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

  /// Adds `value` to the diagonal, divided by offsets[i + 1] - offsets[i] if there are offsets.
  virtual void add_to_diagonal(Matrix matrix, double value, const Vertex *offsets) = 0;

  /// matrix -= a bᵀ + b aᵀ, for a few columns in a and b; on the lower triangle only, if asked.
  virtual void subtract_symmetric(Matrix matrix, Matrix a, Matrix b, bool lower_only) = 0;

  /// A row of monomials per point.
  virtual void assemble_monomials(const Frame &frame, int degree, Points points, Matrix matrix) = 0;

  /// to = alpha from + beta to. With a beta of 0, `to` is not read.
  virtual void combine(double alpha, Matrix from, double beta, Matrix to) = 0;

  /// Fixed pseudo-random numbers between -1 and 1.
  virtual void fill_noise(Matrix column) = 0;
  virtual double norm(Matrix column) = 0;
};

} // namespace rbfmap
