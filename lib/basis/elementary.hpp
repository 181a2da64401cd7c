#pragma once

// log and exp without branches or calls, which compilers vectorise; glibc's are vectorised only under -ffast-math.

#include "instructions/intrinsics.hpp"

#include <rbfmap/parallel/config.hpp>

#include <bit>
#include <cmath>
#include <cstdint>

namespace rbfmap
{

/// c0 + x (c1 + x (...)).
template <class... Rest>
RBFMAP_INLINE double horner([[maybe_unused]] double x, double first, Rest... rest)
{
  if constexpr (sizeof...(Rest) == 0) {
    return first;
  } else {
    return first + x * horner(x, rest...);
  }
}

namespace elementary
{
// ln 2 in two parts. The first has 32 bits, so its product with an exponent is exact.
inline constexpr double ln2_high = 0x1.62e42fee00000p-1;
inline constexpr double ln2_low = 0x1.a39ef35793c76p-33;
} // namespace elementary

/// ln x for finite x >= 0, within 2 units in the last place. It is finite at 0, so that x ln x needs no branch.
RBFMAP_INLINE double finite_log(double x)
{
  x += 0x1p-1022;
  // x = 2^e m with m between the square roots of 1/2 and 2; ln m = 2 artanh s.
  constexpr std::uint64_t one = 0x3ff0000000000000;
  constexpr std::uint64_t root_half = 0x3fe6a09e667f3bcd;
  const auto bits = std::bit_cast<std::uint64_t>(x);
  const std::uint64_t biased = (bits + (one - root_half)) >> 52;
  const auto m = std::bit_cast<double>(bits + one - (biased << 52));
  const double e = std::bit_cast<double>(biased | 0x4330000000000000) - (0x1p52 + 1023);
  const double s = plain_quotient(m - 1, m + 1);
  const double z = s * s;
  const double tail =
      z * horner(z, 2.0 / 3, 2.0 / 5, 2.0 / 7, 2.0 / 9, 2.0 / 11, 2.0 / 13, 2.0 / 15, 2.0 / 17, 2.0 / 19, 2.0 / 21);
  return e * elementary::ln2_high + (2 * s + (s * tail + e * elementary::ln2_low));
}

/// exp x for |x| <= 700, within 2 units in the last place.
RBFMAP_INLINE double bounded_exp(double x)
{
#ifdef RBFMAP_GPU_CODE
  return exp(x);
#else
  // x = k ln 2 + r. Adding 1.5 * 2^52 rounds to an integer, and leaves it in the low bits.
  const double shifted = x * 0x1.71547652b82fep0 + 0x1.8p52;
  const double k = shifted - 0x1.8p52;
  const double r = (x - k * elementary::ln2_high) - k * elementary::ln2_low;
  const double series = horner(r, 1.0, 1.0, 1.0 / 2, 1.0 / 6, 1.0 / 24, 1.0 / 120, 1.0 / 720, 1.0 / 5040, 1.0 / 40320,
                               1.0 / 362880, 1.0 / 3628800, 1.0 / 39916800, 1.0 / 479001600, 1.0 / 6227020800);
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(series) + (std::bit_cast<std::uint64_t>(shifted) << 52));
#endif
}

} // namespace rbfmap
