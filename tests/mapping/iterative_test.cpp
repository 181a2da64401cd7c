#include "mapping/methods.hpp"

namespace
{

const std::string iterative = "method: rbf-global-iterative, ";
const std::string splines = "basis-function: thin-plate-splines, polynomial: on, ";

/// More centres than the preconditioner solves for directly, and one duplicate.
const Pair meshes = [] {
  Pair result{cube(700).source, cube(600).target};
  result.source.add(result.source[5]);
  return result;
}();

/// The relative difference from the direct method, on a smooth field beside noise and zeros.
double difference_from_direct(const std::string &common, const std::string &own = "")
{
  Values field;
  const Values rough = noise(meshes.source.size());
  for (std::size_t i = 0; i < rough.size(); ++i) {
    field.insert(field.end(), {franke(meshes.source[i]), rough[i], 0});
  }
  Mapping mapping = mapping_of(meshes, iterative + own + common);
  const Values expected = mapping_of(meshes, "method: rbf-global-direct, " + common).map(field, 3);
  const double difference = max_difference(mapping.map(field, 3), expected);
  BOOST_TEST((mapping.report().iterations > 1 && mapping.report().residual <= 1e-9));
  return difference / max_difference(expected, Values(expected.size()));
}

int steps(const Pair &pair, const std::string &entries)
{
  Mapping mapping = mapping_of(pair, iterative + entries);
  BOOST_TEST(rms_error(mapping, pair, franke) < 0.05);
  return mapping.report().iterations.value_or(-1);
}

} // namespace

BOOST_AUTO_TEST_SUITE(iterative_method)

BOOST_AUTO_TEST_CASE(every_function_and_polynomial_gives_the_direct_interpolant)
{
  for_each_of(function_names, [](const std::string &function) {
    for (const char *polynomial : {", polynomial: on", ", polynomial: separate", ", polynomial: off"}) {
      BOOST_TEST(difference_from_direct(function + polynomial) < 1e-7, polynomial);
    }
  });
  BOOST_TEST(difference_from_direct("basis-function: quintic, polynomial: on, degree: 2") < 1e-7);
}

BOOST_AUTO_TEST_CASE(every_form_of_the_matrix_gives_the_direct_interpolant)
{
  const std::vector<std::string> systems = {
      splines + "smoothing: 0.01", "basis-function: volume-splines",
      "basis-function: compact-polynomial-c2, support-radius: 0.25",
      "basis-function: gaussian, support-radius: 0.3, smoothing: 0.1, polynomial: on"};
  for_each_of(systems, [](const std::string &system) {
    for (const char *mode : {"execution-mode: minimal-compute, ", "execution-mode: minimal-memory, "}) {
      BOOST_TEST(difference_from_direct(system, mode) < 1e-7, mode);
      // Here the weights themselves are the result, so the condition number multiplies the residual.
      BOOST_TEST(difference_from_direct(system + ", constraint: conservative", mode) < 1e-4, mode);
    }
  });
}

BOOST_AUTO_TEST_CASE(the_number_of_steps_hardly_grows_with_the_mesh)
{
  BOOST_TEST(steps(sphere(6000), splines) <= steps(sphere(1000), splines) + 2);
  const std::string compact = "basis-function: compact-polynomial-c2";
  const int few = steps(cube(4000), compact);
  BOOST_TEST(steps(cube(32000), compact) <= few + 5);
  BOOST_TEST(steps(cube(4000), compact + ", preconditioner: off") > 5 * few);
}

BOOST_AUTO_TEST_CASE(wide_smooth_functions_and_stretched_grids_converge)
{
  BOOST_TEST(steps(sphere(8000), "basis-function: compact-polynomial-c6, support-radius: 0.3") < 100);
  BOOST_TEST(steps(boundary_layer(500), splines) < 100);
}

BOOST_AUTO_TEST_CASE(a_warm_start_saves_steps_and_never_costs_any)
{
  Mapping mapping = mapping_of(meshes, iterative + splines + "warm-start: true");
  const auto steps_for = [&](const Values &values) {
    BOOST_TEST(max_difference(mapping.map(values), mapping_of(meshes, iterative + splines).map(values)) < 1e-7);
    return mapping.report().iterations.value_or(-1);
  };
  const Values first = meshes.source.sample(franke);
  const int cold = steps_for(first);
  BOOST_TEST(steps_for(first) == 0);
  BOOST_TEST(steps_for(meshes.source.sample([](Position p) { return franke(p) + 1e-5 * p[0] * p[1]; })) < cold);
  steps_for(noise(first.size()));
  BOOST_TEST(steps_for(first) == cold);
}

BOOST_AUTO_TEST_CASE(not_converging_is_an_error_that_leaves_the_output_and_the_mapping)
{
  Mapping mapping = mapping_of(meshes, iterative + splines + "max-iterations: 2");
  Values output(meshes.target.size(), 7);
  BOOST_TEST(fails(ErrorCode::NotConverged, {"CG", "true relative residual", "after 2 steps", "Raise max-iterations"},
                   [&] { mapping.map(meshes.source.sample(franke), output); }));
  BOOST_TEST(output == Values(output.size(), 7));
  BOOST_TEST(max_error(mapping, meshes, linear) < 1e-12);
  BOOST_TEST(fails(ErrorCode::NotConverged, {"GMRES", "has stopped falling"}, [] {
    return mapping_of(meshes, iterative + "basis-function: cubic, solver-rtol: 1e-16").map(noise(meshes.source.size()));
  }));
  BOOST_TEST(fails(ErrorCode::SingularSystem, {"Raise shape-parameter"},
                   [] { mapping_of(meshes, iterative + "basis-function: gaussian, shape-parameter: 0.01"); }));
}

BOOST_AUTO_TEST_CASE(loads_that_the_tolerance_does_not_settle_are_a_warning)
{
  const auto warned = [](const std::string &tolerance) {
    Mapping mapping = mapping_of(meshes, iterative + "constraint: conservative, solver-rtol: " + tolerance);
    const Values loads = mapping.map(Values(meshes.source.size(), 1));
    BOOST_TEST(std::abs(inner(loads, Values(loads.size(), 1)) - 701) < 1e-10);
    return warns(mapping, "Lower solver-rtol");
  };
  BOOST_TEST(warned("1e-5"));
  BOOST_TEST(!warned("1e-12"));
}

BOOST_AUTO_TEST_CASE(a_solve_that_round_off_stops_counts_unless_a_tolerance_is_set)
{
  // A NACA 0012 whose vertices crowd at both edges, and a far field that stays where it is.
  Cloud boundary{.dimensions = 2};
  Values field;
  for (int i = 0; i < 200; ++i) {
    const double angle = 2 * std::numbers::pi * i / 200;
    const double x = (1 - std::cos(angle)) / 2;
    const double y = 0.6 * (0.2969 * std::sqrt(x) - x * (0.126 + x * (0.3516 - x * (0.2843 - x * 0.1036))));
    boundary.add({x, i < 100 ? y : -y, 0});
    field.push_back(0.2 * x * x);
    if (i % 10 == 0) {
      boundary.add({50 * std::cos(angle), 50 * std::sin(angle), 0});
      field.push_back(0);
    }
  }
  const Pair pair{boundary, boundary};
  Mapping mapping = mapping_of(pair, iterative);
  BOOST_TEST(max_difference(mapping.map(field), field) < 1e-6);
  BOOST_TEST((mapping.report().residual > 1e-9 && mapping.report().residual < 1e-6));
  BOOST_TEST(fails(ErrorCode::NotConverged, {"has stopped falling"},
                   [&] { return mapping_of(pair, iterative + "solver-rtol: 1e-9").map(field); }));
}

BOOST_AUTO_TEST_SUITE_END()
