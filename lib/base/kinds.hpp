#pragma once

#include <rbfmap/options.hpp>

namespace rbfmap
{

constexpr bool is_scaled(Constraint constraint)
{
  return constraint == Constraint::ScaledConsistentSurface || constraint == Constraint::ScaledConsistentVolume;
}

constexpr bool is_global(Method method)
{
  return method == Method::GlobalDirect || method == Method::GlobalIterative;
}

} // namespace rbfmap
