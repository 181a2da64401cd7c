#pragma once

#include "options/kinds.hpp"
#include "runtime/buffer.hpp"

#include <rbfmap/mesh.hpp>

#include <string>
#include <string_view>

namespace rbfmap
{

/// One of a mapping's two meshes as the caller has it: which vertices take part, and how their values reach the
/// executor and come back. A compact array is on the executor, and has only the vertices that take part.
class Side
{
public:
  /// `role` is such as "source mesh". What `mesh` leaves out is taken from `before`, if that is given.
  Side(Backend &backend, const Mesh &mesh, std::string_view role, const Side *before = nullptr);

  /// Such as `source mesh "fluid"`.
  [[nodiscard]] const std::string &label() const { return label_; }
  [[nodiscard]] int dimensions() const { return dimensions_; }
  [[nodiscard]] Index vertices() const { return vertices_; }
  /// How many take part.
  [[nodiscard]] Index size() const { return subset_ ? std::ssize(*subset_) : vertices_; }
  /// The caller's number for an item of a compact array.
  [[nodiscard]] Index vertex(Index item) const { return subset_ ? (*subset_)[item] : item; }
  /// All of those; empty if all vertices take part.
  [[nodiscard]] std::span<const Vertex> numbers() const
  {
    return subset_ ? std::span(*subset_) : std::span<const Vertex>();
  }
  /// The same on the executor; null if all vertices take part.
  [[nodiscard]] const Vertex *subset() const { return on_executor_.data(); }

  /// Checks the mesh's coordinates and returns them compact, until `release`. They also give the weights, if the
  /// constraint needs those.
  const double *read_coordinates(const Mesh &mesh, const Options &options);
  void release() { staging_ = {}; }

  /// After `read_coordinates` with `Options::keep_meshes`.
  [[nodiscard]] MeshCopy copy() const;

  /// What turns a compact field into the integral that a scaled-consistent constraint keeps.
  [[nodiscard]] const Buffer<double> &weights() const { return weights_; }

  [[nodiscard]] bool has_cells() const { return !cells_.empty(); }
  [[noreturn]] void refuse_without_cells(Constraint constraint) const;

  void check_field(std::size_t size, int components) const;

  /// The field as a compact array: itself, or a copy in the staging memory.
  const double *load(const double *field, int components);
  double *staging(int components) { return staging_.reserve(backend_, size() * components); }
  /// Copies a compact array to a field that the executor cannot access.
  void download(const double *compact, double *field, int components);

private:
  Buffer<double> fetch(const double *field, int components);
  void set_subset(std::span<const std::int64_t> vertices);
  void find_weights(const double *coordinates, Constraint constraint);

  Backend &backend_;
  std::string label_;
  std::string name_;
  int dimensions_;
  Index vertices_ = 0;
  std::optional<std::vector<Vertex>> subset_;
  Buffer<Vertex> on_executor_;
  std::vector<std::int64_t> cells_; ///< only with weights
  Buffer<double> kept_;
  Buffer<double> weights_;
  Buffer<double> staging_;
  std::vector<double> host_staging_; ///< for a subset of a field that the executor cannot access
};

} // namespace rbfmap
