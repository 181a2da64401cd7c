#pragma once

// A method from some centres to some sites, on one rank or many. All that takes a context is collective.

#include "cells/foot_kernels.hpp"
#include "methods/gap_term.hpp"

namespace rbfmap
{

class Geometry;
class Route;
struct GroupMap;

/// Over several ranks: sites that have been sent to the ranks with the cells at their feet.
struct SpreadFeet {
  virtual ~SpreadFeet() = default;
  /// Gives the group its method, and returns the bodies of this rank's vertices and sites.
  virtual Bodies set_up(const SetupContext &context, GroupMap &group) = 0;
};

/// What the cells say of a group's sites.
struct OnCells {
  Footing footing{};   ///< with centres as its anchors
  OperatorPtr floor{}; ///< the shape functions at their feet
  std::vector<Vertex> far_sites{};
  // Over several ranks:
  std::unique_ptr<SpreadFeet> spread{};           ///< takes the place of the footing and the floor for a method
  std::array<std::shared_ptr<Route>, 2> routes{}; ///< of the centres and the sites
};

/// This rank's vertices that a group interpolates on, and what methods have derived from them alone.
struct CentreSet {
  /// The coordinates are interleaved. `before` may give the same vertices as they were.
  CentreSet(const Context &context, const double *coordinates, Index count, int space,
            const CentreSet *before = nullptr);

  /// Empty if there are no vertices.
  [[nodiscard]] const Tree &tree() const { return distinct ? distinct->tree() : no_tree; }

  /// Interleaved. On one rank, merged vertices lie at their centre.
  [[nodiscard]] Buffer<double> copy_coordinates(Backend &backend) const;

  [[nodiscard]] bool has_cells() const { return edges || members; }

  /// On cells, the vertices that take part.
  [[nodiscard]] std::optional<Buffer<Vertex>> list_members(Backend &backend) const;

  /// The body of each of some centres, and of each site's anchor.
  [[nodiscard]] Bodies list_bodies(Backend &backend, const Buffer<Vertex> &centre_of,
                                   const Buffer<Vertex> &anchors) const;

  Index size;
  int dimensions;
  std::optional<Centres> distinct; ///< if there are any
  Tree no_tree;
  PointBuffer vertices;       ///< only on cells, and with several ranks, which merge them where they work
  std::optional<Edges> edges; ///< on cells
  Labels bodies;              ///< of the centres, on cells
  // Over several ranks, these take their place:
  std::optional<Buffer<Vertex>> members;
  /// Has each region make an operator from its own centres' vertices to themselves, and joins those.
  using Make = std::function<OperatorPtr(const Context &alone, const std::shared_ptr<CentreSet> &own)>;
  std::function<OperatorPtr(const Context &, const Make &)> in_regions;
  /// For levers on cells: finds any points in those.
  std::function<OnCells(Points)> place;
  std::vector<Vertex> numbers;                        ///< see `MethodInputs`
  bool may_be_two_valued = false;                     ///< without a warning, where vertices coincide
  std::array<std::shared_ptr<CentreCache>, 2> caches; ///< of the local methods, and of the global ones
};

struct GroupMap {
  std::shared_ptr<CentreSet> centres;
  OperatorPtr map{};                        ///< from the set's vertices to the sites. It needs the set to last
  std::shared_ptr<MethodOperator> method{}; ///< within the map; null if no rank has a site
  Method kind = Method::Auto;
  PointBuffer sites{}; ///< where the method has others
  double untold = 0;   ///< on levers; see `LeverKernels::fit`
  Box feet{};          ///< on levers: their bounds

  [[nodiscard]] PointBuffer copy_sites(Backend &backend) const;
};

/// `before` is the map that this one replaces, if there is one.
GroupMap map_group(const SetupContext &context, std::shared_ptr<CentreSet> centres, PointBuffer sites,
                   const GroupMap *before = nullptr, OnCells on_cells = {});

/// The same for the option `offsets`.
GroupMap map_on_levers(const SetupContext &context, std::shared_ptr<CentreSet> centres, PointBuffer sites,
                       const GroupMap *before = nullptr);

/// From the set's vertices to the gradient at the sites, which has a value per axis for each component of the map's.
OperatorPtr differentiate(const Context &context, const GroupMap &group);

/// Has an operator made from the set's vertices to themselves, by each rank for its own region if there are several.
using MakeAtVertices = std::function<OperatorPtr(const Context &alone, const CentreSet &own)>;
OperatorPtr make_at_vertices(const Context &context, const CentreSet &centres, const MakeAtVertices &make);

/// At each vertex, what the method gives without it, minus its value; or 0, unless there are two distinct ones.
OperatorPtr leave_one_out(const Context &context, const CentreSet &centres);

/// Whether the sites fill a volume, or in 2D an area, that the centres only bound. Both are this rank's, and may be
/// empty. `solid` is the sites' mesh, if its cells fill the space.
bool fills_volume(const Context &context, const Tree &centres, Points sites, Geometry *solid = nullptr);

/// Of all ranks' centres.
Index count_distinct(const Context &context, const Tree &centres);

/// How far the sites lie from the centres, if hardly any is near one and they do not lie between layers of those.
std::optional<double> find_distance_apart(const Context &context, const Tree &centres, Points sites, double extent);

} // namespace rbfmap
