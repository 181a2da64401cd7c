#pragma once

// The functions that clusters choose from, in coordinates in which the cluster has radius 1.
//
// Each is a Wendland function plus a share of the roughest one, C0. The share grows from rung to rung; it damps what
// the cluster's finest scales would amplify, and leaves the low-order terms that smooth fields depend on. The result
// still interpolates, and is still continuous.

#include "basis/elementary.hpp"

namespace rbfmap
{

enum class Family : std::uint8_t {
  /// The function that the options name.
  Explicit,
  /// C8, with a support of the whole mesh's size. It is nearly exact for polynomials up to degree 4.
  Flat,
  /// C6, with a fifth of that support. It guesses less wildly where the centres leave a polynomial undetermined.
  Modest,
};

inline constexpr int roughest_rung = 5;

struct LadderFunction {
  /// C8 without its terms 1 and r². Linear side conditions cancel those exactly, whereas in floating point they would
  /// swamp the terms that matter.
  RBFMAP_KERNEL static LadderFunction flat(double support, int rung)
  {
    LadderFunction result{support, {0, 0, 1287, -6435, 45045, 135135, 45045, 1287}, {0, -109824, -99840, -11520}};
    // Shares are measured against the terms in r⁴, r⁶ and r⁹ at the cluster's radius. The first only outweighs
    // round-off.
    const double p = 1 / support;
    const double r4 = 1287 * p * p * p * p;
    const double r6 = 6435 * p * p * p * p * p * p;
    const double r9 = 109824 * p * p * p * p * p * p * p * p * p;
    result.slope = pick(rung, 1e-5 * r9 + 3e-12 * r4, 0.1 * r9, 10 * r9, 100 * r9 + 0.03 * r6,
                        1000 * r9 + r6 + 0.03 * r4, 1e5 * r4);
    return result;
  }

  /// C6 whole, so it is positive definite without side conditions too.
  RBFMAP_KERNEL static LadderFunction modest(double support, int rung)
  {
    LadderFunction result{support, {1, -11, 66, -462, -1155, -231, 0, 0}, {1056, 704, 32, 0}};
    const double p = 1 / support;
    result.slope = 1056 * p * p * p * p * p * p * p * pick(rung, 3e-5, 1e-3, 0.03, 1, 30, 1e6);
    result.even_factors[0] += result.slope * support / 2;
    result.even_factors[1] += result.slope * support / 2;
    return result;
  }

  RBFMAP_KERNEL double operator()(double r2) const
  {
    const double p2 = min(r2 * inverse_square, 1.0);
    const double even = horner(p2, even_factors[0], even_factors[1], even_factors[2], even_factors[3], even_factors[4],
                               even_factors[5], even_factors[6], even_factors[7]);
    const double odd = horner(p2, odd_factors[0], odd_factors[1], odd_factors[2], odd_factors[3]);
    return even + std::sqrt(p2) * (p2 * p2 * p2 * odd - slope * support);
  }

  /// For the diagonal: it separates centres that coincide once a flat axis is left out.
  [[nodiscard]] RBFMAP_KERNEL double nugget() const { return 1e-10 * slope; }

  double support;
  double even_factors[8]; ///< the factors of 1, p², p⁴, ..., with p = r / support
  double odd_factors[4];  ///< the factors of p⁷, p⁹, ...
  double inverse_square = 1 / (support * support);
  double slope = 0; ///< of the C0 part, at r = 0

private:
  RBFMAP_KERNEL static double pick(int rung, double a, double b, double c, double d, double e, double roughest)
  {
    return rung == 0 ? a : rung == 1 ? b : rung == 2 ? c : rung == 3 ? d : rung == 4 ? e : roughest;
  }
};

} // namespace rbfmap
