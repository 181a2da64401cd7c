#include "mapping/cell_survey.hpp"

#include "cells/body_kernels.hpp"
#include "mapping/fluid_side.hpp"
#include "mapping/slope_kernels.hpp"
#include "mapping/workplace.hpp"

namespace rbfmap
{
namespace
{

/// Cells that are stretched less than this are higher than a wall bulges over them, if it turns by up to 45° a facet.
constexpr double least_stretch_of_layers = 4;

Labels each_alone(Backend &backend, Index count)
{
  return {backend.fields().count_up(count), count};
}

/// `places` tells which nodes coincide.
Labels weld_nodes(const Context &context, const Elements &elements, const Centres &places)
{
  Backend &backend = context.backend;
  return places.merged() > 0
             ? backend.bodies().weld(elements, places.centre_of(), places.size(), context.options.two_sided)
             : Labels{Buffer<Vertex>::copy_of(backend, places.centre_of()), places.size()};
}

Labels weld_nodes(const Context &context, const Elements &elements)
{
  Backend &backend = context.backend;
  const Nodes &nodes = elements.of;
  const Buffer<double> coordinates = backend.slopes().interleave(nodes.points, nodes.space);
  return weld_nodes(context, elements, {backend, coordinates.data(), nodes.points.size, nodes.space, {}, true});
}

ElementIndex list_by_node(Backend &backend, Elements elements)
{
  ElementIndex index{std::move(elements)};
  index.welded = each_alone(backend, index.elements.of.points.size);
  index.of_nodes = backend.bodies().list_elements(index.elements, index.welded);
  return index;
}

ElementIndex index_wall(Backend &backend, Elements boundary)
{
  ElementIndex wall = list_by_node(backend, std::move(boundary));
  if (wall.elements.size() > 0) {
    backend.feet().prepare_search(wall);
  }
  return wall;
}

OnCells stand_on(Backend &backend, const Elements &elements, const CentreSet &set, const Buffer<SiteFoot> &feet,
                 Points points, double extent)
{
  FootKernels &kernels = backend.feet();
  OnCells found{.floor = feet.empty() ? zero_operator(backend, {0, elements.of.values})
                                      : sparse_product(backend, kernels.evaluate(elements, feet)),
                .far_sites = kernels.list_far(elements, feet, widest_gap * extent).read()};
  if (set.distinct) {
    found.footing = kernels.find_footing(elements, feet, points);
    backend.fields().look_up(set.distinct->centre_of(), found.footing.anchors);
  }
  return found;
}

class OwnSurvey final : public Survey
{
public:
  OwnSurvey(const Context &context, Geometry &mesh)
      : context_(context), mesh_(mesh), cells_(context, mesh.take_elements(), mesh.coordinates())
  {
  }

  [[nodiscard]] const std::shared_ptr<CentreSet> &centres() const override { return cells_.centres(); }

  OnCells locate(Geometry &sites, Points points, const Members &members, const Buffer<double> &near) override
  {
    Backend &backend = context_.backend;
    progress(context_.options, 0.05, "Finding the sites in the cells");
    const double extent = std::sqrt(mesh_.facts(context_.ranks).bounds.squared_diagonal());
    if (context_.options.offsets != Offsets::Constant) {
      cells_.leave_to_levers(near, extent);
      return {};
    }
    Index unmatched = -1;
    Buffer<SiteFoot> feet = cells_.find_feet(sites.take_elements(), points, {}, unmatched);
    refuse_unmatched_site(mesh_, sites, unmatched);
    PointBuffer chosen;
    if (members) {
      const Buffer<Vertex> list(backend, std::span(*members));
      const Buffer<SiteFoot> all = std::exchange(feet, {backend, list.size()});
      backend.fields().gather(list, reinterpret_cast<const double *>(all.data()),
                              reinterpret_cast<double *>(feet.data()), sizeof(SiteFoot) / sizeof(double));
      chosen = list.empty() ? PointBuffer() : copy_points(backend, points, list);
      points = chosen.view();
    }
    if (centres()->distinct) {
      cells_.connect(near);
    }
    return cells_.stand(feet, points, extent);
  }

private:
  Context context_;
  Geometry &mesh_;
  CellSurvey cells_;
};

} // namespace

std::unique_ptr<Survey> make_survey(const Context &context, Geometry &mesh)
{
  return context.ranks.are_several() ? make_spread_survey(context, mesh) : std::make_unique<OwnSurvey>(context, mesh);
}

CellSurvey::CellSurvey(const Context &context, Elements elements, const double *coordinates)
    : context_(context), index_{std::move(elements)}
{
  Backend &backend = context.backend;
  const Nodes &of = index_.elements.of;
  const bool interpolates = context.plan.method != Method::ShapeFunctions;
  centres_ = std::make_shared<CentreSet>(context, coordinates, interpolates ? of.values : 0, of.space);
  if (!interpolates) {
    return;
  }
  const Centres &places = *centres_->distinct;
  index_.welded = of.on_cells ? weld_nodes(context, index_.elements) : weld_nodes(context, index_.elements, places);
  if (!of.on_cells && index_.welded.count > places.size()) {
    centres_->distinct.emplace(backend, coordinates, of.space, index_.welded);
  } else if (of.on_cells && context.options.two_sided && places.merged() > 0) {
    centres_->distinct.emplace(backend, coordinates, of.space, each_alone(backend, of.values));
  }
  centres_->vertices = backend.fields().load_points(coordinates, of.values, of.space, {});
}

Buffer<SiteFoot> CellSurvey::find_feet(Elements of_sites, Points points, const WholeMeshes &whole, Index &unmatched)
{
  Backend &backend = context_.backend;
  FootKernels &kernels = backend.feet();
  const Elements &elements = index_.elements;
  const int space = elements.of.space;
  kernels.prepare_search(index_);
  if (of_sites.size() == 0) {
    return kernels.find(index_, points);
  }

  PointBuffer moved;
  if (context_.plan.method != Method::ShapeFunctions && of_sites.dimension == space && elements.dimension == space &&
      elements.owners.any(kernels.find_stretch(elements) > least_stretch_of_layers)) {
    CellKernels &cells = backend.cells();
    auto [boundary, own_boundary] =
        whole.walls ? whole.walls() : std::array{cells.find_boundary(elements), cells.find_boundary(of_sites)};
    const ElementIndex wall = index_wall(backend, std::move(boundary));
    const ElementIndex own_wall = index_wall(backend, std::move(own_boundary));
    if (wall.elements.size() > 0 && own_wall.elements.size() > 0) {
      moved = copy_points(backend, points);
      kernels.follow_wall(wall, own_wall, moved.mutable_view());
      points = moved.view();
    }
  }
  Buffer<SiteFoot> feet = kernels.find(index_, points);
  if (index_.welded.count == 0) {
    index_.welded = weld_nodes(context_, elements);
  }
  index_.of_nodes = backend.bodies().list_elements(elements, index_.welded);
  const ElementIndex own = list_by_node(backend, std::move(of_sites));
  // Half of the sites on a wall without thickness may find its wrong side, so it takes two thirds to turn the normals.
  const double opposed = kernels.poll_normals(index_, own, points, feet);
  int sign = opposed > 2.0 / 3 ? -1 : 1;
  const bool insists = context_.options.two_sided;
  if (insists && opposed > 1.0 / 3 && max(elements.dimension, own.elements.dimension) < space) {
    const auto highest = [&](const Elements &all) { return backend.cells().of_dimension(all, all.dimension); };
    sign = whole.relative_facing ? whole.relative_facing()
                                 : relative_facing(backend, highest(elements), highest(own.elements));
  }
  unmatched = kernels.choose_sides(index_, own, points, sign, insists, feet);
  return feet;
}

void CellSurvey::connect(const Buffer<double> &near)
{
  index_ = {std::move(index_.elements), {}, {}, std::move(index_.welded)};
  BodyKernels &kernels = context_.backend.bodies();
  const Centres &centres = *centres_->distinct;
  centres_->bodies = kernels.find_bodies(centres_->edges.emplace(
      kernels.connect(index_.elements, index_.welded, centres.centre_of(), centres.size(), near.data())));
}

OnCells CellSurvey::stand(const Buffer<SiteFoot> &feet, Points points, double extent) const
{
  return stand_on(context_.backend, index_.elements, *centres_, feet, points, extent);
}

void CellSurvey::leave_to_levers(const Buffer<double> &near, double extent)
{
  Backend &backend = context_.backend;
  connect(near);
  backend.feet().prepare_search(index_);
  centres_->place = [&backend, &set = *centres_, extent,
                     index = std::make_shared<ElementIndex>(std::move(index_))](Points any) {
    return stand_on(backend, index->elements, set, backend.feet().find(*index, any), any, extent);
  };
}

std::vector<double> measure_to_boundary(const Context &context, Geometry &solid, Points points)
{
  Backend &backend = context.backend;
  WorkMesh boundary;
  if (context.ranks.are_several()) {
    const Workplace place(context, solid, solid);
    boundary = {context, place.take_boundary(place.take(solid, solid.take_elements()), false)};
  } else {
    boundary.elements = backend.cells().find_boundary(solid.take_elements());
  }
  const ElementIndex wall = index_wall(backend, std::move(boundary.elements));
  std::vector distances(points.size, infinity);
  if (wall.elements.size() == 0) {
    return distances;
  }
  const Buffer<SiteFoot> feet = backend.feet().find(wall, points);
  distances = backend.feet().measure_offsets(wall.elements, feet).read();
  std::vector<std::array<double, 2>> rows;
  for (const SiteFoot &foot : feet.read()) {
    rows.push_back({length(foot.offset), distances[rows.size()]});
  }
  Buffer<std::array<double, 2>> table(backend, std::span<const std::array<double, 2>>(rows));
  wall.elements.owners.keep_nearest(backend, table);
  std::ranges::transform(table.read(), distances.begin(), [](const auto &row) { return row[1]; });
  return distances;
}

} // namespace rbfmap
