#pragma once

// Turns one of the caller's cells into elements, for use inside kernels.

#include "cells/cell_kernels.hpp"

namespace rbfmap::kernels
{

class CellSplitter
{
public:
  RBFMAP_KERNEL CellSplitter(const CellList &list, Index cell)
      : list_(list), type_{list.types[cell]}, first_(list.offsets[cell]), count_(list.offsets[cell + 1] - first_)
  {
  }

  /// All that can be told without coordinates. Nothing else may be called for a cell with a flaw.
  [[nodiscard]] RBFMAP_KERNEL Flaw check_numbers() const
  {
    if (first_ < 0 || count_ < 0 || count_ > list_.entries - first_) {
      return Flaw::Offsets;
    }
    for (Index k = 0; k < count_; ++k) {
      if (list_.connectivity[first_ + k] < 0 || list_.connectivity[first_ + k] >= list_.vertices) {
        return Flaw::Vertex;
      }
    }
    return Flaw::None;
  }

  [[nodiscard]] RBFMAP_KERNEL bool takes_part() const
  {
    for (Index k = 0; k < count_; ++k) {
      if (node(k) < 0) {
        return false;
      }
    }
    return count_ > 0;
  }

  [[nodiscard]] RBFMAP_KERNEL Point centre(Points points) const
  {
    Point sum;
    for (Index k = 1; k < count_; ++k) {
      sum = sum + (points[node(k)] - points[node(0)]);
    }
    return points[node(0)] + (1.0 / static_cast<double>(count_)) * sum;
  }

  /// Calls `emit(kind, nodes)` for each element.
  template <class Emit>
  RBFMAP_KERNEL Flaw split(const Nodes &of, const Emit &emit) const
  {
    Vertex nodes[most_nodes];
    if (type_ <= CellType::PolyVertex || !takes_part()) {
      return Flaw::None;
    }
    if (type_ == CellType::PolyLine || type_ == CellType::TriangleStrip) {
      return split_chain(emit);
    }
    if (type_ == CellType::Polygon || type_ == CellType::QuadraticPolygon || (type_ == CellType::Quad && count_ == 4)) {
      return count_ < 3                      ? Flaw::Count
             : count_ > most_polygon_corners ? Flaw::LongPolygon
                                             : split_polygon(of.points, emit);
    }
    if (type_ == CellType::PentagonalPrism || type_ == CellType::HexagonalPrism) {
      const int sides = type_ == CellType::PentagonalPrism ? 5 : 6;
      for (int k = 1; k < sides - 1 && count_ == 2 * sides; ++k) {
        for (int j = 0; j < 6; ++j) {
          nodes[j] = node(j / 3 * sides + (j % 3 > 0 ? k + j % 3 - 1 : 0));
        }
        emit(handed(Kind::Wedge, of.points, nodes), nodes);
      }
      return count_ == 2 * sides ? Flaw::None : Flaw::Count;
    }
    const int kind = kind_of(type_);
    if (kind < 0 || count_ != of.shapes->shapes[kind].nodes) {
      return kind < 0 ? Flaw::Type : Flaw::Count;
    }
    const bool is_in_rows = type_ == CellType::Pixel || type_ == CellType::Voxel;
    for (int k = 0; k < count_; ++k) {
      nodes[k] = node(is_in_rows ? k ^ (k >> 1 & 1) : k);
    }
    emit(handed(static_cast<Kind>(kind), of.points, nodes), nodes);
    return Flaw::None;
  }

private:
  /// A turn below this part of a polygon's area is none: a hanging node lies on an edge only up to rounding.
  static constexpr double straight = 1e-10;

  RBFMAP_KERNEL static bool is_convex(Point a, Point b, Point c, Point d)
  {
    const Point normal = cross(c - a, d - b);
    const double at_a = dot(cross(a - d, b - a), normal);
    const double at_b = dot(cross(b - a, c - b), normal);
    const double all = dot(normal, normal); // the sum for two opposite corners
    return min(min(at_a, all - at_a), min(at_b, all - at_b)) > -straight * all;
  }

  [[nodiscard]] RBFMAP_KERNEL Vertex node(Index k) const
  {
    const std::int64_t vertex = list_.connectivity[first_ + k];
    return list_.node_of_vertex != nullptr ? list_.node_of_vertex[vertex] : static_cast<Vertex>(vertex);
  }

  /// -1 if there is none.
  RBFMAP_KERNEL static int kind_of(CellType type)
  {
    const std::uint8_t types[] = {3, 21, 5, 22, 9, 23, 28, 10, 24, 12, 25, 29, 14, 27, 13, 26, 32};
    type = type == CellType::Pixel ? CellType::Quad : type == CellType::Voxel ? CellType::Hexahedron : type;
    for (int kind = 0; kind <= static_cast<int>(Kind::Wedge18); ++kind) {
      if (CellType{types[kind]} == type) {
        return kind;
      }
    }
    return -1;
  }

  RBFMAP_KERNEL static Kind handed(Kind kind, Points points, const Vertex *nodes)
  {
    if (kind < Kind::Wedge) {
      return kind;
    }
    const auto edge = [&](int from, int to) { return points[nodes[to]] - points[nodes[from]]; };
    const Point normal = cross(edge(0, 1) + edge(3, 4), edge(0, 2) + edge(3, 5));
    return dot(normal, edge(0, 3) + edge(1, 4) + edge(2, 5)) < 0 ? static_cast<Kind>(static_cast<int>(kind) + 3) : kind;
  }

  /// A strip repeats vertices to turn a corner.
  template <class Emit>
  RBFMAP_KERNEL Flaw split_chain(const Emit &emit) const
  {
    const int corners = type_ == CellType::TriangleStrip ? 3 : 2;
    for (Index k = 0; k + corners <= count_; ++k) {
      const int turn = corners == 3 ? static_cast<int>(k % 2) : 0;
      const Vertex nodes[3] = {node(k + turn), node(k + 1 - turn), corners == 3 ? node(k + 2) : -1};
      if (nodes[0] != nodes[1] && nodes[1] != nodes[2] && nodes[2] != nodes[0]) {
        emit(corners == 3 ? Kind::Triangle : Kind::Line, nodes);
      }
    }
    return count_ < corners ? Flaw::Count : Flaw::None;
  }

  /// A convex quadrilateral stays whole. Any other loses one corner after another, since a fan would count area
  /// outside a concave polygon.
  template <class Emit>
  RBFMAP_KERNEL Flaw split_polygon(Points points, const Emit &emit) const
  {
    Vertex small[4];
    Vertex *ring = count_ <= 4 ? small : list_.scratch + first_;
    int size = 0;
    for (Index k = 0; k < count_; ++k) {
      ring[size] = node(type_ == CellType::QuadraticPolygon ? k / 2 + k % 2 * (count_ / 2) : k);
      size += size == 0 || ring[size] != ring[size - 1] ? 1 : 0;
    }
    size -= size > 1 && ring[0] == ring[size - 1] ? 1 : 0;
    if (count_ == 4 && size == 4 && is_convex(points[ring[0]], points[ring[1]], points[ring[2]], points[ring[3]])) {
      emit(Kind::Quad, ring);
      return Flaw::None;
    }
    const auto at = [&](int k) { return points[ring[k % size]] - points[ring[0]]; };
    Point normal;
    for (int k = 1; k + 1 < size; ++k) {
      normal = normal + cross(at(k), at(k + 1));
    }
    const double area = length(normal);
    if (area == 0) {
      return Flaw::Degenerate;
    }
    const auto turn = [&](int a, int b, int c) {
      return dot(cross(at(b) - at(a), at(c) - at(a)), (1 / area) * normal) / area;
    };
    while (size >= 3) {
      // Of the corners whose triangles hold no other, the one with the most area for its edges.
      int ear = -1;
      double best = 0;
      for (int k = 0; k < size; ++k) {
        const double quality =
            turn(k, k + 1, k + 2) > straight
                ? turn(k, k + 1, k + 2) / (squared_distance(at(k), at(k + 1)) + squared_distance(at(k + 1), at(k + 2)) +
                                           squared_distance(at(k), at(k + 2)))
                : 0;
        bool is_better = quality > best;
        for (int j = k + 3; j < k + size && is_better; ++j) {
          is_better = min(turn(k, k + 1, j), min(turn(k + 1, k + 2, j), turn(k + 2, k, j))) < -straight;
        }
        ear = is_better ? k : ear;
        best = is_better ? quality : best;
      }
      if (ear < 0) {
        return size == 3 && turn(0, 1, 2) > -straight ? Flaw::None : Flaw::Inverted;
      }
      const Vertex nodes[3] = {ring[ear], ring[(ear + 1) % size], ring[(ear + 2) % size]};
      emit(Kind::Triangle, nodes);
      for (int k = (ear + 1) % size; k + 1 < size; ++k) {
        ring[k] = ring[k + 1];
      }
      --size;
    }
    return Flaw::None;
  }

  const CellList &list_;
  CellType type_;
  Index first_;
  Index count_;
};

} // namespace rbfmap::kernels
