#pragma once

#include <rbfmap/parallel/config.hpp>

namespace rbfmap
{

/// An array whose items are not initialised. Clearing a kernel's long arrays of points can cost more than its work.
template <class T, int Size>
union Unset {
  RBFMAP_KERNEL Unset() {}

  RBFMAP_KERNEL T &operator[](int k) { return items[k]; }
  RBFMAP_KERNEL const T &operator[](int k) const { return items[k]; }

  T items[Size];
};

} // namespace rbfmap
