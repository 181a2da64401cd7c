#pragma once

#include "cells/cell_mesh.hpp"
#include "mapping/field_layout.hpp"
#include "options/kinds.hpp"

#include <string_view>

namespace rbfmap
{

/// One of a mapping's two meshes: where its values lie, and its cells if the mapping needs them.
class Side : public FieldLayout
{
public:
  /// `role` is such as "source mesh". What `mesh` leaves out is taken from `before`, if that is given.
  Side(Backend &backend, const Mesh &mesh, const Options &options, double scale, std::string_view role,
       const Side *before = nullptr);

  /// Points within a mapping, which stay where they are until `release`. `numbers` is what messages call them.
  Side(Backend &backend, const double *coordinates, Index count, const Side &like,
       std::optional<std::vector<Vertex>> numbers = {});

  [[nodiscard]] int dimensions() const { return dimensions_; }

  /// Of the values: compact, interleaved and scaled. They last until `release`, or for good if the mapping
  /// `is_composite`.
  [[nodiscard]] const double *coordinates() const { return coordinates_; }
  void release();

  /// Null without typed cells, or if the mapping has no use for them.
  [[nodiscard]] const CellMesh *cells() const { return cells_.get(); }

  /// With `Options::keep_meshes`.
  [[nodiscard]] MeshCopy copy() const;

  /// What turns a compact field into the integral that a scaled-consistent constraint keeps; empty without cells.
  [[nodiscard]] const Buffer<double> &weights() const { return weights_; }

private:
  void read_subset(const Mesh &mesh, const Side *before);
  void read_coordinates(const Mesh &mesh, const Options &options, double scale);
  void read_cells(const Mesh &mesh, const Side *before);
  void weigh_simplices(Constraint constraint);
  void weigh_cells(Constraint constraint);

  std::string name_;
  int dimensions_;
  Index vertices_ = 0;
  std::optional<std::vector<Vertex>> vertex_subset_;
  bool keeps_coordinates_ = false;
  const double *coordinates_ = nullptr;
  Buffer<double> own_coordinates_;
  Buffer<double> as_given_;
  std::unique_ptr<CellMesh> cells_;
  std::vector<std::int64_t> simplices_; ///< only with weights
  Buffer<double> weights_;
};

} // namespace rbfmap
