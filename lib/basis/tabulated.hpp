#pragma once

#include "basis/elementary.hpp"

#include <cstring>

namespace rbfmap
{

/// A function of the squared distance, as one polynomial per quarter of each octave. It stands for a user's function
/// in the preconditioner, whose kernels are compiled without it. For a smooth function it is exact to round-off.
struct Tabulated {
  static constexpr int terms = 12;
  static constexpr int pieces = 4 * 104;
  /// Bits of a double below those that number its piece.
  static constexpr int low_bits = 50;

  const double *factors = nullptr; ///< per piece, of Chebyshev's polynomials
  std::int64_t first_piece = 0;

  RBFMAP_KERNEL static std::int64_t bits_of(double value)
  {
    std::int64_t bits = 0;
    std::memcpy(&bits, &value, sizeof(bits));
    return bits;
  }

  RBFMAP_KERNEL double operator()(double r2) const
  {
    const std::int64_t bits =
        min(max<std::int64_t>(bits_of(r2) - (first_piece << low_bits), 0), (std::int64_t{pieces} << low_bits) - 1);
    const double t = static_cast<double>(bits & ((std::int64_t{1} << low_bits) - 1)) * 0x1p-49 - 1;
    const double *c = factors + (bits >> low_bits) * terms;
    double later = 0;
    double sum = 0;
    for (int k = terms - 1; k > 0; --k) { // Clenshaw's recurrence
      const double next = c[k] + 2 * t * sum - later;
      later = sum;
      sum = next;
    }
    return c[0] + t * sum - later;
  }
};

} // namespace rbfmap
