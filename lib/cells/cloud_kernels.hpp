#pragma once

#include "cells/overlap_kernels.hpp"

namespace rbfmap
{

struct CloudCover {
  Buffer<double> covered;     ///< 1 or 0 for each element
  double source_coverage = 0; ///< as a share of the points
  double target_coverage = 0;
  bool has_two_skins = false; ///< whether the points lie on both sides of the elements
};

/// Finds which part of a mesh some bare points describe. A wall's points may cover one face of a solid.
class CloudKernels
{
public:
  virtual ~CloudKernels() = default;

  /// Whether the points fill a solid, or only lie at its boundary.
  virtual bool fills(const Tree &points, const Elements &solid, const Facets &boundary) = 0;

  /// The points are distinct.
  virtual CloudCover find_cover(const Tree &points, const Elements &elements, const Facets &facets, Reach reach) = 0;
};

} // namespace rbfmap
