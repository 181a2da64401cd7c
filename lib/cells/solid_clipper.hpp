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
  Unset<Point, most_corners> corners;

private:
  std::uint16_t nodes_[most];
};

struct Knife {
  HalfSpace sides[4];

  RBFMAP_KERNEL static Knife of(const Tetrahedron &tetrahedron)
  {
    const Point *c = tetrahedron.corners;
    Knife knife;
    RBFMAP_UNROLL
    for (int k = 0; k < 4; ++k) {
      const Point across = cross(c[(k + 1) % 4] - c[k], c[(k + 2) % 4] - c[k]);
      const Point normal = (dot(across, c[(k + 3) % 4] - c[k]) < 0 ? -1 : 1) * across;
      knife.sides[k] = {normal, dot(normal, c[k])};
    }
    return knife;
  }

  /// Calls `visit(piece)` for all that is left within the sides from this one on.
  template <int Side = 0, class Visit>
  RBFMAP_KERNEL void cut(const Tetrahedron &piece, const Visit &visit) const
  {
    if constexpr (Side == 4) {
      visit(piece);
    } else {
      const Slice slice(piece, sides[Side]);
      for (int k = 0; k < slice.count(); ++k) {
        cut<Side + 1>(slice.part(k), visit);
      }
    }
  }

  /// The same pieces one by one, without a stack. `path` has two bits for the part that each side leaves. It starts
  /// and ends as 0. Returns whether anything is left on this path.
  RBFMAP_KERNEL bool cut_along(int &path, Tetrahedron &piece) const
  {
    int next = 0;
    bool is_left = true;
    RBFMAP_UNROLL
    for (int k = 0; k < 4; ++k) {
      const Slice slice(piece, sides[k]);
      const int number = path >> 2 * k & 3;
      is_left = is_left && slice.count() > 0;
      if (is_left) {
        next = number + 1 < slice.count() ? (path & ((4 << 2 * k) - 1)) + (1 << 2 * k) : next;
        piece = slice.part(number);
      }
    }
    path = next;
    return is_left;
  }
};

/// As bits, eight for each of the knives: the tetrahedra that none of its sides keeps out whole.
RBFMAP_INLINE std::uint64_t list_cuts(const Tetrahedra &own, const Tetrahedra &knives)
{
  std::uint64_t cuts = 0;
  for (int j = 0; j < knives.count; ++j) {
    const Tetrahedron whole = knives[j];
    const Knife knife = Knife::of(whole);
    std::uint32_t outside = 0; // four bits for each corner
    for (int k = 0; k < own.corner_count; ++k) {
      RBFMAP_UNROLL
      for (int side = 0; side < 4; ++side) {
        outside |= (knife.sides[side].height(own.corners[k]) <= 0 ? 1U : 0U) << (4 * k + side);
      }
    }
    for (int i = 0; i < own.count && volume_of(whole.corners) > 0; ++i) {
      const auto at = [&](int k) { return outside >> 4 * own.node(i, k); };
      cuts |= std::uint64_t{(at(0) & at(1) & at(2) & at(3) & 15) == 0 ? 1U : 0U} << (8 * j + i);
    }
  }
  return cuts;
}

/// Calls `visit(corners, volume)` for tetrahedra that make up the part of element `e` within the other mesh's element;
/// or all of it, if that is negative. Positions count from its first node.
template <class Visit>
RBFMAP_INLINE void clip_solid(const ElementsView &mesh, Index e, const ElementsView &other_mesh, Index other,
                              const Visit &visit)
{
  const Tetrahedra own(mesh, e, node_of(mesh, e, 0));
  const Tetrahedra knives(other_mesh, other, node_of(mesh, e, 0));
  std::uint64_t cuts = other < 0 ? (1U << own.count) - 1 : list_cuts(own, knives);
#ifdef RBFMAP_GPU_CODE
  // A stack of pieces would outgrow the caches, and in one flat loop a warp's threads meet at each cut and visit.
  for (int path = 0; cuts != 0; cuts &= path == 0 ? cuts - 1 : cuts) {
    const int next = trailing_zeros(cuts);
    Tetrahedron piece = own[next % 8];
    if (other < 0 || Knife::of(knives[next / 8]).cut_along(path, piece)) {
      visit(piece.corners, volume_of(piece.corners));
    }
  }
#else
  const auto visit_piece = [&](const Tetrahedron &piece) { visit(piece.corners, volume_of(piece.corners)); };
  for (; cuts != 0; cuts &= cuts - 1) {
    const int next = trailing_zeros(cuts);
    other < 0 ? visit_piece(own[next]) : Knife::of(knives[next / 8]).cut(own[next % 8], visit_piece);
  }
#endif
}

} // namespace rbfmap::kernels
