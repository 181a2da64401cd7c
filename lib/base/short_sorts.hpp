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

/// For a cluster's list. By counting each value's place, a warp's threads keep in step and a CPU uses its vectors.
RBFMAP_INLINE void counting_sort(Vertex *values, int count)
{
  constexpr int longest = 64;
  if (count > longest) {
    return insertion_sort(values, count);
  }
  Vertex unsorted[longest];
  for (int j = 0; j < count; ++j) {
    unsorted[j] = values[j];
  }
  constexpr int together = 8;
  for (int first = 0; first < count; first += together) {
    Vertex own[together];
    int places[together] = {};
    for (int k = 0; k < together; ++k) {
      own[k] = unsorted[min(first + k, count - 1)];
    }
    for (int j = 0; j < count; ++j) {
      for (int k = 0; k < together; ++k) {
        places[k] += unsorted[j] < own[k] + (j < first + k ? 1 : 0) ? 1 : 0;
      }
    }
    for (int k = 0; k < together; ++k) {
      if (first + k < count) {
        values[places[k]] = own[k];
      }
    }
  }
}

} // namespace rbfmap
