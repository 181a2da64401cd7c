#pragma once

#include "spatial/tree_kernels.hpp"
#include "summation/grid.hpp"

namespace rbfmap
{

/// The boxes of a tree, down to tiles, with their grids. A *place* is a point, or after those a node of a grid.
struct Hierarchy {
  static constexpr int tile = 64;
  /// Grids start at multiples of this, so that the threads which step together have one list.
  static constexpr int block = 32;
  /// The points of a box are added up in parts of this size.
  static constexpr int part = 2048;

  Index points = 0;
  Vertex first_tile = 1; ///< boxes are numbered as a tree's nodes
  Buffer<Grid> grids;
  Buffer<Vertex> is_used; ///< per box: whether any pair takes its grid

  Buffer<Index> first_place; ///< per box, and one more
  PointBuffer places;
  Buffer<Powers> powers;  ///< per place
  Buffer<Vertex> list_of; ///< per block of places: its box, or for points the number of boxes plus its tile
  Buffer<Vertex> used;    ///< the boxes that have places
  int most_nodes = 0;     ///< of a grid

  Buffer<Index> first_part;   ///< per box, and one more
  Buffer<Index> first_moment; ///< the same: each part has one per node
  Buffer<Vertex> box_of_part;
  Index moments = 0;
};

struct PlaceRange {
  Index first;
  Index count;
};

/// For each box and then each tile of one hierarchy, the places of another that it sums over.
struct Interactions {
  Buffer<Index> first;
  Buffer<PlaceRange> ranges;
  double pairs_per_place = 0;
};

/// A box of n points is interpolated to `digits + growth log10(n)` digits. Large boxes need more, since the errors of
/// their points add up, and they are few.
struct Accuracy {
  double digits;
  double growth;
};

/// Decides which boxes see each other through their grids. Swapping rows and columns gives the same pairs.
class SumPlanKernels
{
public:
  virtual ~SumPlanKernels() = default;

  /// Positions count from `origin`.
  virtual Hierarchy fit_grids(const Tree &tree, Point origin, Accuracy accuracy) = 0;

  /// Counts the ranges, and marks the grids that are used. The function is 0 beyond `support`.
  virtual Interactions count(const Hierarchy &rows, const Hierarchy &columns, double support) = 0;

  /// Gives places to the points and to the marked grids.
  virtual void lay_out(Hierarchy &hierarchy, const Tree &tree, Point origin, const NewtonTable *table) = 0;

  virtual void list(const Hierarchy &rows, const Hierarchy &columns, double support, Interactions &lists) = 0;
};

} // namespace rbfmap
