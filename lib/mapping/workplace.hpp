#pragma once

// Where the work on cells is done. One process does it on the meshes as they are. Several ranks split space into
// regions, and each works on an excerpt of both meshes around its own. All that takes a context is collective.

#include "distributed/excerpt.hpp"
#include "distributed/route.hpp"
#include "mapping/geometry.hpp"

namespace rbfmap
{

/// The elements of a mesh that this rank works with, and the ways between their values and those that the ranks hold.
/// In one process, those are the same, and the operators are null.
class WorkMesh
{
public:
  WorkMesh() = default;
  WorkMesh(Backend &backend, const Geometry &mesh, Elements chosen);
  WorkMesh(const Context &context, const Excerpt &excerpt);

  /// From the holders, with the mean of a seam's copies. Its transpose returns loads.
  [[nodiscard]] OperatorPtr fetching() const;
  /// To the holders, where each copy gets the sum of all ranks' values.
  [[nodiscard]] OperatorPtr returning() const;
  /// The same for what the owners have.
  [[nodiscard]] OperatorPtr returning_owned() const;

  /// What the holders get of some columns with a row for each value; as loads, or else as by `returning`.
  [[nodiscard]] Buffer<double> return_columns(Buffer<double> columns, bool are_loads) const;
  /// Sets the rows of the values that other ranks own to 0. The owner has all elements of a value.
  [[nodiscard]] Buffer<double> keep_owned(Buffer<double> columns) const;
  /// What the holders get of the owners' labels, with so many for each value.
  [[nodiscard]] Buffer<Vertex> return_labels(Buffer<Vertex> labels, int width = 1) const;
  /// Sets a held value's flag where any rank has set it for that value.
  void return_flags(const Buffer<Vertex> &flags, const Buffer<Vertex> &held) const;
  /// The first held value that any rank names; or -1.
  [[nodiscard]] Index return_first(Index value) const;
  /// Gives each value the sum of what all ranks have for it.
  void add_up(double *at_values) const;

  Elements elements;                   ///< They may be moved away, but not outlive this.
  const double *coordinates = nullptr; ///< of the values, interleaved
  Index values = 0;
  Index owned_values = 0;
  Copies copies;
  std::shared_ptr<Route> route;

private:
  Backend *backend_ = nullptr;
  Seams seams_;
  std::optional<PlacedElements> placed_;
  Buffer<double> own_coordinates_;
  std::unique_ptr<Peers> peers_;
};

/// The regions of several ranks.
class Workplace
{
public:
  /// They hold about as many of these points each.
  Workplace(const Context &context, std::initializer_list<Points> points);
  Workplace(const Context &context, const Geometry &first, const Geometry &second);

  /// Some of this rank's elements of a mesh, and all of its values.
  [[nodiscard]] Excerpt take(const Geometry &mesh, const Elements &own, bool lists_cells = false) const;
  [[nodiscard]] Excerpt take(Points points, int space) const;

  /// See `CellMesh::choose`.
  [[nodiscard]] Excerpt choose(Geometry &mesh, int dimension, bool keeps_loose = false) const;
  /// The same for a solid's boundary, once the solid has been taken.
  [[nodiscard]] Excerpt take_boundary(const Excerpt &solid, bool keeps_loose, double margin = usual_margin) const;
  /// Some of the elements that this rank owns, as a mesh of their own. They stay in their order.
  [[nodiscard]] Excerpt take_part(const Excerpt &whole, const Elements &part) const;

  /// Gives an excerpt what lies nearest to another's nodes and elements, and the other sides of the same walls. It also
  /// reaches beyond each element by so many of its sizes.
  void add_nearest(Excerpt &excerpt, const Excerpt &other, double sizes) const;
  /// The same for points.
  void add_nearest(Excerpt &excerpt, std::span<const Point> points) const;

private:
  [[nodiscard]] Excerpt deal_and_weld(const HostElements &own, const NodeIds &ids = {}) const;
  [[nodiscard]] std::vector<double> find_reaches(const Excerpt &excerpt, std::span<const Point> points) const;
  [[nodiscard]] Elements straighten(Geometry &mesh, int dimension) const;

  Context context_;
  std::shared_ptr<const Regions> regions_;
};

/// Throws if no rank has any of the elements that were chosen of a mesh.
void require_boundary(const Context &context, const Geometry &mesh, Index elements);

/// The elements of a dimension for each of two meshes, wherever they lie near the other's; see `CellMesh::choose`. With
/// `keeps_loose`, the values of neither are left out.
std::array<WorkMesh, 2> choose_cells(const Context &context, std::array<Geometry *, 2> meshes,
                                     std::array<int, 2> dimensions, bool keeps_loose = false);

/// For the steps that one rank takes by itself.
inline Context alone(Context context)
{
  context.ranks = Ranks();
  return context;
}

} // namespace rbfmap
