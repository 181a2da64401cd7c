#include "mapping/methods.hpp"
#include "support/volumes.hpp"

namespace
{

double wave(Position p)
{
  return std::sin(3 * p[0] + 2 * p[1] - p[2]);
}

Position wave_slope(Position p)
{
  const double c = std::cos(3 * p[0] + 2 * p[1] - p[2]);
  return {3 * c, 2 * c, -c};
}

/// Without its part along a unit vector.
Position across(Position slope, Position normal)
{
  const double part = slope[0] * normal[0] + slope[1] * normal[1] + slope[2] * normal[2];
  return {slope[0] - part * normal[0], slope[1] - part * normal[1], slope[2] - part * normal[2]};
}

Position on_sphere(Position p)
{
  return across(wave_slope(p), {2 * p[0] - 1, 2 * p[1] - 1, 2 * p[2] - 1});
}

template <class Slope>
double error_of(const Pair &meshes, const std::string &entries, const Slope &slope)
{
  Mapping mapping = mapping_of(meshes, entries);
  const Values found = mapping.gradient(meshes.source.sample(wave));
  BOOST_TEST(mapping.report().warnings.empty());
  return rms_difference(found, meshes.target.moved(slope, meshes.target.dimensions).coordinates);
}

/// The same sites, well inside, for every number of centres.
Pair inside(Pair meshes, const Cloud &sites)
{
  meshes.target = sites.moved(
      [](Position p) {
        return Position{0.2 + 0.6 * p[0], 0.2 + 0.6 * p[1], 0.2 + 0.6 * p[2]};
      },
      sites.dimensions);
  return meshes;
}

} // namespace

BOOST_AUTO_TEST_SUITE(gradient)

BOOST_AUTO_TEST_CASE(it_converges_in_a_plane_and_on_a_surface)
{
  const std::pair<const char *, double> orders[] = {
      {"method: rbf", 3.5},
      {"method: rbf-local", 3.5},
      {"method: rbf-global-direct", 2.5},
      {"method: rbf-global-iterative", 2.5},
      {"method: rbf-pum-direct, basis-function: cubic, polynomial: on", 1}};
  for (const auto &[entries, order] : orders) {
    BOOST_TEST_CONTEXT(entries)
    {
      const auto in_plane = [entries = entries](std::size_t count) {
        return error_of(inside(square(count), square(200).target), entries, wave_slope);
      };
      const auto curved = [entries = entries](std::size_t count) {
        return error_of({sphere(count).source, sphere(200).target}, entries, on_sphere);
      };
      BOOST_TEST(std::log2(in_plane(400) / in_plane(1600)) > order);
      BOOST_TEST(std::log2(curved(500) / curved(2000)) > order);
    }
  }
}

BOOST_AUTO_TEST_CASE(it_converges_in_a_volume)
{
  for_each_of({"method: rbf", "method: rbf-local"}, [](const std::string &entries) {
    const auto error = [&](std::size_t count) {
      return error_of(inside(cube(count), cube(100).target), entries, wave_slope);
    };
    BOOST_TEST(std::log2(error(800) / error(6400)) > 2.5);
  });
}

BOOST_AUTO_TEST_CASE(it_crosses_a_gap_as_any_field_does)
{
  const auto wider = [](Position p) { return Position{1.02 * p[0] - 0.01, 1.02 * p[1] - 0.01, 1.02 * p[2] - 0.01}; };
  const Cloud source = sphere(4000).source;
  Mapping mapping(source, sphere(300).target.moved(wider));
  BOOST_TEST(max_difference(mapping.gradient(source.sample(wave)),
                            mapping.map(source.moved(on_sphere).coordinates, 3)) < 1e-4);
}

BOOST_AUTO_TEST_CASE(it_is_right_across_a_boundary_layer_down_to_the_wall)
{
  Pair meshes = boundary_layer(300);
  for (const double x : middles(50)) {
    meshes.target.add({x, 0, 0});
  }
  for_each_of({"method: rbf", "method: rbf-local"}, [&](const std::string &entries) {
    const Values slopes = mapping_of(meshes, entries).gradient(meshes.source.sample(wave));
    for (std::size_t i = 0; i < meshes.target.size(); ++i) {
      BOOST_TEST(std::abs(slopes[2 * i + 1] - wave_slope(meshes.target[i])[1]) < 1e-3);
    }
  });
}

BOOST_AUTO_TEST_CASE(noise_has_the_slopes_of_its_own_differences)
{
  const Pair meshes = sphere(3000);
  const double spacing = std::sqrt(std::numbers::pi / 3000);
  for_each_of({"method: rbf", "method: rbf-local"}, [&](const std::string &entries) {
    const Values slopes = mapping_of(meshes, entries).gradient(noise(3000));
    BOOST_TEST(max_difference(slopes, Values(slopes.size())) < 5 / spacing);
  });
}

BOOST_AUTO_TEST_CASE(a_deformation_has_its_whole_gradient_at_the_wall_too)
{
  const Pair meshes = around_wing(120, 30);
  Values expected;
  for (std::size_t i = 0; i < meshes.target.size(); ++i) {
    expected.insert(expected.end(), {1, 0, 0, 1});
  }
  BOOST_TEST(max_difference(mapping_of(meshes).gradient(meshes.source.coordinates, 2), expected) < 1e-7);
}

BOOST_AUTO_TEST_CASE(it_follows_updates_dead_axes_subsets_and_duplicates)
{
  Pair meshes = cube(300);
  meshes.source.add(meshes.source[3]);
  const std::vector<std::int64_t> subset{1};
  rbfmap::Mesh target = meshes.target;
  target.subset = subset;
  Mapping mapping(meshes.source, target, options("z-dead: true"));
  const auto plane = [](Position p) { return 2 * p[0] - 3 * p[1]; };
  Values expected(3 * meshes.target.size());
  expected[3] = 2;
  expected[4] = -3;
  BOOST_TEST(max_difference(mapping.gradient(meshes.source.sample(plane)), expected) < 1e-9);
  const Cloud larger = meshes.source.moved([](Position p) { return Position{2 * p[0], p[1], p[2]}; });
  mapping.update_source(larger);
  expected[3] = 1;
  BOOST_TEST(max_difference(mapping.gradient(meshes.source.sample(plane)), expected) < 1e-9);
  BOOST_TEST(Mapping(cube(1).source, cube(1).target).gradient(Values{4}) == Values(3));
}

BOOST_AUTO_TEST_CASE(what_has_no_gradient_is_refused)
{
  const Pair meshes = cube(50);
  for_each_of({"method: nearest-neighbor", "constraint: conservative", "bounds: local"},
              [&](const std::string &entries) {
                BOOST_TEST(fails(ErrorCode::InvalidOption, {"gradient"},
                                 [&] { std::ignore = mapping_of(meshes, entries).gradient(Values(50)); }));
              });
  Values too_few(50);
  BOOST_TEST(fails(ErrorCode::InvalidInput, {"150"}, [&] { mapping_of(meshes).gradient(Values(50), too_few); }));
}

BOOST_AUTO_TEST_SUITE_END()
