#pragma once

#include "instructions/packs.hpp"

namespace rbfmap::kernels
{

/// Makes the first terms of q orthonormal. Column k of the triangle keeps what was subtracted and, last, the factor
/// that normalised the rest: 0 for a term that the centres cannot tell from the earlier ones. Returns the number of the
/// others.
template <class AnyTeam>
RBFMAP_INLINE int orthonormalise(AnyTeam &team, Lanes q, int terms, int padded, Lanes triangle)
{
  int independent = 0;
  const auto inner = [&](int a, int b) { return team.sum(padded, [&](int j) { return q[a][j] * q[b][j]; }); };
  for (int k = 0; k < terms; ++k) {
    const double before = inner(k, k);
    double after = before;
    // A second pass removes the round-off of a first that took most of the term away.
    for (int pass = 0; pass < 2 && k > 0 && (pass == 0 || after < 0.1 * before); ++pass) {
      for (int earlier = 0; earlier < k; ++earlier) {
        const double part = inner(earlier, k);
        team.barrier();
        team.for_each(padded, 1, [&](int j, int) { q[k][j] -= part * q[earlier][j]; });
        team.single([&] { triangle[k][earlier] = part + (pass == 0 ? 0 : triangle[k][earlier]); });
        team.barrier();
      }
      after = inner(k, k);
    }
    const double factor = after > 1e-12 * before ? 1 / std::sqrt(after) : 0;
    team.barrier();
    team.for_each(padded, 1, [&](int j, int) { q[k][j] *= factor; });
    team.single([&] { triangle[k][k] = factor; });
    team.barrier();
    independent += factor > 0 ? 1 : 0;
  }
  return independent;
}

} // namespace rbfmap::kernels
