#pragma once

// Finds how the facets of two meshes overlap. docs/reference/cells.md gives the rules.

#include "cells/facet_kernels.hpp"

namespace rbfmap
{

/// Where a source's facet meets the target. It has no padding.
struct Contact {
  Point offset;      ///< from its centre to the foot
  double height = 0; ///< the part of that which is normal to the target
  double sign = 0;   ///< 1 if it faces as the target does there, -1 if the other way, and 0 if it is edge-on
  Vertex facet = -1; ///< of the target; none if it is out of reach
  int is_uncut = 0;  ///< whether all of it goes there
};

/// Of a source's element.
struct Share {
  double measure; ///< of its facets
  double pieces;  ///< the sum of their measures
  double found;   ///< the part of its load that reaches the target; 1 unless some of it lies beyond a rim
  double sign;    ///< turns its normal into the one that a pressure acts against
};

/// The pairs of facets that may overlap, by their source.
struct Overlaps {
  Buffer<Contact> contacts;
  Buffer<Index> first; ///< per source's facet, and one more
  Buffer<Vertex> sources;
  Buffer<Vertex> targets;
  Buffer<double> measures;
  Buffer<Share> shares;
  Buffer<double> covered; ///< the share of each target's element
  double source_coverage = 0;
  double target_coverage = 0;
  /// Whether two skins load a shell, but nothing tells which of them lies in front.
  bool guesses_front = false;
};

/// How far a source may lie off a target.
struct Reach {
  double distance;
  bool is_given; ///< Otherwise, it is at least a cell's size, and a sheet behind a far nearer one is left out.

  [[nodiscard]] RBFMAP_KERNEL bool holds(double height, double cell_size) const
  {
    return height <= max(distance, is_given ? 0 : cell_size);
  }
};

class OverlapKernels
{
public:
  virtual ~OverlapKernels() = default;

  /// Unless `sign` is 0, only facets meet whose directions agree once the source's is multiplied by it.
  virtual Overlaps find(const Facets &source, const Facets &target, int space, Reach reach, int sign) = 0;
};

} // namespace rbfmap
