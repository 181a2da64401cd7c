#pragma once

#include "runtime/buffer.hpp"

#include <optional>

namespace rbfmap
{

/// A balanced k-d tree without pointers. Node 1 is the root, node k has the children 2k and 2k + 1, and the leaves
/// hold `leaf_size` consecutive points each, so the nodes after the last point are empty.
struct TreeView {
  static constexpr int leaf_size = 16;

  Points points;
  const Box *boxes = nullptr;
  Vertex first_leaf = 1;
  Vertex start = 1; ///< the node that `visit_by_gap` searches first, and then climbs from

  /// For a search near one of the points. It measures one box on each level in place of two.
  [[nodiscard]] RBFMAP_KERNEL TreeView around(Vertex point) const
  {
    return {points, boxes, first_leaf, first_leaf + point / leaf_size};
  }
};

struct Tree {
  PointBuffer points;   ///< in the tree's order
  Buffer<Vertex> order; ///< for each of them, its number in the input
  Buffer<Box> boxes;
  /// The sum of the leaves' squared diagonals when the order was found. 0 until `refit` has needed it.
  double first_extent = 0;

  [[nodiscard]] Index size() const { return points.size(); }
  [[nodiscard]] Box bounds() const { return boxes.read(1); }
  [[nodiscard]] TreeView view() const { return {points.view(), boxes.data(), static_cast<Vertex>(boxes.size() / 2)}; }
};

enum class Closeness {
  Identical,
  /// A handful of points that are far closer to each other than to any other, as copies rounded differently are.
  Twins,
  /// The same with a far smaller gap, for a mesh whose cells each have their own, slightly shifted vertices.
  Copies,
};

/// A number from 0 for each of a tree's points, shared by those that belong together.
struct Labels {
  Buffer<Vertex> of_point;
  Index count = 0;
};

/// A tree's point that is nearest to a query, or nearly so.
struct Nearby {
  Point at{};
  double distance = infinity;
  double spacing = 0; ///< from that point to the fourth next, or to the last if there are fewer
};

/// Builds and searches spatial indices. No tree is empty.
class TreeKernels
{
public:
  virtual ~TreeKernels() = default;

  virtual Tree build(Points points) = 0;

  /// The order of a tree of the first points, continued by the others as they are. It has no boxes.
  virtual Tree extend(const Tree &first, Points all) = 0;

  /// The tree of points that have moved, and are given in the order of `before`. Nothing, if that no longer suits them.
  virtual std::optional<Tree> refit(const Tree &before, PointBuffer moved) = 0;

  /// Whether each vertex would still count as a twin of the others at its point of the tree.
  virtual bool are_still_twins(const Tree &tree, Points vertices, const Buffer<Vertex> &point_of) = 0;

  /// For each query, the position of the nearest point in the tree.
  virtual Buffer<Vertex> nearest(const Tree &tree, Points queries) = 0;

  virtual Buffer<Nearby> survey(const Tree &tree, Points queries) = 0;

  /// The geometric mean distance from a point to the next, over a sample. The points are distinct; one has spacing 1.
  virtual double spacing(const Tree &tree) = 0;

  /// A quick test that is true whenever `label_duplicates` would find identical points or twins.
  virtual bool may_have_duplicates(const Tree &tree) = 0;
  /// Whether most of a sample of points have copies.
  virtual bool consists_of_copies(const Tree &tree) = 0;
  virtual Labels label_duplicates(const Tree &tree, Closeness closeness) = 0;
};

} // namespace rbfmap
