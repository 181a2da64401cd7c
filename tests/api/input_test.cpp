#include "support/checks.hpp"

#include <omp.h>

BOOST_AUTO_TEST_SUITE(input)

BOOST_AUTO_TEST_CASE(a_bad_coordinate_is_named)
{
  for (const double bad : {double{NAN}, HUGE_VAL, -1e200}) {
    Pair meshes = cube(50);
    meshes.target.coordinates[3 * 17 + 1] = bad;
    BOOST_TEST(fails(ErrorCode::InvalidInput, {"Vertex 17 of the target mesh \"solid\" has y"},
                     [&] { Mapping(meshes.source, {.coordinates = meshes.target.coordinates, .name = "solid"}); }));
  }
}

BOOST_AUTO_TEST_CASE(dimensions_must_agree)
{
  const Values seven(7);
  const Cloud mesh = cube(5).source;
  BOOST_TEST(fails(ErrorCode::InvalidInput, {"7 coordinates"}, [&] { Mapping({seven, 3}, mesh); }));
  BOOST_TEST(fails(ErrorCode::InvalidInput, {"7 dimensions"}, [&] { Mapping({seven, 7}, mesh); }));
  BOOST_TEST(fails(ErrorCode::InvalidInput, {"2D", "3D"}, [&] { Mapping(square(5).source, mesh); }));
  BOOST_TEST(fails(ErrorCode::InvalidInput, {"dimensions is 2"}, [&] { mapping_of(cube(5), "dimensions: 2"); }));
  BOOST_TEST(fails(ErrorCode::InvalidOption, {"no axis"}, [&] { mapping_of(square(5), "x-dead: on, y-dead: on"); }));
}

BOOST_AUTO_TEST_CASE(a_mesh_too_small_for_squared_distances_is_refused)
{
  const Pair meshes = cube(50).moved([](Position p) { return Position{1e-170 * p[0], 1e-170 * p[1], 0}; });
  BOOST_TEST(fails(ErrorCode::InvalidInput, {"source mesh", "unit"}, [&] { mapping_of(meshes); }));
}

BOOST_AUTO_TEST_CASE(a_bad_field_leaves_the_output_and_the_mapping_as_they_were)
{
  Mapping mapping = mapping_of({cube(50).source, cube(30).target});
  Values values = noise(100);
  const Values expected = mapping.map(values, 2);
  Values output = expected;
  BOOST_TEST(
      fails(ErrorCode::InvalidInput, {"source mesh has 100 values", "take 50"}, [&] { mapping.map(values, output); }));
  BOOST_TEST(fails(ErrorCode::InvalidInput, {"target mesh has 100 values"}, [&] { mapping.map(values, values, 2); }));
  BOOST_TEST(fails(ErrorCode::InvalidInput, {"0 components"}, [&] { mapping.map(values, output, 0); }));
  values[41] = NAN;
  BOOST_TEST(fails(ErrorCode::InvalidInput, {"vertex 20 (component 1) of the source mesh"},
                   [&] { mapping.map(values, output, 2); }));
  BOOST_TEST(output == expected);
  BOOST_TEST(mapping.map(noise(100), 2) == expected);
}

BOOST_AUTO_TEST_CASE(an_overflowing_result_is_an_error)
{
  Mapping mapping = mapping_of({cube(50).source, cube(1).target}, "constraint: conservative");
  BOOST_TEST(fails(ErrorCode::InvalidInput, {"overflows"}, [&] { return mapping.map(Values(50, 1e308)); }));
}

BOOST_AUTO_TEST_CASE(conservative_without_a_polynomial_is_a_warning)
{
  BOOST_TEST(warns(mapping_of(cube(50), "constraint: conservative, polynomial: off"), "does not conserve"));
}

BOOST_AUTO_TEST_CASE(a_moved_mapping_works_and_its_origin_says_so)
{
  std::vector<Mapping> mappings;
  mappings.push_back(mapping_of(cube(50)));
  Mapping moved = std::move(mappings[0]);
  BOOST_TEST(max_error(moved, cube(50), linear) < 1e-11);
  BOOST_TEST(fails(ErrorCode::InvalidInput, {"moved"}, [&] { return mappings[0].map(noise(50)); }));
}

BOOST_AUTO_TEST_CASE(the_report_describes_the_mapping)
{
  const int threads = omp_get_max_threads();
  Mapping mapping = mapping_of(cube(200), "method: rbf-global-direct, support-radius: 0.5, n-threads: 3");
  BOOST_TEST(mapping.map(noise(200)).size() == 200);
  BOOST_TEST(omp_get_max_threads() == threads);
  const rbfmap::Report &report = mapping.report();
  BOOST_TEST(report.memory_bytes > 200 * 200 * 8);
  BOOST_TEST(report.peak_memory_bytes >= report.memory_bytes);
  BOOST_TEST((report.setup_seconds > 0 && report.map_seconds > 0));
  for (const char *entry : {"\"method\": \"rbf-global-direct\"", "\"support_radius\": 0.5", "\"warnings\": []"}) {
    BOOST_TEST(report.to_json().find(entry) != std::string::npos, entry);
  }
  BOOST_TEST(rbfmap::Report{.warnings = {"a\"\\\n"}}.to_json().find(R"("a\"\\\n")") != std::string::npos);
}

BOOST_AUTO_TEST_CASE(cuda_never_falls_back)
{
  const auto status = rbfmap::executor_status(rbfmap::ExecutorKind::Cuda);
  if (status.available) {
    BOOST_TEST(fails(ErrorCode::InvalidOption, {"gpu-device-id is 999"},
                     [] { mapping_of(cube(5), "executor: cuda, gpu-device-id: 999"); }));
  } else {
    BOOST_TEST(
        fails(ErrorCode::ExecutorUnavailable, {status.description}, [] { mapping_of(cube(5), "executor: cuda"); }));
  }
}

BOOST_AUTO_TEST_SUITE_END()
