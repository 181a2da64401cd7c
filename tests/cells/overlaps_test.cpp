// The constraints that integrate, from a source with cells.

#include "cells/loads.hpp"

namespace
{

/// A linear field arrives exactly, as loads and as a density.
void check_linear(const Grid &source, const Grid &target, int dimension)
{
  Mapping loads(source, target, options(nodal_loads));
  BOOST_TEST(max_difference(loads.map(source.sample(linear)), exact_loads(target, dimension, linear)) < 1e-11);
  BOOST_TEST(loads.report().warnings.empty());
  BOOST_TEST(loads.report().cell_dimension.value() == dimension);
  BOOST_TEST(max_difference(Mapping(source, target, options(keeps_integral)).map(source.sample(linear)),
                            target.sample(linear)) < 1e-10);
}

Grid disc(int n)
{
  return make_grid(Triangle, n, n).moved([](Position p) {
    const double x = 2 * p[0] - 1;
    const double y = 2 * p[1] - 1;
    const double factor = x == 0 && y == 0 ? 0 : std::max(std::abs(x), std::abs(y)) / std::hypot(x, y);
    return Position{factor * x, factor * y, 0};
  });
}

} // namespace

BOOST_AUTO_TEST_SUITE(overlaps)

BOOST_AUTO_TEST_CASE(linear_fields_are_exact_between_all_types)
{
  for (const Type type : surface_types) {
    BOOST_TEST_CONTEXT("type " << int{type})
    {
      check_linear(make_grid(Triangle, 7, 5).moved(distorted), make_grid(type, 3, 4), 2);
      check_linear(make_grid(type, 2, 3).moved(same, 2), make_grid(Quad, 7, 5).moved(same, 2), 2);
    }
  }
  for (const Type type : volume_types) {
    BOOST_TEST_CONTEXT("type " << int{type})
    {
      if (type != Pyramid && type != Pyramid13) { // their functions are no polynomials
        check_linear(make_grid(Tetra, 2, 1, 1), make_grid(type, 1, 2, 1), 3);
      }
      const Grid source = make_grid(type, 2, 1, 2);
      const Grid target = make_grid(Hexa, 1, 3, 1).cells();
      BOOST_TEST(max_difference(Mapping(source, target, options(keeps_integral)).map(source.sample(linear)),
                                target.sample(linear)) < 1e-11);
    }
  }
  for (const int space : {2, 3}) {
    check_linear(make_grid(Line, 11).moved(same, space), make_grid(Line3, 4).moved(same, space), 1);
  }
}

BOOST_AUTO_TEST_CASE(any_field_keeps_its_integral_on_curved_stretched_meshes_that_are_apart)
{
  const auto graded = [](Position p) { return Position{p[0], std::expm1(6 * p[1]) / std::expm1(6), 0}; };
  const Grid fluid = make_grid(Quad, 41, 30).moved(graded).moved(to_pipe(0.3));
  const Grid solid = make_grid(Triangle6, 9, 8).moved(distorted).moved(to_pipe(0.303));
  for (const auto &[a, b] : {std::pair(fluid, solid), {solid, fluid}}) {
    for (const Grid &source : {a, a.cells()}) {
      const Values field = noise(source.places().size());
      const double integral = inner(field, exact_loads(source, 2, one));
      for (const Grid &target : {b, b.cells()}) {
        Mapping mapping(source, target, options(keeps_integral));
        BOOST_TEST(std::abs(inner(mapping.map(field), exact_loads(target, 2, one)) - integral) < 1e-13);
        BOOST_TEST(max_difference(*mapping.report().source_total, {integral}) < 1e-13);
        BOOST_TEST(max_difference(*mapping.report().target_total, {integral}) < 1e-13);
        BOOST_TEST(mapping.report().warnings.empty());
        BOOST_TEST(rms_difference(mapping.map(source.sample(one)), target.sample(one)) < 0.02);
      }
      BOOST_TEST(std::abs(totals(Mapping(source, b, options(nodal_loads)).map(field))[0] - integral) < 1e-13);
    }
  }
}

BOOST_AUTO_TEST_CASE(distorted_cells_get_the_loads_of_their_own_shape_functions)
{
  const Grid source = make_grid(Quad, 13, 11).cells();
  const Grid target = make_grid(Quad, 5, 6).moved(distorted);
  const Values loads = Mapping(source, target, options(nodal_loads)).map(source.sample(one));
  BOOST_TEST(30 * max_difference(loads, exact_loads(target, 2, one)) < 1e-4);
  const Grid hexahedra = make_grid(Hexa, 3, 4, 3).moved(distorted).cells();
  const Grid tetrahedra = make_grid(Tetra, 3, 2, 4).cells();
  const Values field = noise(36);
  BOOST_TEST(std::abs(inner(Mapping(hexahedra, tetrahedra, options(keeps_integral)).map(field),
                            exact_loads(tetrahedra, 3, one)) -
                      inner(field, exact_loads(hexahedra, 3, one))) < 1e-13);
}

BOOST_AUTO_TEST_CASE(a_pressure_acts_into_a_solid_whichever_way_the_wall_faces)
{
  const Grid solid = make_grid(Tetra10, 3, 3, 2).moved(scaled({1, 1, 0.02}));
  const Grid wall = make_grid(Quad, 7, 8).moved(shifted({0, 0, 0.021}));
  for (const Grid &source : {wall, wall.reversed()}) {
    Mapping mapping(source, solid, options(pressure_loads));
    const Values loads = mapping.map(source.sample([](Position p) { return p[0]; }));
    const rbfmap::Report &report = mapping.report();
    BOOST_TEST(max_difference(totals(loads, 3), {0, 0, -0.5}) < 1e-13);
    BOOST_TEST(max_difference(moment_of(solid.points, loads), {-0.25, 1. / 3, 0}) < 1e-13);
    BOOST_TEST(max_difference(*report.source_total, *report.target_total) < 1e-13);
    BOOST_TEST(max_difference(*report.source_moment, {-0.25, 1. / 3, 0}) < 1e-13);
    BOOST_TEST(max_difference(*report.target_moment, *report.source_moment) < 1e-13);
    BOOST_TEST(std::abs(*report.target_coverage - 1 / 2.08) < 1e-9);
    for (std::size_t i = 0; i < solid.points.size(); ++i) {
      BOOST_TEST((solid.points[i][2] == 0.02 || loads[3 * i + 2] == 0));
    }
    BOOST_TEST(asymmetry(mapping, source.points.size()) < 1e-13);
    BOOST_TEST(
        fails(ErrorCode::InvalidInput, {"pressure-loads", "1 component"}, [&] { (void)mapping.map(noise(216), 3); }));
    BOOST_TEST(mapping.matrix().rows == std::ssize(loads));
  }
}

BOOST_AUTO_TEST_CASE(a_body_floats_in_a_fluid_that_lies_a_little_off_it)
{
  const auto grown = [](Position p) { return Position{1.02 * p[0] - 0.01, 1.02 * p[1] - 0.01, 1.02 * p[2] - 0.01}; };
  const Grid fluid = make_grid(Hexa, 7, 6, 5).moved(grown);
  Mapping mapping(fluid, make_grid(Wedge15, 2, 3, 4), options(pressure_loads));
  BOOST_TEST(max_difference(totals(mapping.map(fluid.sample([](Position p) { return -p[2]; })), 3),
                            {0, 0, std::pow(1.02, 3)}) < 1e-12);
  BOOST_TEST(mapping.report().warnings.empty());

  const Grid flat = make_grid(Triangle, 7, 6).moved(same, 2);
  Mapping in_2d(flat, make_grid(Quad8, 2, 3).moved(same, 2), options(pressure_loads));
  BOOST_TEST(max_difference(totals(in_2d.map(flat.sample([](Position p) { return -p[1]; })), 2), {0, 1}) < 1e-12);
  BOOST_TEST(max_difference(*in_2d.report().target_moment, {0.5}) < 1e-12);
}

BOOST_AUTO_TEST_CASE(two_skins_give_a_shell_the_difference_of_their_pressures)
{
  const Grid shell = make_grid(Quad8, 4, 4);
  const Grid upper = make_grid(Quad, 9, 7).moved(shifted({0, 0, 0.02}));
  const Grid lower = make_grid(Quad, 6, 8).reversed().moved(shifted({0, 0, -0.02}));
  for (const Grid &skins : {upper.beside(lower).cells(), upper.beside(lower).reversed().cells()}) {
    for (const std::string more : {"", ", max-distance: 0.05"}) {
      Mapping mapping(skins, shell, options(pressure_loads + more));
      BOOST_TEST(max_difference(totals(mapping.map(skins.sample([](Position p) { return p[2] > 0 ? 2 : 5; })), 3),
                                {0, 0, 3}) < 1e-12);
      BOOST_TEST(mapping.report().warnings.empty());
    }
  }
  const Grid baffle = upper.beside(upper.reversed()).moved(shifted({0, 0, -0.02})).cells();
  BOOST_TEST(warns(Mapping(baffle, shell, options(pressure_loads)), "neither lies in front"));
  // A panel in the place of one skin does not take the other's load.
  const Mapping panel(upper.beside(lower).cells(), shell.moved(shifted({0, 0, 0.02})), options(pressure_loads));
  BOOST_TEST(warns(panel, "50% of the source mesh finds no target"));
}

BOOST_AUTO_TEST_CASE(a_load_without_a_target_is_reported)
{
  const Grid source = make_grid(Quad, 9, 7).cells();
  const Grid plate = make_grid(Triangle, 5, 5).moved(shifted({0.3, 0, 0}));
  for (const Grid &target : {plate, make_grid(Hexa, 5, 5, 2).moved(shifted({0.3, 0, -1}))}) {
    Mapping mapping(source, target, options(nodal_loads));
    BOOST_TEST(std::abs(totals(mapping.map(source.sample(one)))[0] - 0.7) < 1e-12);
    BOOST_TEST(max_difference({*mapping.report().source_coverage, mapping.report().lost_total->at(0)}, {0.7, 0.3}) <
               1e-12);
    BOOST_TEST(warns(mapping, "30% of the source mesh finds no target"));
  }
  Mapping filled(source, plate.cells(), options(keeps_integral + ", fill-value: -1"));
  const Values values = filled.map(source.sample(one));
  BOOST_TEST(max_difference({values[0], values[9], *filled.report().target_coverage}, {1, -1, 0.7}) < 1e-9);

  const Grid above = plate.moved(shifted({-0.3, 0, 0.4}));
  BOOST_TEST(fails(ErrorCode::InvalidInput, {"do not overlap", "max-distance"},
                   [&] { Mapping(source, above, options(nodal_loads)); }));
  BOOST_TEST(Mapping(source, above, options(nodal_loads + ", max-distance: 0.5")).report().source_coverage.value() ==
             1);
  Mapping nothing(source, above, options(nodal_loads + ", max-distance: 0.1"));
  BOOST_TEST(totals(nothing.map(source.sample(one)))[0] == 0);
  BOOST_TEST(max_difference(*nothing.report().lost_total, {1}) < 1e-12);
  BOOST_TEST(asymmetry(nothing, 63) == 0);
}

BOOST_AUTO_TEST_CASE(two_facetings_of_one_rim_lose_nothing)
{
  const Grid source = disc(60).cells();
  Mapping mapping(source, disc(6), options(nodal_loads));
  BOOST_TEST(std::abs(totals(mapping.map(source.sample(one)))[0] - totals(exact_loads(source, 2, one))[0]) < 1e-12);
  BOOST_TEST(mapping.report().warnings.empty());
}

BOOST_AUTO_TEST_CASE(the_result_does_not_depend_on_the_place_or_the_unit)
{
  const Grid source = make_grid(Quad, 9, 7).moved(to_pipe(0.3)).cells();
  const Grid target = make_grid(Triangle, 5, 6).moved(to_pipe(0.3));
  const Values field = noise(63);
  const Values wanted = Mapping(source, target, options(keeps_integral)).map(field);
  for (const double unit : {1e-9, 1.0, 1e9}) {
    const auto move = [&](Position p) {
      return scaled({unit, unit, unit})(
          shifted({1e4, -3e4, 2e4})({0.6 * p[0] + 0.8 * p[1], 0.6 * p[1] - 0.8 * p[0], p[2]}));
    };
    BOOST_TEST(max_difference(Mapping(source.moved(move), target.moved(move), options(keeps_integral)).map(field),
                              wanted) < 1e-8);
  }
}

BOOST_AUTO_TEST_CASE(it_is_a_linear_mapping_like_any_other)
{
  const Grid source = make_grid(Quad, 6, 5).cells();
  const Grid target = make_grid(Triangle6, 2, 3);
  Mapping mapping(source, target, options(keeps_integral));
  const Values field = noise(30);
  const Values result = mapping.map(field);
  BOOST_TEST(asymmetry(mapping, 30, 2) < 1e-13);
  BOOST_TEST(max_difference(by_matrices(mapping, field), result) < 1e-14);
  Values shared = field;
  shared.resize(result.size());
  mapping.map(std::span(shared).first(30), shared);
  BOOST_TEST(shared == result);

  // Meshes keep their cells when they move, and a failure keeps the mapping.
  mapping.update(source.points.moved(scaled({2, 1, 1})), target.points.moved(scaled({2, 1, 1})));
  BOOST_TEST(fails(ErrorCode::InvalidInput, {"do not overlap"}, [&] {
    mapping.update_target(target.points.moved(shifted({0, 0, 9})));
  }));
  BOOST_TEST(max_difference(mapping.map(field), result) < 1e-13);

  // Cells outside a subset take no part.
  std::vector<std::int64_t> left;
  for (std::size_t i = 0; i < source.points.size(); ++i) {
    source.points[i][0] < 0.51 ? left.push_back(static_cast<std::int64_t>(i)) : void();
  }
  rbfmap::Mesh half = source;
  half.subset = left;
  BOOST_TEST(std::abs(totals(Mapping(half, target, options(nodal_loads)).map(source.sample([](Position p) {
                        return p[0] < 0.5 ? 1 : NAN;
                      })))[0] -
                      0.5) < 1e-13);
}

BOOST_AUTO_TEST_SUITE_END()
