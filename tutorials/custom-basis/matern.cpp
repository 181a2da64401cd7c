#include <rbfmap/basis.hpp>

/// The Matérn function of order 5/2. r is the distance over shape-parameter.
struct Matern {
  static constexpr int definite_from_degree = -1; // positive definite without a polynomial

  RBFMAP_KERNEL double operator()(double r) const { return (1 + r + r * r / 3) * std::exp(-r); }
};

RBFMAP_EXPORT_BASIS(Matern)
