#pragma once

#include "runtime/field_kernels.hpp"
#include "spatial/tree_kernels.hpp"

namespace rbfmap
{

/// The distinct vertices of a mesh, in the order of their search tree. Duplicates become one centre at their mean
/// position, which has their mean value; so linear fields stay exact, and transposed maps keep sum and moment.
class Centres
{
public:
  /// `coordinates` is interleaved, in the executor's memory, and has at least one vertex. `before` may give
  /// the same vertices as they were, whose order is then kept if it still suits them.
  Centres(Backend &backend, const double *coordinates, Index vertices, int dimensions, std::array<bool, 3> dead,
          bool merges_copies = false, const Centres *before = nullptr);

  /// Merges the vertices that have the same label, and no others.
  Centres(Backend &backend, const double *coordinates, int dimensions, const Labels &labels);

  /// Whether each centre has the vertices and the number that it had in `before`.
  [[nodiscard]] bool has_kept_order() const { return has_kept_order_; }

  [[nodiscard]] const Tree &tree() const { return tree_; }
  [[nodiscard]] Points points() const { return tree_.points.view(); }
  [[nodiscard]] Index size() const { return tree_.size(); }
  [[nodiscard]] Index merged() const { return centre_of_.size() - size(); }

  /// For each vertex.
  [[nodiscard]] const Buffer<Vertex> &centre_of() const { return centre_of_; }

  /// The diagonal of the vertices' bounding box.
  [[nodiscard]] double extent() const { return extent_; }

  /// The differences of these are the numbers of vertices per centre. Null if nothing was merged.
  [[nodiscard]] const Vertex *member_offsets() const { return members_.offsets.data(); }

  /// A vertex of the mesh that lies at a centre, for messages.
  [[nodiscard]] Vertex vertex_at(Index centre) const;

  /// From values at the vertices to values at the centres, and the transpose of that.
  void collect(const double *at_vertices, double *at_centres, int components) const;
  void distribute(const double *at_centres, double *at_vertices, int components) const;

private:
  /// `centre_of_` has a number below the count for each vertex.
  void merge(const double *coordinates, Index count, int dimensions, std::array<bool, 3> dead);
  bool follow(const Centres &before, const double *coordinates, int dimensions, std::array<bool, 3> dead);

  Backend &backend_;
  Tree tree_;
  Buffer<Vertex> centre_of_;
  Groups members_;
  double extent_ = 0;
  bool has_kept_order_ = false;
};

} // namespace rbfmap
