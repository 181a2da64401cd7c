// The constraints that integrate, from a source without cells.

#include "cells/loads.hpp"

BOOST_AUTO_TEST_SUITE(bare_points)

BOOST_AUTO_TEST_CASE(a_wall_loads_only_the_face_that_it_lies_on)
{
  const Grid solid = make_grid(Hexa20, 9, 8, 2).moved(scaled({1, 1, 0.05}));
  const auto on_top = shifted({0, 0, 0.05});
  const Values wanted = Mapping(make_grid(Quad, 1, 1).moved(on_top), solid, options(pressure_loads))
                            .map(make_grid(Quad, 1, 1).moved(on_top).sample(linear));
  for (const Cloud &flat : {make_grid(Quad, 30, 30).cells().places(), make_grid(Quad, 4, 4).points,
                            make_grid(Quad, 4, 200).cells().places(), square(500).source.moved(same)}) {
    const Cloud wall = flat.moved(on_top);
    Mapping mapping(wall, solid, options(pressure_loads));
    BOOST_TEST(max_difference(mapping.map(wall.sample(linear)), wanted) < 1e-10);
    BOOST_TEST(mapping.report().warnings.empty());
    BOOST_TEST(!mapping.report().source_total);
    BOOST_TEST(asymmetry(mapping, wall.size()) < 1e-12);
  }
}

BOOST_AUTO_TEST_CASE(a_patch_loads_only_what_it_covers)
{
  const Cloud patch = make_grid(Quad, 30, 30).cells().places().moved(scaled({0.3, 0.2, 1}));
  Mapping mapping(patch, make_grid(Quad, 20, 20), options(nodal_loads));
  BOOST_TEST(std::abs(totals(mapping.map(patch.sample(one)))[0] - 0.06) < 1e-12);
  BOOST_TEST(std::abs(*mapping.report().target_coverage - 0.06) < 1e-12);
  BOOST_TEST(warns(Mapping(patch.moved(shifted({0.85, 0, 0})), make_grid(Quad, 20, 20), options(nodal_loads)),
                   "finds no target"));
}

BOOST_AUTO_TEST_CASE(points_that_fill_a_solid_load_its_volume)
{
  const Cloud inside = cube(2000).source;
  for (const Grid &solid : {make_grid(Tetra10, 3, 3, 3), make_grid(Hexa, 6, 5, 1)}) {
    Mapping mapping(inside, solid, options(nodal_loads));
    BOOST_TEST(max_difference(mapping.map(inside.sample(linear)), exact_loads(solid, 3, linear)) < 1e-10);
    BOOST_TEST(mapping.report().cell_dimension.value() == 3);
    BOOST_TEST(max_difference(Mapping(inside, solid, options(keeps_integral)).map(inside.sample(linear)),
                              solid.sample(linear)) < 1e-9);
  }
  const Cloud face = make_grid(Quad, 9, 9).points;
  BOOST_TEST(Mapping(face, make_grid(Tetra, 3, 3, 3), options(nodal_loads)).report().cell_dimension.value() == 2);
}

BOOST_AUTO_TEST_CASE(a_smooth_pressure_reaches_a_curved_shell_across_a_gap)
{
  const auto pressure = [](Position p) { return std::sin(3 * p[1]) * p[2] / std::hypot(p[0], p[2]); };
  const Cloud wall = make_grid(Quad, 60, 40).moved(to_pipe(0.303)).cells().places();
  const Grid shell = make_grid(Quad8, 8, 6).moved(to_pipe(0.3));
  Mapping mapping(wall, shell, options(pressure_loads));
  const Values wanted = exact_loads(shell, 2, pressure, true);
  BOOST_TEST(rms_difference(mapping.map(wall.sample(pressure)), wanted) <
             0.01 * rms_difference(wanted, Values(wanted.size())));
  BOOST_TEST(mapping.report().warnings.empty());

  Mapping loads(wall, shell, options(nodal_loads));
  BOOST_TEST(max_difference(by_matrices(loads, noise(2400)), loads.map(noise(2400))) < 1e-13);
}

BOOST_AUTO_TEST_CASE(two_skins_draw_a_warning)
{
  const Grid skin = make_grid(Quad, 20, 20);
  const Cloud both = skin.moved(shifted({0, 0, 0.04})).beside(skin.moved(shifted({0, 0, -0.04}))).points;
  BOOST_TEST(warns(Mapping(both, make_grid(Quad, 7, 7), options(pressure_loads)), "both sides"));
}

BOOST_AUTO_TEST_SUITE_END()
