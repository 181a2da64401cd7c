#pragma once

#include "basis/monomials.hpp"
#include "runtime/buffer.hpp"

namespace rbfmap
{

struct Span {
  /// The centres' principal axes without the flat ones, so that position, tilt and scale do not matter.
  Subspace subspace;
  /// How far the sites are from the point, line or plane that the centres span, as a root mean square. It is 0 if
  /// that is a negligible part of the centres' extent.
  double unspanned_distance = 0;
};

/// The sites decide only whether a thin axis counts as flat.
Span find_span(Backend &backend, Points centres, const Box &bounds, Points sites, int degree);

/// The polynomials up to a degree that the centres can determine, orthonormal over the centres.
/// Terms that depend on earlier ones, as z² does on a sphere, are left out.
class PolynomialBasis
{
public:
  /// Degree -1 gives no polynomial.
  PolynomialBasis(Backend &backend, Points centres, const Subspace &subspace, int degree);

  [[nodiscard]] Index terms() const { return at_centres().columns; }
  [[nodiscard]] Matrix at_centres() const { return at_centres_.view(); }
  [[nodiscard]] MatrixBuffer at(Points points) const;
  [[nodiscard]] bool has_subspace(const Subspace &subspace) const;

  /// Subtracts the columns' least-squares polynomial; the first form keeps its coefficients.
  void remove_from(Matrix columns, Matrix coefficients) const;
  void remove_from(Matrix columns) { remove_from(columns, spare_.reshape(backend_, terms(), columns.columns)); }

private:
  Backend &backend_;
  Subspace subspace_;
  int degree_;
  MatrixBuffer spare_;
  MatrixBuffer at_centres_;
  std::array<MatrixBuffer, 2> rounds_; ///< from the monomials to these polynomials
};

} // namespace rbfmap
