#pragma once

#include "base/points.hpp"

namespace rbfmap
{

/// For the short lists of one thread in a kernel.
RBFMAP_INLINE void insertion_sort(Vertex *values, int count)
{
  for (int k = 1; k < count; ++k) {
    const Vertex value = values[k];
    int place = k;
    for (; place > 0 && values[place - 1] > value; --place) {
      values[place] = values[place - 1];
    }
    values[place] = value;
  }
}

} // namespace rbfmap
