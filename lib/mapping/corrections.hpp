#pragma once

// What changes a map's result afterwards, and so makes it nonlinear.

#include "methods/method.hpp"

namespace rbfmap
{

struct Limits {
  OperatorPtr ranges{};                    ///< from the input to the range of each result; null for `Options::bounds`
  std::optional<Buffer<double>> weights{}; ///< of a total to keep
  const double *reached = nullptr;         ///< see `Limited`
};

/// Clips the result, and gives back what that takes from its total (Bradley et al., SIAM J. Sci. Comput. 2019).
OperatorPtr keep_within_bounds(const Context &context, OperatorPtr map, Limits limits);

/// For the scaled-consistent constraints. The weights must last.
OperatorPtr keep_integral(const Context &context, OperatorPtr map, const Buffer<double> &source_weights,
                          const Buffer<double> &target_weights);

/// Ones if the values are null.
Buffer<double> copy_or_ones(Backend &backend, const double *values, Index count);

} // namespace rbfmap
