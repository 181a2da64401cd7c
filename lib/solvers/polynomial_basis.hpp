#pragma once

#include "backend/buffer.hpp"

namespace rbfmap
{

/// The polynomials up to a degree that the centres can determine, orthonormal over the centres.
///
/// They are built in the centres' principal axes without the flat ones, so position, tilt and scale do not matter.
/// Terms that depend on earlier ones, as z² does on a sphere, are left out.
class PolynomialBasis
{
public:
  /// Degree -1 gives no polynomial.
  PolynomialBasis(Backend &backend, Points centres, const Box &bounds, Points sites, int degree);

  [[nodiscard]] Index terms() const { return at_centres().columns; }
  [[nodiscard]] Matrix at_centres() const { return at_centres_.view(); }
  [[nodiscard]] Matrix at_sites() const { return at_sites_.view(); }

  /// How far the sites are from the point, line or plane that the centres span, as a root mean square. It is 0 if
  /// that is a negligible part of the centres' extent.
  [[nodiscard]] double unspanned_distance() const { return unspanned_distance_; }

  /// Subtracts the columns' least-squares polynomial; the first form keeps its coefficients.
  void remove_from(Matrix columns, Matrix coefficients) const;
  void remove_from(Matrix columns) { remove_from(columns, spare_.reshape(backend_, terms(), columns.columns)); }

private:
  Backend &backend_;
  MatrixBuffer spare_;
  MatrixBuffer at_centres_;
  MatrixBuffer at_sites_;
  double unspanned_distance_ = 0;
};

} // namespace rbfmap
