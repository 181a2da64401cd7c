#pragma once

#include <rbfmap/options.hpp>

namespace rbfmap
{

constexpr bool is_scaled(Constraint constraint)
{
  return constraint == Constraint::ScaledConsistentSurface || constraint == Constraint::ScaledConsistentVolume;
}

/// Of the cells that a scaled-consistent constraint integrates over.
constexpr int corners_of(Constraint constraint, int dimensions)
{
  return dimensions + (constraint == Constraint::ScaledConsistentVolume ? 1 : 0);
}

constexpr bool is_global(Method method)
{
  return method == Method::GlobalDirect || method == Method::GlobalIterative;
}

/// Whether a method solves many small systems.
constexpr bool has_clusters(Method method)
{
  return method == Method::PumDirect || method == Method::Local;
}

} // namespace rbfmap
