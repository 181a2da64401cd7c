// The gradient of the method's own interpolant. Treating the coordinates as a field tells along which directions the
// centres extend.
//
// The automatic function is differentiated at the centres, and the slopes are then mapped. Anywhere else, the error
// along a boundary layer's long cells would be divided by their height. Other functions are differenced at the sites,
// with a step that bridges the jumps between stencils or between the boxes of a fast sum.

#include "basis/interpolant.hpp"
#include "mapping/group_map.hpp"
#include "mapping/slope_kernels.hpp"
#include "methods/cluster_slopes.hpp"

namespace rbfmap
{
namespace
{

/// From the values at the probes to the slopes at their points.
class Differencing final : public Operator
{
public:
  Differencing(Backend &backend, Differences differences)
      : Operator(backend, {differences.points, differences.probes(), 1, differences.dimensions}),
        differences_(std::move(differences))
  {
  }

  void apply(const double *at_probes, double *slopes, int components) override
  {
    backend_.slopes().differentiate(differences_, at_probes, slopes, components);
  }

private:
  Differences differences_;
};

/// For maps to probes, which give each the value at its foot.
SetupContext probing(const Context &context, Report &findings)
{
  SetupContext setup{context, findings};
  setup.plan.crosses_gap = setup.plan.keeps_clusters = setup.plan.reports_noise = setup.plan.limits =
      setup.plan.follows_turns = false;
  setup.plan.precision = Precision::Double; // differences over short steps would magnify the rounding of narrow blocks
  return setup;
}

/// Steps follow the centres' spacing, which `to_points` maps to the points.
PointBuffer place_probes(const Context &context, const Tree &centres, Points vertices, Points points,
                         Operator &to_points, Differences &differences)
{
  Backend &backend = context.backend;
  const double extent = context.ranks.largest(centres.size() > 0 ? std::sqrt(centres.bounds().squared_diagonal()) : 0);
  Buffer<double> logarithms(backend, vertices.size);
  const Box range = context.ranks.sum(backend.slopes().take_logarithms(
      centres.size() > 0 ? backend.trees().survey(centres, vertices) : Buffer<Nearby>(), extent > 0 ? extent : 1,
      logarithms.data()));
  to_points.apply(logarithms.data(), differences.steps.reserve(backend, points.size), 1);
  const Buffer<double> probes = backend.slopes().place_probes(points, range.low.x, range.high.x, differences);
  return backend.fields().load_points(probes.data(), differences.probes(), differences.dimensions,
                                      context.options.dead_axes);
}

OperatorPtr differentiate_clusters(const Context &context, const CentreSet &set, int dimensions)
{
  Backend &backend = context.backend;
  if (!set.distinct) {
    return zero_operator(backend, {0, 0, 1, dimensions});
  }
  const Centres &centres = *set.distinct;
  Options options = context.options;
  const bool covers_centres = std::exchange(options.project_to_input, true).value_or(true);
  std::shared_ptr<CentreCache> cache = covers_centres ? set.caches[0] : nullptr;
  Report unread;
  MethodInputs inputs{
      {{backend, options, context.plan, context.ranks, context.watch, context.centre_label, context.centre_label},
       unread},
      centres,
      {},
      cache};
  inputs.edges = set.edges ? &*set.edges : nullptr;
  const OperatorPtr along_axes = make_cluster_slopes(inputs, dimensions);

  Differences derivatives{.dimensions = dimensions, .order = 1, .points = centres.size()};
  const Buffer<double> tangents(backend, derivatives.probes() * dimensions);
  along_axes->apply(backend.slopes().interleave(centres.points(), dimensions).data(), tangents.data(), dimensions);
  backend.slopes().fit(tangents.data(), true, derivatives);
  return product(gathering(backend, Buffer<Vertex>::copy_of(backend, centres.centre_of()), centres.size()),
                 std::make_shared<Differencing>(backend, std::move(derivatives)),
                 product(along_axes, merging(backend, centres)));
}

} // namespace

OperatorPtr differentiate(const Context &context, const GroupMap &group)
{
  Backend &backend = context.backend;
  const Options &options = context.options;
  const int dimensions = group.centres->dimensions;
  const bool uses_feet = has_clusters(context.plan.method) && takes_automatic_function(options);
  if (uses_feet && !options.non_negative && options.offsets == Offsets::Constant) {
    return product(group.map, make_at_vertices(context, *group.centres, [&](const Context &here, const CentreSet &own) {
                     return differentiate_clusters(here, own, dimensions);
                   }));
  }
  Report unread; // what the method says of the probes is no news of the meshes
  const SetupContext of_probes = probing(context, unread);
  const Options automatic{.execution_mode = ExecutionMode::MinimalMemory};
  const SetupContext of_feet = probing({backend, automatic, plan_method(automatic), context.ranks, context.watch,
                                        context.centre_label, context.site_label},
                                       unread);

  const Buffer<double> coordinates = group.centres->copy_coordinates(backend);
  const PointBuffer vertices = backend.fields().load_points(coordinates.data(), group.centres->size, dimensions, {});
  const PointBuffer sites = group.copy_sites(backend);
  auto without_copies = std::make_shared<CentreSet>(of_feet, coordinates.data(), vertices.size(), dimensions);
  const Tree &tree = without_copies->tree();

  if (options.offsets != Offsets::Constant) { // levers reach off the surface, so no direction is left out
    Differences differences{dimensions, 2, 0.2, sites.size()};
    const GroupMap to_sites = map_group(of_probes, group.centres, copy_points(backend, sites.view()));
    PointBuffer probes = place_probes(context, tree, vertices.view(), sites.view(), *to_sites.map, differences);
    return product(std::make_shared<Differencing>(backend, std::move(differences)),
                   map_on_levers(of_probes, group.centres, std::move(probes)).map);
  }

  Differences differences{dimensions, 4, 0.2, sites.size()};
  PointBuffer probes = place_probes(context, tree, vertices.view(), sites.view(), *group.map, differences);
  const auto fit = [&](Operator &to_feet) {
    const Buffer<double> feet(backend, differences.probes() * dimensions);
    to_feet.apply(coordinates.data(), feet.data(), dimensions);
    backend.slopes().fit(feet.data(), uses_feet, differences);
  };
  if (!uses_feet && !(is_global(context.plan.method) && fills_volume(context, tree, sites.view()))) {
    fit(*map_group(of_feet, without_copies, copy_points(backend, probes.view())).map);
  }
  without_copies.reset();
  const OperatorPtr to_probes = map_group(of_probes, group.centres, std::move(probes)).map;
  if (uses_feet) {
    fit(*to_probes);
  }
  return product(std::make_shared<Differencing>(backend, std::move(differences)), to_probes);
}

} // namespace rbfmap
