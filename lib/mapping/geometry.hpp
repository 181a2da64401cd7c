#pragma once

#include "cells/cell_mesh.hpp"
#include "mapping/field_layout.hpp"
#include "options/plan.hpp"
#include "ranks/ranks.hpp"

#include <limits>
#include <string_view>

namespace rbfmap
{

inline constexpr Index most_vertices = std::numeric_limits<Vertex>::max() - 1024;

/// Of a source that consists of images.
struct Copies {
  int made = 1;
  int covered = 1;                       ///< how many of those the target amounts to
  std::vector<std::int64_t> originals{}; ///< for each cell, a number that it shares with its images
};

/// One of a mapping's two meshes: where its values lie, and its cells if the mapping `Needs` them.
class Geometry : public FieldLayout
{
public:
  /// `role` is such as "source mesh". What `mesh` leaves out is taken from `before`, if that is given.
  Geometry(Backend &backend, const Mesh &mesh, const Options &options, double scale, std::string_view role,
           const Geometry *before = nullptr);

  [[nodiscard]] int dimensions() const { return dimensions_; }

  /// Tells the facts what the nodes of no element mean for all ranks' mesh. Both are collective.
  void judge_strays(const Ranks &ranks);
  [[nodiscard]] MeshFacts facts(const Ranks &ranks) const;

  /// The positions of the values: compact, interleaved and scaled. After `release`, they are null unless the mapping
  /// needs them for good.
  [[nodiscard]] const double *coordinates() const { return coordinates_; }
  void release();

  /// Null without cells, or if the mapping has no use for them.
  [[nodiscard]] const CellMesh *cells() const { return cells_.get(); }

  /// The elements of all cells, if there are any.
  Elements take_elements();

  /// With `Options::keep_meshes`.
  [[nodiscard]] MeshCopy copy() const;

  /// With `Needs::as_given`: compact, interleaved, and not scaled.
  [[nodiscard]] const Buffer<double> &as_given() const { return as_given_; }
  [[nodiscard]] const std::optional<std::vector<Vertex>> &vertex_subset() const { return vertex_subset_; }

  /// The IDs of the vertices that take part, or none; see `Mesh::vertex_ids`.
  [[nodiscard]] std::vector<std::int64_t> list_ids() const;

  /// Whether an update with that mesh would change nothing but the coordinates.
  [[nodiscard]] bool is_like(const Mesh &mesh) const;

  /// What turns a compact field into the integral that a scaled-consistent constraint keeps; empty without cells.
  [[nodiscard]] const Buffer<double> &weights() const { return weights_; }

  Copies copies;

private:
  void read_subset(const Mesh &mesh, const Geometry *before);
  void read_ids(const Mesh &mesh, const Geometry *before);
  void read_coordinates(const Mesh &mesh, double scale);
  void read_cells(const Mesh &mesh, Constraint constraint, const Geometry *before);
  [[nodiscard]] std::shared_ptr<StoredCells> store_simplices(std::span<const std::int64_t> vertices,
                                                             Constraint constraint) const;
  void find_strays(bool is_spread);
  void weigh(const Elements &elements);

  std::string name_;
  int dimensions_;
  Needs needs_;
  Index vertices_ = 0;
  std::optional<std::vector<Vertex>> vertex_subset_;
  std::vector<std::int64_t> vertex_ids_;
  const double *coordinates_ = nullptr;
  Buffer<double> own_coordinates_;
  Buffer<double> as_given_;
  std::unique_ptr<CellMesh> cells_;
  std::optional<Elements> elements_; ///< until they are taken
  Buffer<double> weights_;
  MeshFacts own_facts_;
  StrayNodes strays_;
  std::vector<Vertex> has_element_; ///< over several ranks, if this one has both strays and elements
};

} // namespace rbfmap
