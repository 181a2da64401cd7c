#pragma once

#include "cells/cell_kernels.hpp"
#include "spatial/tree_kernels.hpp"

namespace rbfmap
{

/// A straight piece of an element: a segment, a triangle, a quadrilateral or a tetrahedron. It has no padding.
struct Facet {
  Point corners[4];
  Point direction; ///< a unit vector along a segment, or normal to a surface
  double measure;
  Vertex element;
  int count; ///< of the corners

  [[nodiscard]] RBFMAP_KERNEL Point centre() const
  {
    Point sum;
    for (int k = 1; k < count; ++k) {
      sum = sum + (corners[k] - corners[0]);
    }
    return corners[0] + (1.0 / count) * sum;
  }

  [[nodiscard]] RBFMAP_KERNEL Box box() const
  {
    Box sum;
    for (int k = 0; k < count; ++k) {
      sum = sum + Box{corners[k], corners[k]};
    }
    return sum;
  }

  [[nodiscard]] RBFMAP_KERNEL double size() const { return std::sqrt(box().squared_diagonal()); }
};

/// The space that belongs to a facet. Side k holds corner k. Across a surface or a line, it halves the angle with the
/// neighbour, so that the facets share the space around them without gaps.
struct Prism {
  Point inward[4]; ///< unit vectors
  /// The facet beyond each side; or -1 if there is none, or it folds back.
  Vertex neighbors[4];
};

struct FacetsView {
  const Facet *facets;
  const Prism *prisms;
  const Vertex *first;
  int dimension;
  /// Its points are the facets' centres, and its boxes hold the whole facets.
  TreeView tree;
  const Vertex *order;
  const Box *boxes; ///< of each facet, in the tree's order
};

struct Facets {
  int dimension = 0;
  Buffer<Facet> facets;
  Buffer<Vertex> first; ///< per element, and one more
  /// Per facet, for each of its four sides: the next side with the same nodes.
  Buffer<Vertex> neighbors;
  // Only after `FacetKernels::prepare_search`:
  Buffer<Prism> prisms;
  Tree tree;
  Buffer<Box> boxes;

  [[nodiscard]] Index size() const { return facets.size(); }
  [[nodiscard]] FacetsView view() const
  {
    return {facets.data(), prisms.data(), first.data(), dimension, tree.view(), tree.order.data(), boxes.data()};
  }
};

class FacetKernels
{
public:
  virtual ~FacetKernels() = default;

  /// The elements all have one dimension. `flawed` gets two that share a side, and face opposite ways.
  virtual Facets form(const Elements &elements, FlawedCell &flawed) = 0;

  /// There must be a facet.
  virtual void prepare_search(Facets &facets) = 0;

  /// 1 if the normals point out of what the facets enclose, -1 if they point into it, and 0 if that has no volume.
  virtual int find_facing(const Facets &facets) = 0;

  /// Sets `near_points` to 1 for those of some interleaved points that lie within a distance. If `near_values` is
  /// given, it does the same there for the values of the elements that they lie nearest to.
  virtual void mark_near(const Elements &elements, const Facets &facets, const double *points, double distance,
                         const Buffer<Vertex> &near_points, Vertex *near_values) = 0;
};

} // namespace rbfmap
