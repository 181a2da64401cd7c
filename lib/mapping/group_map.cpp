#include "mapping/group_map.hpp"

#include "distributed/spread_method.hpp"
#include "mapping/corrections.hpp"
#include "mapping/slope_kernels.hpp"
#include "methods/gap_kernels.hpp"
#include "methods/gap_term.hpp"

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
                                            const GroupMap *before)
{
  const MethodPlan &plan = context.plan;
  MethodInputs inputs{context, *centres.distinct, std::move(sites), centres.caches[is_global(plan.method) ? 1 : 0]};
  inputs.numbers = centres.numbers;
  if (plan.keeps_clusters && before != nullptr && before->kind == plan.method) {
    inputs.replaced = before->method.get();
    inputs.has_same_centres = before->centres.get() == &centres || centres.distinct->has_kept_order();
  }
  return code_of(plan.method).make(inputs);
}

std::shared_ptr<MethodOperator> set_up_spread(const SetupContext &context, const CentreSet &centres, PointBuffer sites,
                                              const Box &bounds)
{
  const Point sides = bounds.high - bounds.low;
  SpreadInputs inputs{context, centres.vertices.view(), centres.distinct ? &*centres.distinct : nullptr,
                      std::move(sites), std::hypot(sides.x, sides.y, sides.z)};
  return is_global(context.plan.method) ? make_shared_global(inputs) : make_spread_local(inputs);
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

PointBuffer GroupMap::copy_sites(Backend &backend) const
{
  return sites.size() == 0 && method ? method->copy_sites() : copy_points(backend, sites.view());
}

GroupMap map_group(const SetupContext &context, std::shared_ptr<CentreSet> centres, PointBuffer sites,
                   const GroupMap *before)
{
  Backend &backend = context.backend;
  const MethodPlan &plan = context.plan;
  GroupMap group{.centres = std::move(centres), .kind = plan.method};
  CentreSet &set = *group.centres;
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
  group.map = group.method = is_spread ? set_up_spread(context, set, std::move(sites), all.bounds)
                                       : set_up_here(context, set, std::move(sites), before);
  MethodOperator &method = *group.method;
  const Points points = is_spread ? set.vertices.view() : set.distinct->points();
  if (has_clusters(plan.method) && plan.reports_noise) {
    measure_noise(context, points, method);
  }
  if (has_clusters(plan.method) && plan.crosses_gap) {
    const auto apply = [&](const double *from, double *to) { method.apply(from, to, 1); };
    group.map =
        sum(group.map, make_gap_term(context, {points, all.bounds, method.copy_sites(), apply, method.amplification}));
  }
  const auto merged = [&](const OperatorPtr &from_centres, const MapWatch *watch) {
    return is_spread ? from_centres : product(from_centres, merging(backend, *set.distinct, watch));
  };
  group.map = merged(group.map, set.may_be_two_valued ? nullptr : &context.watch);
  if (plan.has_local_bounds) {
    group.map = keep_within_ranges(context, group.map, merged(method.ranges, nullptr));
  }
  if (plan.gives_loads) {
    method.expect_transposes();
  }
  return group;
}

OperatorPtr leave_one_out(const Context &context, const CentreSet &centres)
{
  Backend &backend = context.backend;
  const Centres &distinct = *centres.distinct;
  Report unread; // the centres are no sites of the caller's
  SetupContext setup{context, unread};
  setup.site_label = context.centre_label;
  setup.plan.keeps_clusters = setup.plan.has_local_bounds = false;
  std::shared_ptr<CentreCache> cache = centres.caches[is_global(context.plan.method) ? 1 : 0];
  MethodInputs inputs{setup, distinct, copy_points(backend, distinct.points()), cache};
  inputs.numbers = centres.numbers;
  const std::shared_ptr<MethodOperator> method = code_of(context.plan.method).leave_one_out(inputs);
  OperatorPtr errors = method;
  if (has_clusters(context.plan.method) && context.plan.crosses_gap) {
    // With the centres' own values added, the errors are a map from the centres to themselves.
    const auto apply = [&](const double *from, double *to) {
      method->apply(from, to, 1);
      backend.gaps().add(1, from, distinct.size(), to);
    };
    errors = sum(errors, make_gap_term(setup, {distinct.points(), distinct.tree().bounds(),
                                               copy_points(backend, distinct.points()), apply, method->amplification}));
  }
  return product(gathering(backend, Buffer<Vertex>::copy_of(backend, distinct.centre_of()), distinct.size()), errors,
                 merging(backend, distinct));
}

} // namespace rbfmap
