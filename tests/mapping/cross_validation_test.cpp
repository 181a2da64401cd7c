#include "mapping/methods.hpp"

#include <numeric>

namespace
{

double rms(const Values &values)
{
  return rms_difference(values, Values(values.size()));
}

/// Sets up a mapping from all other vertices to one, and returns its error.
double error_without(const Cloud &mesh, const Values &field, std::int64_t vertex, const std::string &method)
{
  std::vector<std::int64_t> others(mesh.size());
  std::iota(others.begin(), others.end(), 0);
  others.erase(others.begin() + vertex);
  Mapping mapping({.coordinates = mesh.coordinates, .subset = others},
                  {.coordinates = mesh.coordinates, .subset = std::span(&vertex, 1)}, options(method));
  return mapping.map(field)[vertex] - field[vertex];
}

} // namespace

BOOST_AUTO_TEST_SUITE(cross_validation)

BOOST_AUTO_TEST_CASE(it_equals_really_leaving_a_vertex_out)
{
  const std::string direct = "method: rbf-global-direct, basis-function: ";
  const std::string one_cluster =
      "method: rbf-pum-direct, vertices-per-cluster: 300, max-amplification: 1e6, basis-function: ";
  for_each_of({direct + "cubic, polynomial: on", direct + "thin-plate-splines, polynomial: separate",
               direct + "gaussian, shape-parameter: 9, polynomial: off",
               direct + "cubic, polynomial: on, smoothing: 0.01",
               direct + "compact-polynomial-c2, support-radius: 0.7, degree: 2", one_cluster + "cubic, polynomial: on"},
              [&](const std::string &method) {
                const Pair meshes = cube(method.starts_with(direct) ? 530 : 60);
                const Values field = meshes.source.sample(franke);
                const Values errors = mapping_of(meshes, method).cross_validate(field);
                for (const std::int64_t vertex : {0, 31, 59}) {
                  BOOST_TEST(std::abs(errors[vertex] - error_without(meshes.source, field, vertex, method)) < 1e-9);
                }
              });
}

BOOST_AUTO_TEST_CASE(it_tracks_the_true_error_over_meshes_and_functions)
{
  for_each_of({"method: rbf", "method: rbf, basis-function: thin-plate-splines", "method: rbf-global-direct"},
              [&](const std::string &method) {
                for (const auto make : {sphere, cube, square}) {
                  for (const std::size_t size : {500, 2000, 16000}) {
                    if (size > 2000 && method.ends_with("direct")) {
                      continue;
                    }
                    const Pair meshes = make(size);
                    Mapping mapping = mapping_of(meshes, method);
                    const double ratio =
                        rms(mapping.cross_validate(meshes.source.sample(franke))) / rms_error(mapping, meshes, franke);

                    BOOST_TEST((ratio > 1 && ratio < (method.ends_with("direct") ? 16 : 7)),
                               size << " vertices: " << ratio << " times the true error");
                  }
                }
              });
}

BOOST_AUTO_TEST_CASE(it_finds_an_outlier_and_nothing_in_a_linear_field)
{
  for_each_of({"method: rbf", "method: rbf-global-direct"}, [&](const std::string &method) {
    Cloud mesh = sphere(900).source;
    mesh.add(mesh[5]);
    Values field;
    for (const double value : mesh.sample(linear)) {
      field.insert(field.end(), {value, value});
    }
    field[2 * 123 + 1] += 1;
    const Values errors = Mapping(mesh, {}, options(method)).cross_validate(field, 2);
    BOOST_TEST(errors[2 * 123 + 1] == -1, boost::test_tools::tolerance(1e-9));
    for (std::size_t i = 0; i < errors.size(); i += 2) {
      BOOST_REQUIRE_SMALL(errors[i], 1e-9);
    }
  });
}

BOOST_AUTO_TEST_CASE(what_it_cannot_do_is_refused)
{
  const auto estimate = [](std::size_t size, const std::string &method) {
    return mapping_of(cube(size), method).cross_validate(noise(size));
  };
  BOOST_TEST(fails(ErrorCode::InvalidOption, {"rbf-pum-direct"}, [&] { return estimate(50, "method: rbf-local"); }));
  BOOST_TEST(fails(ErrorCode::InvalidOption, {"consistent"}, [&] { return estimate(50, "constraint: conservative"); }));
  BOOST_TEST(
      fails(ErrorCode::InvalidInput, {"cannot be left out"}, [&] { return estimate(4, "method: rbf-global-direct"); }));
  BOOST_TEST(fails(ErrorCode::InvalidInput, {"two distinct"}, [&] { return estimate(1, ""); }));
  const Values values = noise(2);
  BOOST_TEST(max_difference(estimate(2, ""), {values[1] - values[0], values[0] - values[1]}) < 1e-15);
}

BOOST_AUTO_TEST_SUITE_END()
