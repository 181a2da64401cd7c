#pragma once

#include "spatial/tree_kernels.hpp"

namespace rbfmap
{

/// A vertex on the rank that works with it.
struct Item {
  Point at;
  /// Where its values are: the rank that holds it, and its place in that rank's compact arrays.
  std::int32_t rank;
  Vertex index;
};

/// A few boxes around one rank's part of a mesh.
struct Region {
  static constexpr int most_parts = 64;

  Box whole;
  Box parts[most_parts];
  Index points = 0;
  Index unused = 0; ///< instead of padding
};

/// A ball that touches a rank's region.
struct RankContact {
  Vertex ball;
  std::int32_t rank;
};

/// Distances from a point to those of a tree; infinite where it has too few.
struct Distances {
  double nearest;
  double neighbors; ///< to the last of so many nearest points
  double leaves;    ///< to the box of the last of so many nearest leaves
};

/// How a rank's items get their values.
struct ItemSources {
  Buffer<Vertex> own;    ///< for each item, its place in this rank's arrays, or -1
  Buffer<Vertex> local;  ///< the items that have such a place
  Buffer<Vertex> remote; ///< those that other ranks hold
};

/// Finds what a rank of a distributed mapping needs of the others.
class HaloKernels
{
public:
  virtual ~HaloKernels() = default;

  virtual Buffer<Item> make_items(Points points, int rank) = 0;
  virtual PointBuffer points_of(const Buffer<Item> &items) = 0;
  /// Three interleaved ones each.
  virtual Buffer<double> coordinates_of(const Buffer<Item> &items) = 0;
  virtual Buffer<Item> pick(const Buffer<Item> &items, const Buffer<Vertex> &chosen) = 0;

  /// The items whose points of the tree lie in any of the balls, in their order.
  virtual Buffer<Vertex> find_within(const Tree &tree, const Buffer<Vertex> &position_of,
                                     const Buffer<Ball> &balls) = 0;

  /// Gives a negative rank to the items whose centre is not flagged.
  virtual void drop_unused(const Buffer<Item> &items, const Buffer<Vertex> &centre_of, const Flags &used) = 0;

  virtual ItemSources find_sources(const Buffer<Item> &items, int rank) = 0;

  virtual Buffer<Distances> reach(const Tree &tree, const Buffer<Point> &queries, int neighbors, int leaves) = 0;

  /// For each point, the rank whose boxes are nearest; `own` if it is among those.
  virtual Buffer<Vertex> nearest_ranks(const Buffer<Region> &regions, int own, const Buffer<Point> &points) = 0;

  /// By ball and then by rank, but for the rank `excluded`.
  virtual Buffer<RankContact> find_contacts(const Buffer<Region> &regions, int excluded, const Buffer<Ball> &balls) = 0;

  /// Divides each value by its total.
  virtual void divide(const Buffer<double> &values, const double *totals) = 0;
};

} // namespace rbfmap
