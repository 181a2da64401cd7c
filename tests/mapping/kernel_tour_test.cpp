// Reaches the kernels of every method on meshes small enough for racecheck and initcheck.

#include "cells/loads.hpp"
#include "mapping/methods.hpp"

namespace
{

rbfmap::Report tour(const Pair &meshes, const std::string &method)
{
  Mapping mapping = mapping_of(meshes, method);
  const Values loads = noise(meshes.target.size());
  BOOST_TEST(max_error(mapping, meshes, linear) < 1e-9);
  BOOST_TEST(std::abs(inner(mapping.map_transposed(loads), meshes.source.sample(linear)) -
                      inner(loads, meshes.target.sample(linear))) < 1e-8);
  return mapping.report();
}

const Pair few{cube(90).source, cube(6).target};

} // namespace

BOOST_AUTO_TEST_SUITE(kernel_tour)

BOOST_AUTO_TEST_CASE(clusters)
{
  BOOST_TEST(tour(few, "vertices-per-cluster: 16").clusters.value() > 1);
}

BOOST_AUTO_TEST_CASE(a_surface_across_a_gap)
{
  const Pair meshes{sphere(150).source, sphere(6).target.moved([](Position p) {
                      return Position{1.01 * p[0], p[1], p[2]};
                    })};
  BOOST_TEST(tour(meshes, "method: rbf").rms_gap.value() > 1e-3);
  BOOST_TEST(tour(meshes, "method: rbf-local").rms_gap.value() > 1e-3);
}

BOOST_AUTO_TEST_CASE(narrow_blocks_that_move)
{
  Mapping mapping = mapping_of(few, "precision: mixed, keep-clusters: true");
  const Pair moved = few.moved([](Position p) { return Position{p[0] + 0.01 * p[1] * p[1], p[1], p[2]}; });
  mapping.update(moved.source, moved.target);
  BOOST_TEST(mapping.report().kept_clusters.value() > 0);
  BOOST_TEST(max_error(mapping, moved, linear) < 1e-9);
  BOOST_TEST(std::abs(totals(mapping.map_transposed(Values(6, 1)), 1)[0] - 6) < 1e-9);
}

BOOST_AUTO_TEST_CASE(many_components_and_a_rigid_motion)
{
  for (const char *entries : {"precision: mixed, keep-clusters: true", "precision: double, keep-clusters: true"}) {
    Mapping mapping = mapping_of(few, entries);
    const Values fields = noise(11 * few.source.size());
    const Values expected = mapping.map(fields, 11);
    const Pair turned = few.moved([](Position p) { return Position{p[1], p[2] + 1, p[0]}; });
    mapping.update(turned.source, turned.target);
    BOOST_TEST(mapping.map(fields, 11) == expected);
    BOOST_TEST(max_difference(totals(mapping.map_transposed(Values(66, 1), 11), 11), Values(11, 6)) < 1e-9);
  }
}

BOOST_AUTO_TEST_CASE(a_crowd_of_duplicates)
{
  Pair meshes = few;
  for (int copy = 0; copy < 300; ++copy) {
    meshes.source.add(few.source[5]);
  }
  BOOST_TEST(tour(meshes, "method: rbf").merged_vertices == 300);
}

BOOST_AUTO_TEST_CASE(stencils_by_elimination)
{
  tour(few, "method: rbf-local, neighbors: 12, basis-function: thin-plate-splines");
}

BOOST_AUTO_TEST_CASE(widened_clusters)
{
  const auto stretch = [](Position p) { return Position{p[0], 0.01 * p[1], 0}; };
  BOOST_TEST(
      tour(Pair{grid(3, 40), square(3).target}.moved(stretch, 2), "vertices-per-cluster: 16").widened_clusters.value() >
      0);
}

BOOST_AUTO_TEST_CASE(cross_validation)
{
  const Pair meshes = cube(20);
  BOOST_TEST(max_difference(mapping_of(meshes).cross_validate(meshes.source.sample(linear)), Values(20)) < 1e-9);
}

BOOST_AUTO_TEST_CASE(direct)
{
  tour(few, "method: rbf-global-direct");
  tour(few, "method: rbf-global-direct, basis-function: volume-splines");
}

BOOST_AUTO_TEST_CASE(iterative)
{
  const Pair meshes{square(200).source, square(6).target};
  tour(meshes,
       "method: rbf-global-iterative, basis-function: compact-polynomial-c2, support-radius: 0.2, solver-rtol: 1e-3");
}

BOOST_AUTO_TEST_CASE(fast_sums_and_gradients)
{
  const Pair line = square(300).moved([](Position p) { return Position{p[0], 0.1 * p[0] * p[0], 0}; }, 2);
  const std::string entries = "method: rbf-global-iterative, basis-function: volume-splines, polynomial: on, ";
  Mapping fast = mapping_of(line, entries + "summation: fast, solver-rtol: 1e-4");
  BOOST_TEST(rms_error(fast, line, franke) < 1e-3);
  BOOST_TEST(max_difference(totals(fast.map_transposed(Values(600, 1), 2), 2), {300, 300}) < 1e-9);
  BOOST_TEST(max_difference(Mapping(few.source, cube(1).target).gradient(few.source.sample(linear)), {2, -3, 0.5}) <
             1e-9);
}

BOOST_AUTO_TEST_CASE(cells_sides_and_bounds)
{
  const Grid wall = make_grid(Quad, 3, 3);
  const Grid solid = make_grid(Tetra10, 1, 1, 1);
  for (const Grid &source : {wall, wall.cells(), Grid{wall.points}}) {
    BOOST_TEST(max_difference(totals(Mapping(source, solid, options(pressure_loads)).map(source.sample(one)), 3),
                              {0, 0, 1}) < 1e-12);
  }
  const Grid bricks = make_grid(Hexa, 2, 1, 1);
  BOOST_TEST(max_difference(Mapping(bricks, solid, options(keeps_integral)).map(bricks.sample(linear)),
                            solid.sample(linear)) < 1e-12);
  for (const char *entries : {"two-sided: true, max-distance: 1, fill-value: 1", "non-negative: true", "bounds: local",
                              "bounds: local, constraint: conservative", "offsets: rigid"}) {
    BOOST_TEST(max_difference(Mapping(wall, wall, options(entries)).map(wall.points.coordinates, 3),
                              wall.points.coordinates) < 1e-9);
  }
}

BOOST_AUTO_TEST_CASE(feet_and_bodies)
{
  for (const auto &[source, target] : {std::pair{make_grid(Quad, 4, 3), make_grid(Quad, 3, 5)},
                                       std::pair{make_grid(Hexa, 9, 1, 2), make_grid(Tetra10, 1, 1, 1)}}) {
    for (const char *entries : {"method: rbf", "method: shape-functions"}) {
      Mapping mapping(source, target, options(entries));
      BOOST_TEST(max_difference(mapping.map(source.sample(linear)), target.sample(linear)) < 1e-9);
      BOOST_TEST(asymmetry(mapping, source.points.size()) < 1e-12);
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()
