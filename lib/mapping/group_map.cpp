#include "mapping/group_map.hpp"

#include "basis/interpolant.hpp"
#include "cells/body_kernels.hpp"
#include "distributed/route.hpp"
#include "distributed/spread_method.hpp"
#include "mapping/carrier.hpp"
#include "mapping/corrections.hpp"
#include "mapping/floor.hpp"
#include "mapping/slope_kernels.hpp"
#include "methods/gap_kernels.hpp"

namespace rbfmap
{
namespace
{

/// Of a group, on all ranks together.
struct GroupFacts {
  Box bounds; ///< of the centres
  Index centres;
  Index sites;

  GroupFacts operator+(const GroupFacts &other) const
  {
    return {bounds + other.bounds, centres + other.centres, sites + other.sites};
  }
};

std::shared_ptr<MethodOperator> set_up_here(const SetupContext &context, CentreSet &centres, PointBuffer sites,
                                            const GroupMap *before, const OnCells &on_cells)
{
  const MethodPlan &plan = context.plan;
  MethodInputs inputs{context, *centres.distinct, std::move(sites), centres.caches[is_global(plan.method) ? 1 : 0]};
  inputs.numbers = centres.numbers;
  inputs.edges = centres.edges ? &*centres.edges : nullptr;
  inputs.anchors = Buffer<Vertex>::copy_of(context.backend, on_cells.footing.anchors);
  inputs.aloft = Buffer<double>::copy_of(context.backend, on_cells.footing.aloft);
  if (plan.keeps_clusters && before != nullptr && before->kind == plan.method) {
    inputs.replaced = before->method.get();
    inputs.has_same_centres = before->centres.get() == &centres || centres.distinct->has_kept_order();
  }
  return code_of(plan.method).make(inputs);
}

std::shared_ptr<MethodOperator> set_up_spread(const SetupContext &context, const CentreSet &centres, PointBuffer sites,
                                              const Box &bounds, const GroupMap *before)
{
  const Point sides = bounds.high - bounds.low;
  SpreadInputs inputs{context, centres.vertices.view(), centres.distinct ? &*centres.distinct : nullptr,
                      std::move(sites), std::hypot(sides.x, sides.y, sides.z)};
  if (context.plan.keeps_clusters && before != nullptr && before->kind == context.plan.method &&
      !before->centres->has_cells()) {
    inputs.replaced = before->method.get();
  }
  return is_global(context.plan.method) ? make_shared_global(inputs) : make_spread_local(inputs);
}

/// Inside a hollow body, clusters take its opposite walls for rows, and so find no site far.
void warn_if_apart(const SetupContext &context, const GroupMap &group, const Box &bounds)
{
  const Report &found = context.findings;
  const bool may_be_inside = found.widened_clusters > 0 && (!found.far_sites || found.far_sites->empty());
  if (context.options.offsets != Offsets::Constant || context.options.max_distance ||
      context.ranks.sum(int{may_be_inside}) == 0) {
    return;
  }
  if (const auto distance =
          find_distance_apart(context, group.centres->tree(), group.copy_sites(context.backend).view(),
                              std::sqrt(bounds.squared_diagonal()))) {
    warn_of_distance(context, *distance);
  }
}

/// Loads keep their sum.
OperatorPtr keep_within_ranges(const Context &context, const OperatorPtr &map, const OperatorPtr &ranges)
{
  if (!context.plan.gives_loads) {
    return keep_within_bounds(context, map, {.ranges = ranges});
  }
  Limits limits{.ranges = transposed(ranges), .weights = copy_or_ones(context.backend, nullptr, map->shape.columns)};
  return transposed(keep_within_bounds(context, transposed(map), std::move(limits)));
}

} // namespace

CentreSet::CentreSet(const Context &context, const double *coordinates, Index count, int space, const CentreSet *before)
    : size(count), dimensions(space)
{
  const std::array<bool, 3> dead = context.options.dead_axes;
  if (count > 0) {
    const bool follows = context.plan.keeps_clusters && before != nullptr && before->distinct;
    distinct.emplace(context.backend, coordinates, count, space, dead, context.plan.merges_copies,
                     follows ? &*before->distinct : nullptr);
  }
  if (context.ranks.are_several()) {
    vertices = context.backend.fields().load_points(coordinates, count, space, dead);
  }
}

Buffer<double> CentreSet::copy_coordinates(Backend &backend) const
{
  return vertices.size() == size
             ? backend.slopes().interleave(vertices.view(), dimensions)
             : backend.slopes().interleave(copy_points(backend, distinct->points(), distinct->centre_of()).view(),
                                           dimensions);
}

std::optional<Buffer<Vertex>> CentreSet::list_members(Backend &backend) const
{
  return members ? Buffer<Vertex>::copy_of(backend, *members)
         : edges ? std::optional(backend.bodies().list_connected(*edges, distinct->centre_of()))
                 : std::nullopt;
}

Bodies CentreSet::list_bodies(Backend &backend, const Buffer<Vertex> &centre_of, const Buffer<Vertex> &anchors) const
{
  if (bodies.count < 2) {
    return {};
  }
  Bodies result{bodies.count, Buffer<Vertex>::copy_of(backend, centre_of), Buffer<Vertex>::copy_of(backend, anchors)};
  backend.fields().look_up(bodies.of_point, result.of_centres);
  backend.fields().look_up(bodies.of_point, result.of_sites);
  return result;
}

PointBuffer GroupMap::copy_sites(Backend &backend) const
{
  return sites.size() == 0 && method ? method->copy_sites() : copy_points(backend, sites.view());
}

GroupMap map_group(const SetupContext &context, std::shared_ptr<CentreSet> centres, PointBuffer sites,
                   const GroupMap *before, OnCells on_cells)
{
  Backend &backend = context.backend;
  const MethodPlan &plan = context.plan;
  GroupMap group{.centres = std::move(centres), .kind = plan.method};
  CentreSet &set = *group.centres;
  if (set.place && context.ranks.sum(sites.size()) > 0) {
    on_cells = set.place(sites.view());
  }
  if (const auto &[of_centres, of_sites] = on_cells.routes; of_centres) {
    of_centres->describe(*of_sites, context.findings);
    context.findings.redistributed = true;
  }
  const auto tell_far_sites = [&] {
    context.findings.far_sites.emplace(on_cells.far_sites.begin(), on_cells.far_sites.end());
  };
  if (plan.method == Method::ShapeFunctions) {
    tell_far_sites();
    group.map = on_cells.floor ? on_cells.floor : zero_operator(backend, {0, set.size});
    group.sites = std::move(sites);
    return group;
  }
  context.findings.merged_vertices = set.distinct ? set.distinct->merged() : 0;
  const GroupFacts all =
      context.ranks.sum(GroupFacts{set.size > 0 ? set.tree().bounds() : Box{}, set.size, sites.size()});
  if (all.sites == 0) {
    group.map = zero_operator(backend, {0, set.size});
    return group;
  }
  if (all.centres == 0) {
    fail(ErrorCode::InvalidInput,
         "No part of the {} lies near the {} vertices of the {} that take part. Raise max-distance.",
         context.centre_label, all.sites, context.site_label);
  }

  const bool is_spread = context.ranks.are_several();
  const MapWatch *watch = set.may_be_two_valued ? nullptr : &context.watch;
  if (on_cells.floor) {
    group.sites = std::exchange(sites, std::move(on_cells.footing.sites));
  }
  Bodies bodies;
  if (on_cells.spread) {
    group.sites = std::move(sites);
    bodies = std::exchange(on_cells.spread, nullptr)->set_up(context, group);
    tell_far_sites();
  } else {
    group.method = is_spread ? set_up_spread(context, set, std::move(sites), all.bounds, before)
                             : set_up_here(context, set, std::move(sites), before, on_cells);
  }
  if (const Footing &footing = on_cells.footing; !footing.bearings.empty()) {
    const Buffer<double> images(backend, 3 * group.sites.size());
    group.method->apply(backend.slopes().interleave(set.distinct->points(), 3).data(), images.data(), 3);
    backend.feet().distrust_strays(footing.bearings, group.sites.view(), images.data(), footing.trust.data());
  }
  if (on_cells.floor) {
    group.method = blend_with_floor(context, group.method, merging(backend, *set.distinct, watch), on_cells.floor,
                                    std::move(on_cells.footing.trust));
    bodies = set.list_bodies(backend, set.distinct->centre_of(), on_cells.footing.anchors);
    tell_far_sites();
  }
  group.map = group.method;
  MethodOperator &method = *group.method;
  const bool takes_vertices = is_spread || on_cells.floor; // and not the merged centres
  const Points points = takes_vertices ? set.vertices.view() : set.distinct->points();
  if (has_clusters(plan.method) && plan.reports_noise && !set.has_cells()) {
    warn_if_apart(context, group, all.bounds);
  }
  OperatorPtr continued;
  const auto continue_locally = [&](Points gaps, double &amplification) {
    Carrier carrier(context, copy_points(backend, points), set.dimensions,
                    takes_vertices ? set.list_members(backend) : std::nullopt);
    const PointBuffer own_sites = group.copy_sites(backend);
    carrier.hold(own_sites.view(), Telling::Slopes);
    continued = carrier.continue_fields(group.method, own_sites.view(), gaps, amplification);
    return continued != nullptr;
  };
  if (has_clusters(plan.method) && plan.crosses_gap) {
    const auto apply = [&](const double *from, double *to) { method.apply(from, to, 3); };
    LocalMap local{
        points,           all.bounds,       [&] { return group.copy_sites(backend); }, apply, method.amplification,
        !set.has_cells(), std::move(bodies)};
    if (takes_automatic_function(context.options) && context.options.dead_axes == std::array<bool, 3>{}) {
      local.continue_locally = continue_locally;
    }
    std::unique_ptr<ThinTerm> term = make_gap_term(context, local);
    group.map = continued ? continued : sum(group.map, std::move(term));
  }
  if (has_clusters(plan.method) && plan.reports_noise) {
    measure_noise(context, points, continued ? *continued : method);
  }
  const auto merged = [&](const OperatorPtr &from_centres, const MapWatch *told) {
    return takes_vertices ? from_centres : product(from_centres, merging(backend, *set.distinct, told));
  };
  group.map = merged(group.map, watch);
  if (plan.has_local_bounds) {
    group.map = keep_within_ranges(context, group.map, merged(method.ranges, nullptr));
  }
  if (plan.gives_loads) {
    method.expect_transposes();
  }
  return group;
}

} // namespace rbfmap
