#pragma once

#include "distributed/route.hpp"
#include "mapping/geometry.hpp"

namespace rbfmap
{

/// All ranks' parts of a mesh, joined on the first.
struct GatheredMesh {
  /// Vertices of different ranks that coincide become one, unless a rank has several there itself, or they lie on two
  /// sides of a wall. It is collective.
  GatheredMesh(const Context &context, Geometry &own, const MeshFacts &facts);

  /// From the parts to the whole mesh, where loads add up and other values are averaged.
  [[nodiscard]] OperatorPtr fetching(bool loads) const { return loads ? adding : mean; }

  /// The way back, on which loads are shared and other values are copied.
  [[nodiscard]] OperatorPtr returning(bool loads) const { return transposed(fetching(!loads)); }

  std::unique_ptr<Geometry> whole; ///< null on the other ranks
  std::shared_ptr<Route> route;
  OperatorPtr adding;
  OperatorPtr mean;
};

} // namespace rbfmap
