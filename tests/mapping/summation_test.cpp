// The fast sum, against the exact one.

#include "mapping/methods.hpp"
#include "support/volumes.hpp"

#include <rbfmap/basis.hpp>

namespace
{

const std::string iterated = "method: rbf-global-iterative, ";
const std::string own_function = "basis-library: \"" RBFMAP_MATERN "\"";
const std::string volume_splines = "basis-function: volume-splines, polynomial: on, ";

/// On a curve, a few hundred points already have grids.
Pair helix(std::size_t count)
{
  return square(count).moved([](Position p) {
    return Position{0.3 * std::cos(9 * p[0]), 0.3 * std::sin(9 * p[0]), p[0]};
  });
}

double rms(const Values &values)
{
  return rms_difference(values, Values(values.size()));
}

/// Over the field's size, and in units of the tolerance. The exact sum is solved to a hundredth of that.
double misfit(const Pair &meshes, Options settings, const Values &field, double tolerance, int components = 1)
{
  settings.solver_rtol = tolerance;
  settings.summation = rbfmap::Summation::Fast;
  Mapping fast(meshes.source, meshes.target, settings);
  const Values result = fast.map(field, components);
  BOOST_TEST((fast.report().summation == rbfmap::Summation::Fast && fast.report().residual <= tolerance));
  settings.solver_rtol = tolerance / 100;
  settings.summation = rbfmap::Summation::Exact;
  Mapping exact(meshes.source, meshes.target, settings);
  BOOST_TEST((exact.report().summation == rbfmap::Summation::Exact));
  return rms_difference(result, exact.map(field, components)) / rms(field) / tolerance;
}

/// It has a kink, across which no polynomial follows it.
struct Tent {
  static constexpr int definite_from_degree = -1;
  double operator()(double r) const { return r < 1 ? (1 - r) * (1 - r) : 0; }
};

} // namespace

BOOST_AUTO_TEST_SUITE(summation)

BOOST_AUTO_TEST_CASE(the_error_follows_the_tolerance_on_curves_surfaces_and_volumes)
{
  const std::pair<const char *, Pair> cases[] = {{"helix", helix(2000)},         {"square", square(3000)},
                                                 {"sphere", sphere(4000)},       {"graded", graded(3000)},
                                                 {"wing", around_wing(600, 30)}, {"box", hollow_box(16, 16, 16)}};
  for (const auto &[name, meshes] : cases) {
    for (const double tolerance : {1e-4, 1e-8}) {
      BOOST_TEST_CONTEXT(name << " at " << tolerance)
      {
        BOOST_TEST(misfit(meshes, options(iterated + volume_splines), meshes.source.sample(franke), tolerance) < 2);
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(noise_and_jumps_get_a_more_accurate_sum_beside_smooth_components)
{
  const Pair meshes = square(4000);
  const Values rough = noise(meshes.source.size());
  Values field;
  for (std::size_t i = 0; i < rough.size(); ++i) {
    const Position p = meshes.source[i];
    field.insert(field.end(), {franke(p), rough[i], p[0] > 0.4 ? 1.0 : 0.0, 0, linear(p)});
  }
  BOOST_TEST(misfit(meshes, options(iterated + volume_splines), field, 1e-6, 5) < 2);
}

BOOST_AUTO_TEST_CASE(every_function_is_served)
{
  const Pair meshes = square(1500);
  std::vector<std::string> functions = {"basis-function: compact-polynomial-c0, support-radius: 0.8",
                                        "basis-function: compact-polynomial-c2, support-radius: 2",
                                        "basis-function: compact-tps-c2, support-radius: 1",
                                        "basis-function: inverse-multiquadrics, shape-parameter: 0.03",
                                        "basis-function: multiquadrics, shape-parameter: 0.03",
                                        "basis-function: thin-plate-splines",
                                        "basis-function: cubic",
                                        "basis-function: quintic, degree: 2",
                                        "basis-function: volume-splines, smoothing: 0.01",
                                        own_function + ", shape-parameter: 0.03"};
  for_each_of(functions, [&](const std::string &function) {
    BOOST_TEST(misfit(meshes, options(iterated + "polynomial: on, " + function), meshes.source.sample(franke), 1e-5) <
               2);
  });
}

BOOST_AUTO_TEST_CASE(a_function_that_is_not_smooth_is_summed_exactly)
{
  const Pair meshes = helix(1500);
  Options settings = options(iterated + "executor: cpu");
  settings.custom_basis = rbfmap::make_basis<Tent>();
  settings.shape_parameter = 0.5;
  BOOST_TEST(misfit(meshes, settings, noise(meshes.source.size()), 1e-8) < 2);
}

BOOST_AUTO_TEST_CASE(the_transpose_keeps_force_moment_and_work)
{
  const Pair meshes{sphere(3000).source, cube(9000).target};
  Mapping mapping = mapping_of(meshes, iterated + volume_splines + "summation: fast, solver-rtol: 1e-10");
  const Values loads = noise(meshes.target.size());
  const Values back = mapping.map_transposed(loads);
  BOOST_TEST(std::abs(inner(back, meshes.source.sample(linear)) - inner(loads, meshes.target.sample(linear))) < 1e-9);
  const Values field = meshes.source.sample(franke);
  BOOST_TEST(std::abs(inner(back, field) - inner(loads, mapping.map(field))) < 1e-7);
  const Values exact = mapping_of(meshes, "method: rbf-global-direct, basis-function: volume-splines, polynomial: on")
                           .map_transposed(loads);
  BOOST_TEST(max_difference(back, exact) < 1e-5 * rms(exact));
}

BOOST_AUTO_TEST_CASE(a_result_depends_neither_on_earlier_maps_nor_on_position_or_unit)
{
  const Pair meshes = helix(2000);
  const std::string fast = iterated + volume_splines + "summation: fast, solver-rtol: 1e-7";
  Mapping mapping = mapping_of(meshes, fast);
  const Values field = meshes.source.sample(franke);
  const Values first = mapping.map(field);
  std::ignore = mapping.map(noise(field.size()));
  BOOST_TEST(mapping.map(field) == first);
  for (const auto &[factor, shift] : {std::pair{1e-40, 0.0}, {1e40, 0}, {1, 1e5}}) {
    const Pair moved = meshes.moved([factor = factor, shift = shift](Position p) {
      return Position{factor * p[0] + shift, factor * p[1] - shift, factor * p[2]};
    });
    BOOST_TEST(rms_difference(mapping_of(moved, fast).map(field), first) < 2e-7);
  }
}

BOOST_AUTO_TEST_CASE(few_identical_and_outlying_points_are_summed)
{
  Pair meshes = helix(900);
  meshes.source.add({1e3, 0, 0});
  for (int k = 0; k < 300; ++k) {
    meshes.target.add({0.1, 0.2, 0.3});
  }
  BOOST_TEST(misfit(meshes, options(iterated + volume_splines), meshes.source.sample(franke), 1e-7) < 2);
  const Pair few{cube(7).source, cube(1).target};
  BOOST_TEST(misfit(few, options(iterated + volume_splines), noise(7), 1e-7) < 2);
}

BOOST_AUTO_TEST_CASE(auto_sums_fast_where_that_pays)
{
  BOOST_TEST((mapping_of(sphere(2000), iterated + volume_splines).report().summation == rbfmap::Summation::Exact));
  // A GPU gains later. The exact sum's errors are 1.0e-6 and 2.9e-6.
  const auto [size, limit] = runs_on_cuda() ? std::pair(60000, 1.4e-6) : std::pair(30000, 4e-6);
  const Pair meshes = sphere(size);
  Mapping mapping = mapping_of(meshes, iterated + volume_splines + "solver-rtol: 1e-6");
  BOOST_TEST(rms_error(mapping, meshes, franke) < limit);
  BOOST_TEST((mapping.report().summation == rbfmap::Summation::Fast && mapping.report().iterations <= 10));
  BOOST_TEST(fails(ErrorCode::InvalidOption, {"summation", "execution-mode"},
                   [] { options(iterated + "summation: fast, execution-mode: minimal-compute"); }));
}

BOOST_AUTO_TEST_SUITE_END()
