#pragma once

// One element's shape functions and geometry, for use inside kernels.

#include "base/unset.hpp"
#include "cells/elements.hpp"

namespace rbfmap::kernels
{

/// The derivatives of the position by the reference coordinates.
struct Jacobian {
  Point tangents[3];

  /// Along a line, or normal to a surface. Its length is the measure of the tangents. A volume has it in x, with a
  /// sign.
  [[nodiscard]] RBFMAP_KERNEL Point extent(int dimension) const
  {
    const Point normal = cross(tangents[0], tangents[1]);
    return dimension == 1 ? tangents[0] : dimension == 2 ? normal : Point{dot(normal, tangents[2])};
  }

  /// The rows of the pseudo-inverse, or 0 if there is none.
  [[nodiscard]] RBFMAP_KERNEL Jacobian inverse(int dimension) const
  {
    const Point third = dimension == 3 ? tangents[2] : cross(tangents[0], tangents[1]);
    const Point first = dimension == 1 ? tangents[0] : cross(tangents[1], third);
    const double volume = dot(first, tangents[0]);
    const double factor = std::fabs(volume) > 1e-100 ? 1 / volume : 0;
    return {{factor * first, factor * cross(third, tangents[0]),
             (dimension == 3 ? factor : 0) * cross(tangents[0], tangents[1])}};
  }

  RBFMAP_KERNEL Point operator*(Point x) const
  {
    return {dot(tangents[0], x), dot(tangents[1], x), dot(tangents[2], x)};
  }
};

/// The normal of a line in 2D lies to its right.
RBFMAP_INLINE Point normal_of(Point extent, int dimension)
{
  return dimension == 1 ? Point{extent.y, -extent.x} : extent;
}

/// The values of the first `count` shape functions: of all nodes, or the linear ones of the corners. There must
/// be room for four.
RBFMAP_INLINE void evaluate(const Shape &shape, Point u, int count, double *values)
{
  if (count == shape.corners && (shape.dimension < 3 || count == 8)) { // the commonest, written out
    const double twist = count >= 4 ? u.x * u.y : 0;
    values[0] = 1 - u.x - u.y + twist;
    values[1] = u.x - twist;
    values[2] = count >= 4 ? twist : u.y;
    values[3] = u.y - twist;
    for (int k = 0; k < 4 && count == 8; ++k) {
      values[k + 4] = u.z * values[k];
      values[k] -= values[k + 4];
    }
    return;
  }
  const double first = 1 - u.x - (shape.simplex_axes > 1 ? u.y : 0) - (shape.simplex_axes > 2 ? u.z : 0);
  for (int k = 0; k < count; ++k) {
    const int bits = shape.factors[k];
    values[k] = ((bits & 1) != 0 ? first : 1) * ((bits & 2) != 0 ? u.x : 1) * ((bits & 4) != 0 ? 1 - u.y : 1) *
                ((bits & 8) != 0 ? u.y : 1) * ((bits & 16) != 0 ? 1 - u.z : 1) * ((bits & 32) != 0 ? u.z : 1);
  }
  // A further node's product is scaled to 1 there. The nodes that it lies between give up what they had at its place.
  for (int k = shape.corners; k < count; ++k) {
    const bool is_on_base = shape.is_pyramid && (shape.factors[k] & 32) == 0;
    values[k] *= shape.parent_count[k] * shape.parent_count[k] * (is_on_base ? 1 - u.z : 1);
  }
  for (int k = count - 1; k >= shape.corners; --k) {
    const double share = values[k] / shape.parent_count[k];
    for (int j = 0; j < k; ++j) {
      values[j] -= (shape.parents[j] & ~shape.parents[k]) == 0 ? shape.parent_count[j] * share : 0;
    }
  }
}

/// The position in an element with straight edges: a bilinear base, and what each of its terms gains up to the top.
struct StraightMap {
  Point along_u;
  Point along_v;
  Point twist;
  Point gains[4]; ///< of the first node and of those three; 0 without a height

  [[nodiscard]] RBFMAP_KERNEL Point on_base(Point u) const { return u.x * along_u + u.y * (along_v + u.x * twist); }
  [[nodiscard]] RBFMAP_KERNEL Point rise(Point u) const
  {
    return gains[0] + u.x * gains[1] + u.y * (gains[2] + u.x * gains[3]);
  }

  [[nodiscard]] RBFMAP_KERNEL Jacobian in_solid(Point u) const
  {
    const Point twisted = twist + u.z * gains[3];
    return {{along_u + u.z * gains[1] + u.y * twisted, along_v + u.z * gains[2] + u.x * twisted, rise(u)}};
  }

  /// Of the parallelepipeds between the edges and the twist of the three faces at the first node. 0 if those are flat.
  [[nodiscard]] RBFMAP_KERNEL double volume_under_faces() const
  {
    return std::fabs(dot(cross(along_u, along_v), twist)) + std::fabs(dot(cross(along_u, gains[0]), gains[1])) +
           std::fabs(dot(cross(along_v, gains[0]), gains[2]));
  }

  /// Of the terms that an affine map lacks.
  [[nodiscard]] RBFMAP_KERNEL double squared_warp() const
  {
    return dot(twist, twist) + dot(gains[1], gains[1]) + dot(gains[2], gains[2]) + dot(gains[3], gains[3]);
  }
};

/// A point of the reference element near u, so that no shape function is extrapolated.
RBFMAP_INLINE Point keep_inside(Point u, int simplex_axes)
{
  u = {clamp(u.x, 0, 1), clamp(u.y, 0, 1), clamp(u.z, 0, 1)};
  const double sum = u.x + (simplex_axes > 1 ? u.y : 0) + (simplex_axes > 2 ? u.z : 0);
  return sum > 1 ? Point{u.x / sum, u.y / sum, simplex_axes > 2 ? u.z / sum : u.z} : u;
}

/// Positions count from the first node, in a unit of the element's own size, so that nothing cancels or overflows.
class Element
{
public:
  RBFMAP_KERNEL Element(const ElementsView &mesh, Index number)
      : shape(mesh.shape(number)), origin(mesh.points[mesh.nodes[number * mesh.stride]]), shapes_(*mesh.shapes)
  {
    for (int k = 0; k < shape.nodes; ++k) {
      nodes_[k] = mesh.points[mesh.nodes[number * mesh.stride + k]] - origin;
      unit = max(unit, max(std::fabs(nodes_[k].x), max(std::fabs(nodes_[k].y), std::fabs(nodes_[k].z))));
    }
    per_unit_ = unit > 0 ? 1 / unit : 0;
    for (int k = 0; k < shape.nodes; ++k) {
      nodes_[k] = per_unit_ * nodes_[k];
    }
    is_straight_ = !shape.is_quadratic();
    has_height_ = shape.dimension == 3;
    const bool has_square = shape.simplex_axes == 1 && shape.dimension > 1;
    StraightMap &map = straight;
    map.along_u = nodes_[1];
    map.along_v = shape.dimension > 1 ? nodes_[has_square ? 3 : 2] : Point{};
    map.twist = has_square ? nodes_[2] - nodes_[1] - nodes_[3] : Point{};
    if (is_straight_ && has_height_) {
      const Point top = nodes_[has_square ? 4 : 3];
      const bool has_top = shape.corners > 5;
      const Point top_u = has_top ? nodes_[has_square ? 5 : 4] - top : shape.is_pyramid ? Point{} : map.along_u;
      const Point top_v = has_top ? nodes_[shape.corners - 1] - top : shape.is_pyramid ? Point{} : map.along_v;
      map.gains[0] = top;
      map.gains[1] = top_u - map.along_u;
      map.gains[2] = top_v - map.along_v;
      map.gains[3] = (shape.corners == 8 ? nodes_[6] - top - top_u - top_v : Point{}) - map.twist;
    }
  }

  /// `values` gets the shape functions.
  RBFMAP_KERNEL Point position(Point u, double *values) const
  {
    evaluate(shape, u, shape.nodes, values);
    if (is_straight_) {
      return straight.on_base(u) + (has_height_ ? u.z * straight.rise(u) : Point{});
    }
    Point sum;
    for (int k = 1; k < shape.nodes; ++k) {
      sum = sum + values[k] * nodes_[k];
    }
    return sum;
  }

  [[nodiscard]] RBFMAP_KERNEL Point global_position(Point u) const
  {
    double values[most_nodes];
    return origin + unit * position(u, values);
  }

  /// No function is more than quadratic along an axis, so central differences are exact.
  [[nodiscard]] RBFMAP_KERNEL Jacobian jacobian(Point u) const
  {
    if (is_straight_ && has_height_) {
      return straight.in_solid(u);
    }
    if (is_straight_) {
      return {{straight.along_u + u.y * straight.twist, straight.along_v + u.x * straight.twist}};
    }
    Jacobian result;
    double values[most_nodes];
    for (int axis = 0; axis < shape.dimension; ++axis) {
      const Point step{axis == 0 ? 0.5 : 0, axis == 1 ? 0.5 : 0, axis == 2 ? 0.5 : 0};
      result.tangents[axis] = position(u + step, values) - position(u - step, values);
    }
    return result;
  }

  /// Of Gauss's rule, which is exact for a product of two shape functions where the element is not distorted.
  [[nodiscard]] RBFMAP_KERNEL static int rule_size(const Shape &shape)
  {
    return Shapes::rule_size(shape.dimension, rule_length(shape));
  }

  struct Sample {
    Point at;     ///< in reference coordinates
    Point extent; ///< of the point's part of the element, in the element's unit
  };

  [[nodiscard]] RBFMAP_KERNEL Sample sample(int k) const
  {
    const QuadraturePoint point = shape.dimension == 2 && is_straight_ // with constants, this rule is much faster
                                      ? shapes_.rule(2, shape.simplex_axes, 2, k)
                                      : shapes_.rule(shape.dimension, shape.simplex_axes, rule_length(shape), k);
    return {point.at, point.weight * jacobian(point.at).extent(shape.dimension)};
  }

  /// Whether it is a hexahedron or a wedge with straight edges, and no affine image of the reference one.
  [[nodiscard]] RBFMAP_KERNEL bool is_warped() const
  {
    return is_straight_ && has_height_ && !shape.is_pyramid && straight.squared_warp() > 1e-20;
  }

  /// Turns an extent into the mesh's unit.
  [[nodiscard]] RBFMAP_KERNEL double unit_measure() const
  {
    return unit * (shape.dimension > 1 ? unit : 1) * (shape.dimension > 2 ? unit : 1);
  }

  /// Finds the reference coordinates of points in the element, or of their feet on it.
  class Locator
  {
  public:
    RBFMAP_KERNEL explicit Locator(const Element &element)
        : element_(element), inverse_(element.jacobian(element.shape.centre).inverse(element.shape.dimension))
    {
      double values[most_nodes];
      middle_ = element.position(element.shape.centre, values);
    }

    /// `offset` counts from the element's origin. `values` gets the shape functions.
    RBFMAP_KERNEL Point operator()(Point offset, double *values) const
    {
      // Newton's method. The derivative at the centre serves for as long as it gains a digit per step.
      const Point wanted = element_.per_unit_ * offset;
      const Shape &shape = element_.shape;
      Jacobian inverse = inverse_;
      Point u = keep_inside(shape.centre + inverse * (wanted - middle_), shape.simplex_axes);
      double last = 1;
      for (int step = 0;; ++step) {
        const Point rest = wanted - element_.position(u, values);
        Point next = keep_inside(u + inverse * rest, shape.simplex_axes);
        if (squared_distance(next, u) < 1e-26 || step == 20) {
          return u;
        }
        if (squared_distance(next, u) > 1e-2 * last) {
          inverse = element_.jacobian(u).inverse(shape.dimension);
          next = keep_inside(u + inverse * rest, shape.simplex_axes);
        }
        last = squared_distance(next, u);
        u = next;
      }
    }

  private:
    const Element &element_;
    Jacobian inverse_;
    Point middle_;
  };

  const Shape &shape;
  Point origin;
  double unit = 0;
  StraightMap straight{};

private:
  RBFMAP_KERNEL static int rule_length(const Shape &shape) { return shape.is_quadratic() || shape.is_pyramid ? 3 : 2; }

  const Shapes &shapes_;
  double per_unit_;
  bool has_height_;
  bool is_straight_;
  Unset<Point, most_nodes> nodes_;
};

} // namespace rbfmap::kernels
