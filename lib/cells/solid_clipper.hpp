#pragma once

// Cuts one solid element with another, for use inside kernels. Both count as their straight tetrahedra.

#include "cells/clipper.hpp"
#include "cells/element_search.hpp"
#include "instructions/packs.hpp"

namespace rbfmap::kernels
{

RBFMAP_INLINE double volume_of(const Point *c)
{
  return std::fabs(dot(cross(c[1] - c[0], c[2] - c[0]), c[3] - c[0])) / 6;
}

struct Tetrahedron {
  Point corners[4];
};

struct HalfSpace {
  Point normal;
  double level;

  /// From a plane through a point.
  RBFMAP_KERNEL static HalfSpace towards(Point inner, Point point, Point across)
  {
    const Point normal = (dot(across, inner - point) < 0 ? -1 : 1) * across;
    return {normal, dot(normal, point)};
  }

  [[nodiscard]] RBFMAP_KERNEL double height(Point point) const { return dot(normal, point) - level; }
};

/// What a plane leaves of a tetrahedron: nothing, a tetrahedron, or a prism that is three of them.
class Slice
{
public:
  RBFMAP_KERNEL Slice(const Tetrahedron &whole, const HalfSpace &side) : own_(whole)
  {
    double lowest = 0;
    RBFMAP_UNROLL
    for (int k = 0; k < 4; ++k) {
      heights_[k] = side.height(whole.corners[k]);
      inside_ += heights_[k] > 0 ? 1 : 0;
      lowest = min(lowest, heights_[k]);
    }
    if (inside_ > 0 && lowest == 0) {
      inside_ = 4;
    } else {
      put_inner_first<0, 1>();
      put_inner_first<2, 3>();
      put_inner_first<0, 2>();
      put_inner_first<1, 3>();
      put_inner_first<1, 2>();
    }
  }

  [[nodiscard]] RBFMAP_KERNEL int count() const { return inside_ == 0 ? 0 : inside_ == 1 || inside_ == 4 ? 1 : 3; }

  /// The same steps serve one, two and three corners inside.
  [[nodiscard]] RBFMAP_KERNEL Tetrahedron part(int number) const
  {
    if (inside_ == 4) {
      return own_;
    }
    const Point *c = own_.corners;
    const bool is_last = number == 2;
    const Point first = number == 0 ? c[0] : crossing(1, inside_);
    const Point second = inside_ == 3 && !is_last ? c[1] : crossing(is_last ? inside_ - 1 : 0, is_last ? 3 : inside_);
    return {{first, second, inside_ == 3 ? c[2] : crossing(0, inside_ + 1), inside_ == 2 ? c[1] : crossing(0, 3)}};
  }

private:
  template <int A, int B>
  RBFMAP_KERNEL void put_inner_first()
  {
    const bool swaps = heights_[A] <= 0 && heights_[B] > 0;
    const Point a = own_.corners[A];
    const Point b = own_.corners[B];
    const double height = heights_[A];
    own_.corners[A] = choose(swaps, b, a);
    own_.corners[B] = choose(swaps, a, b);
    heights_[A] = swaps ? heights_[B] : height;
    heights_[B] = swaps ? height : heights_[B];
  }

  RBFMAP_KERNEL static Point choose(bool takes_a, Point a, Point b) { return takes_a ? a : b; }

  /// It indexes no array by a variable, which would take that out of a GPU's registers.
  [[nodiscard]] RBFMAP_KERNEL Point crossing(int in, int out) const
  {
    const Point *c = own_.corners;
    const double *h = heights_;
    const double above = in == 0 ? +h[0] : in == 1 ? +h[1] : +h[2];
    const double below = out == 1 ? +h[1] : out == 2 ? +h[2] : +h[3];
    return between(choose(in == 0, c[0], choose(in == 1, c[1], c[2])), above,
                   choose(out == 1, c[1], choose(out == 2, c[2], c[3])), below);
  }

  Tetrahedron own_;
  double heights_[4];
  int inside_ = 0;
};

/// An element's tetrahedra. Positions count from an origin.
class Tetrahedra
{
public:
  RBFMAP_KERNEL Tetrahedra(const ElementsView &mesh, Index e, Point origin)
  {
    if (e < 0) {
      return;
    }
    corner_count = mesh.shape(e).corners;
    for (int k = 0; k < corner_count; ++k) {
      corners[k] = node_of(mesh, e, k) - origin;
    }
    split_element(mesh, e, [&](const int *nodes, int) {
      nodes_[count++] = static_cast<std::uint16_t>(nodes[0] | nodes[1] << 4 | nodes[2] << 8 | nodes[3] << 12);
    });
  }

  [[nodiscard]] RBFMAP_KERNEL int node(int i, int k) const { return nodes_[i] >> 4 * k & 15; }

  RBFMAP_KERNEL Tetrahedron operator[](int i) const
  {
    return {{corners[node(i, 0)], corners[node(i, 1)], corners[node(i, 2)], corners[node(i, 3)]}};
  }

  static constexpr int most = 6;

  int count = 0;
  int corner_count = 0;
  Point corners[most_corners];

private:
  std::uint16_t nodes_[most] = {};
};

/// A convex solid.
class Knife
{
public:
  RBFMAP_KERNEL void take(const Tetrahedron &tetrahedron)
  {
    const Point *c = tetrahedron.corners;
    RBFMAP_UNROLL
    for (int k = 0; k < 4; ++k) {
      sides_[k] = HalfSpace::towards(c[(k + 3) % 4], c[k], cross(c[(k + 1) % 4] - c[k], c[(k + 2) % 4] - c[k]));
    }
    count_ = 4;
  }

  /// Returns false unless the element is convex and its faces are flat. Whole, it leaves a fifth of the pieces.
  RBFMAP_KERNEL bool take(const Shape &shape, const Shapes &shapes, const Point *c)
  {
    constexpr double round_off = 1e-12; // of a corner's height, beside the middle's
    Point middle;
    for (int k = 0; k < shape.corners; ++k) {
      middle = middle + (1.0 / shape.corners) * c[k];
    }
    for (count_ = 0; count_ < shape.face_count; ++count_) {
      const std::uint8_t *face = shape.faces[count_].nodes;
      const int corners = shapes[shape.faces[count_].kind].corners;
      const HalfSpace side =
          HalfSpace::towards(middle, c[face[0]], cross(c[face[2]] - c[face[0]], c[face[corners - 1]] - c[face[1]]));
      const double least = round_off * side.height(middle);
      int inside = 0;
      int outside = 0;
      for (int k = 0; k < shape.corners; ++k) {
        inside += side.height(c[k]) > least ? 1 : 0;
        outside += side.height(c[k]) < -least ? 1 : 0;
      }
      if (outside > 0 || inside != shape.corners - corners) {
        return false;
      }
      sides_[count_] = side;
    }
    return true;
  }

  /// As bits: the tetrahedra that no side keeps out whole.
  [[nodiscard]] RBFMAP_KERNEL std::uint64_t list_cuts(const Tetrahedra &own) const
  {
    std::uint64_t outside = 0; // eight bits for each corner
    for (int side = 0; side < count_; ++side) {
      for (int k = 0; k < own.corner_count; ++k) {
        outside |= std::uint64_t{sides_[side].height(own.corners[k]) <= 0 ? 1U : 0U} << (8 * k + side);
      }
    }
    std::uint64_t cuts = 0;
    for (int i = 0; i < own.count; ++i) {
      const auto at = [&](int k) { return outside >> 8 * own.node(i, k); };
      cuts |= ((at(0) & at(1) & at(2) & at(3) & 255) == 0 ? 1U : 0U) << i;
    }
    return cuts;
  }

  /// Calls `visit(piece)` for all that is left within the sides from this one on.
  template <class Visit>
  void cut(const Tetrahedron &piece, const Visit &visit, int side = 0) const // NOLINT(misc-no-recursion): six deep
  {
    if (side == count_) {
      return visit(piece);
    }
    const Slice slice(piece, sides_[side]);
    for (int k = 0; k < slice.count(); ++k) {
      cut(slice.part(k), visit, side + 1);
    }
  }

  /// The same pieces one by one, without a stack. `path` has two bits for the part that each side leaves. It starts
  /// and ends as 0. Returns whether anything is left on this path.
  RBFMAP_KERNEL bool cut_along(int &path, Tetrahedron &piece) const
  {
    int next = 0;
    bool is_left = true;
    RBFMAP_ROLLED
    for (int k = 0; k < count_ && is_left; ++k) {
      const Slice slice(piece, sides_[k]);
      const int number = path >> 2 * k & 3;
      is_left = slice.count() > 0;
      if (is_left) {
        next = number + 1 < slice.count() ? (path & ((4 << 2 * k) - 1)) + (1 << 2 * k) : next;
        piece = slice.part(number);
      }
    }
    path = next;
    return is_left;
  }

private:
  int count_ = 0;
  Unset<HalfSpace, 6> sides_;
};

/// Calls `visit(corners, volume)` for tetrahedra that make up the part of element `e` within the other mesh's element;
/// or all of it, if that is negative. Positions count from its first node.
template <class Visit>
RBFMAP_INLINE void clip_solid(const ElementsView &mesh, Index e, const ElementsView &other_mesh, Index other,
                              const Visit &visit)
{
  const Tetrahedra own(mesh, e, node_of(mesh, e, 0));
  const Tetrahedra parts(other_mesh, other, node_of(mesh, e, 0));
  Knife knife;
  const bool is_whole =
      other < 0 || (parts.count > 1 && knife.take(other_mesh.shape(other), *other_mesh.shapes, parts.corners));
  std::uint64_t cuts = is_whole ? knife.list_cuts(own) : 0; // eight bits for each part
  for (int j = 0; j < parts.count && !is_whole; ++j) {
    knife.take(parts[j]);
    cuts |= volume_of(parts[j].corners) > 0 ? knife.list_cuts(own) << 8 * j : 0;
  }
  const auto visit_piece = [&](const Tetrahedron &piece) { visit(piece.corners, volume_of(piece.corners)); };
  for (int path = 0, held = is_whole ? 0 : parts.count - 1; cuts != 0; cuts &= path == 0 ? cuts - 1 : cuts) {
    const int next = trailing_zeros(cuts);
    if (next / 8 != held) {
      held = next / 8;
      knife.take(parts[held]);
    }
#ifdef RBFMAP_GPU_BUILD
    // A stack of pieces would outgrow the caches, and in one flat loop a warp's threads meet at each cut and visit.
    if (Tetrahedron piece = own[next % 8]; knife.cut_along(path, piece)) {
      visit_piece(piece);
    }
#else
    knife.cut(own[next % 8], visit_piece);
#endif
  }
}

} // namespace rbfmap::kernels
