#pragma once

#include <rbfmap/parallel/config.hpp>

#include <cstdint>

namespace rbfmap
{

/// A fixed permutation of the 32-bit numbers that looks random, for choices that must repeat from run to run.
RBFMAP_INLINE std::uint32_t scramble(std::uint32_t value)
{
  constexpr std::uint32_t golden = 2654435769U; // 2^32 over the golden ratio; odd, so multiplying is invertible
  for (int round = 0; round < 3; ++round) {
    value = (value + 1) * golden;
    value ^= value >> 15;
  }
  return value;
}

} // namespace rbfmap
