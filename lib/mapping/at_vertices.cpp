// Operators from a mesh's vertices to themselves, which one rank makes for the centres that it has with their halo.

#include "distributed/spread_mesh.hpp"
#include "mapping/group_map.hpp"
#include "mapping/workplace.hpp"

namespace rbfmap
{
namespace
{

OperatorPtr leave_out_here(const Context &context, const CentreSet &centres)
{
  Backend &backend = context.backend;
  const Centres &distinct = *centres.distinct;
  Report unread; // the centres are no sites of the caller's
  SetupContext setup{context, unread};
  setup.site_label = context.centre_label;
  setup.plan.keeps_clusters = setup.plan.has_local_bounds = setup.plan.limits = false;
  std::shared_ptr<CentreCache> cache = centres.caches[is_global(context.plan.method) ? 1 : 0];
  MethodInputs inputs{setup, distinct, copy_points(backend, distinct.points()), cache};
  inputs.numbers = centres.numbers;
  inputs.edges = centres.edges ? &*centres.edges : nullptr;
  inputs.anchors = backend.fields().count_up(centres.edges ? distinct.size() : 0);
  const std::shared_ptr<MethodOperator> method = code_of(context.plan.method).leave_one_out(inputs);
  OperatorPtr errors = method;
  // The plane through up to four centres would only give the one that is left out its own value.
  if (has_clusters(context.plan.method) && context.plan.crosses_gap && distinct.size() > 4) {
    // With the centres' own values added, the errors are a map from the centres to themselves.
    const auto apply = [&](const double *from, double *to) {
      method->apply(from, to, 3);
      backend.fields().add(1, from, 3 * distinct.size(), to);
    };
    errors = sum(errors, make_gap_term(setup, {distinct.points(), distinct.tree().bounds(),
                                               [&] { return copy_points(backend, distinct.points()); }, apply,
                                               method->amplification, !centres.edges,
                                               centres.list_bodies(backend, inputs.anchors, inputs.anchors)}));
  }
  return product(gathering(backend, Buffer<Vertex>::copy_of(backend, distinct.centre_of()), distinct.size()), errors,
                 merging(backend, distinct));
}

/// A local method works on each region's points and their halo, and a global one on the first rank.
OperatorPtr make_in_regions(const Context &context, const CentreSet &centres, const MakeAtVertices &make)
{
  Backend &backend = context.backend;
  Communicator &ranks = context.ranks.communicator();
  const Points held = centres.vertices.view();
  const WorkMesh work(context, Workplace(context, {held}).take(held, 3));
  const PointBuffer own = backend.fields().load_points(work.coordinates, work.owned_values, 3, {});
  const auto neighborhood = code_of(context.plan.method).neighborhood;
  Items items = neighborhood != nullptr
                    ? collect_near(backend, ranks, own.view(), own.view(), neighborhood(context.options)).read()
                    : gather_lists(ranks, backend.halo().make_items(own.view(), context.ranks.own()).read());
  items.resize(neighborhood != nullptr || context.ranks.own() == 0 ? items.size() : 0);
  const Buffer<Item> all = upload(backend, items);
  const auto there = std::make_shared<Route>(context, work.values, all);
  for (Item &item : items) {
    item.rank = neighborhood == nullptr || item.rank == context.ranks.own() ? item.rank : -1;
  }
  const auto back = std::make_shared<Route>(context, work.values, upload(backend, items));

  struct Own {
    CentreSet centres;
    OperatorPtr made{};
  };
  const auto here =
      std::make_shared<Own>(CentreSet(alone(context), backend.halo().coordinates_of(all).data(), all.size(), 3));
  here->made = make(alone(context), here->centres);
  return product(product(work.returning(), transposed(back)), OperatorPtr(here, here->made.get()),
                 product(there, work.fetching()));
}

} // namespace

OperatorPtr make_at_vertices(const Context &context, const CentreSet &centres, const MakeAtVertices &make)
{
  if (!context.ranks.are_several()) {
    return make(context, centres);
  }
  return centres.in_regions
             ? centres.in_regions(context, [&](const Context &here, const auto &own) { return make(here, *own); })
             : make_in_regions(context, centres, make);
}

OperatorPtr leave_one_out(const Context &context, const CentreSet &centres)
{
  return make_at_vertices(context, centres, [](const Context &here, const CentreSet &own) {
    return own.tree().size() > 1 ? leave_out_here(here, own) : zero_operator(here.backend, {own.size, own.size});
  });
}

} // namespace rbfmap
