#include <rbfmap/basis.hpp>

struct Exponential {
  RBFMAP_KERNEL double operator()(double r) const { return std::exp(-r); }
};

RBFMAP_EXPORT_BASIS(Exponential)
