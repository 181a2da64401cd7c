#pragma once

// How the clusters of a cover's rounds compete for the points.

#include "base/hash.hpp"
#include "clusters/membership.hpp"

namespace rbfmap::kernels
{

/// Per point: `covered`, or the highest priority that has claimed it. Later rounds outrank earlier ones.
using Claim = std::uint64_t;
inline constexpr Claim covered = ~Claim{0};

RBFMAP_INLINE Claim priority(int round, Vertex point)
{
  return Claim(round + 1) << 32 | scramble(point);
}

struct Claiming {
  double overlap;
  double margin; ///< see `Place::is_covered`
  int round;
  const Vertex *seeds; ///< may be null
};

/// Raises the claims on the points that clusters cover: to the priorities of their seeds, or else for good.
void claim_points(const Executor &exec, const Visits &visits, Claiming how, Claim *claims);

} // namespace rbfmap::kernels
