#pragma once

// How kernels share out the components of a field. No component's result depends on the others that come with it.

#include <rbfmap/parallel.hpp>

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

template <class Body>
struct ValuesOfItems {
  int components;
  Body body;

  RBFMAP_KERNEL void operator()(Index item) const
  {
    for (int c = 0; c < components; ++c) {
      body(item, c);
    }
  }

  RBFMAP_KERNEL void operator()(Index c, Index item) const { body(item, static_cast<int>(c)); }
};

/// Calls `body(item, c)` for each component. On a GPU each call has a thread, so that a warp reads whole items.
template <class Body>
void for_each_value(const Executor &exec, const char *label, Range1D items, int components, const Body &body)
{
  const ValuesOfItems<Body> values{components, body};
#ifdef RBFMAP_GPU_BUILD
  parallel_for(exec, label, Range2D(components, items.size()), Flat{}, values);
#else
  parallel_for(exec, label, items.costing(items.cost * components), values);
#endif
}

} // namespace rbfmap::kernels
