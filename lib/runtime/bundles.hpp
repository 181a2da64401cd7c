#pragma once

#include <rbfmap/parallel/config.hpp>

#include <type_traits>

namespace rbfmap::kernels
{

/// Calls `run` with the number of components, as a type, that a kernel should keep in registers together.
template <class Run>
void with_bundle(int components, const Run &run)
{
  if (components == 1) {
    run(std::integral_constant<int, 1>{});
  } else if (components == 2 || components == 4) {
    run(std::integral_constant<int, 2>{});
  } else {
    run(std::integral_constant<int, 3>{});
  }
}

/// Calls `body(first)` for bundles that cover the components. The last may overlap the one before.
template <int Bundle, class Body>
RBFMAP_INLINE void for_each_bundle(int components, const Body &body)
{
  for (int done = 0; done < components; done += Bundle) {
    body(min(done, components - Bundle));
  }
}

} // namespace rbfmap::kernels
