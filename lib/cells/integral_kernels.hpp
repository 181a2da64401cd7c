#pragma once

#include "algebra/assembly_kernels.hpp"
#include "cells/elements.hpp"
#include "cells/overlaps.hpp"

namespace rbfmap
{

/// What a density is multiplied with before it is integrated over an element.
enum class Functions {
  Constant, ///< for a value per cell
  Nodal,
  Corners, ///< the linear ones, also in a quadratic element
  Duals,   ///< of the linear ones: their integral with a linear field is its value at the corner, times the weight
};

/// The integrals of a mesh's functions.
struct Moments {
  int stride = 0;
  Buffer<double> of_elements; ///< `stride` each
  /// A row per value. The first column is its weight; see `Ledger` for all.
  Buffer<double> columns;
};

/// The columns that turn a field into its totals, three to a block.
enum class Ledger {
  Totals = 1,   ///< the weight, the lost part of that, and 0
  Moments = 2,  ///< then the first moments of the weight
  Pressure = 4, ///< as `Totals`, then the force, its moment, and its lost part
};

/// A mesh in an integration.
struct Integrand {
  const Elements &elements;
  Functions functions;

  /// Of any element.
  [[nodiscard]] int most_functions() const
  {
    return functions == Functions::Constant ? 1
           : functions == Functions::Nodal  ? elements.stride
                                            : min(elements.stride, 1 << elements.dimension);
  }
};

/// A box within an element, in coordinates that run from 0 to 1 in a simplex too.
struct Parcel {
  Point low{};
  Point size{1, 1, 1};
  Index element = 0;

  [[nodiscard]] RBFMAP_KERNEL bool is_whole() const { return size.x * size.y * size.z == 1; }
};

/// Integrates over elements.
class IntegralKernels
{
public:
  virtual ~IntegralKernels() = default;

  /// Without shares, nothing is lost.
  virtual Moments find_moments(Integrand mesh, Ledger ledger, const Share *shares) = 0;

  /// Lists the quadrature points of parcels, interleaved. The matrix integrates values there. For a pressure, it has a
  /// row per value and axis, and `signs` may turn each element's normal.
  virtual Csr sample(Integrand target, const Buffer<Parcel> &parcels, bool is_pressure, const double *signs,
                     Buffer<double> &points) = 0;

  /// Keeps the values at the corners, and gives each other node the mean of those that it lies between.
  virtual Csr fill_between_corners(const Elements &elements) = 0;

  /// Of the sums of a matrix's rows, it keeps those of the values whose elements are all covered. The others get their
  /// weight. Returns whether the two differ beyond round-off anywhere.
  virtual bool keep_row_sums(double *sums, const Elements &elements, const Buffer<double> &covered,
                             const double *weights) = 0;

  /// A 1 for each value of a covered element, and otherwise 0.
  virtual Buffer<double> find_reached(const Elements &elements, const Buffer<double> &covered) = 0;
};

} // namespace rbfmap
