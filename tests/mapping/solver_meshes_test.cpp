// The automatic function on meshes that are faceted, stretched and a little apart.

#include "mapping/calm.hpp"

namespace
{

constexpr std::size_t count = 10000;

/// The corners of each triangle of a wavy wall, moved by `nudge(corner, centroid)`.
template <class Nudge>
Cloud separate_triangles(int side, const Nudge &nudge)
{
  const Cloud nodes = grid(side, side);
  const std::vector<std::int64_t> cells = triangles(side, side);
  const auto corner = [&](std::size_t k) { return wavy_wall(nodes[cells[k]]); };
  Cloud soup;
  for (std::size_t k = 0; k < cells.size(); ++k) {
    Position centroid{};
    for (std::size_t other = k - k % 3; other < k - k % 3 + 3; ++other) {
      std::ranges::transform(centroid, corner(other), centroid.begin(), [](double a, double b) { return a + b / 3; });
    }
    soup.add(nudge(corner(k), centroid));
  }
  return soup;
}

void check_error_and_noise(const Case &meshes, double error)
{
  for_each_of(automatic_methods, [&](const std::string &method) {
    Mapping mapping = mapping_of(meshes, method);
    BOOST_TEST(rms_difference(mapping.map(meshes.given), meshes.wanted) < error);
    BOOST_TEST(noise_gain(mapping, meshes.source.size()) < 1.1);
  });
}

} // namespace

BOOST_AUTO_TEST_SUITE(solver_meshes)

BOOST_AUTO_TEST_CASE(fields_are_accurate_and_calm_and_loads_keep_their_direction)
{
  const std::tuple<const char *, Case (*)(std::size_t), Calm> cases[] = {
      {"wing", wing, {.error = 5e-5, .reversed = 0.06}},
      {"faceted", faceted, {.error = 2.5e-4}},
      {"single", single, {.error = 2.5e-4}},
      {"coarse_fine", coarse_fine, {.error = 4.5e-3, .reversed = 0.03}},
      {"layers", layers, {.error = 1.5e-3, .reversed = 0.12}},
      {"lattice", lattice, {.error = 2.5e-4, .reversed = 0.02}},
      {"box", box, {.error = 9e-4}},
      {"radial_gap", radial_gap, {.error = 6e-4}}};
  for (const auto &[name, make, limits] : cases) {
    const Case meshes = make(count);
    for (const std::string &method : automatic_methods) {
      BOOST_TEST_CONTEXT(name << ", " << method)
      {
        check_calm(meshes, method, limits);
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(evaluate_and_deposit_cross_a_gap_as_a_map_does)
{
  const Case meshes = pipe(count, 0.02);
  const Values ones(meshes.target.size(), 1);
  for_each_of(automatic_methods, [&](const std::string &method) {
    Values values(meshes.target.size());
    mapping_of({meshes.source, {}}, method).evaluate(meshes.given, meshes.target.coordinates, values);
    BOOST_TEST(rms_difference(values, meshes.wanted) < 6e-4);
    Values loads(meshes.source.size());
    mapping_of({{}, meshes.source}, method + ", constraint: conservative")
        .deposit(ones, meshes.target.coordinates, loads);
    BOOST_TEST(reversed_share(loads) < 0.01);
    BOOST_TEST(std::abs(inner(loads, meshes.source.sample(linear)) - inner(ones, meshes.target.sample(linear))) < 1e-8);
  });
}

BOOST_AUTO_TEST_CASE(equal_loads_round_a_circle_stay_equal)
{
  const auto circle = [](double vertices) {
    return product_of(steps(vertices), {0})
        .moved(
            [](Position p) {
              return Position{std::cos(turn * p[0]), std::sin(turn * p[0]), 0};
            },
            2);
  };
  for_each_of(automatic_methods, [&](const std::string &method) {
    for (const auto &[size, unevenness] : {std::pair{100, 1e-2}, {1000, 1e-3}}) {
      Mapping mapping = mapping_of({circle(3 * size), circle(size)}, method + ", constraint: conservative");
      BOOST_TEST(max_difference(mapping.map(Values(3 * size, 1)), Values(size, 3)) < 3 * unevenness);
    }
  });
}

BOOST_AUTO_TEST_CASE(every_method_gives_an_extruded_mesh_the_value_at_its_foot)
{
  const Pair flat{product_of(nodes(20), nodes(20)), product_of(middles(13), middles(13))};
  const Cloud lifted = flat.target.moved([](Position p) { return Position{p[0], p[1], 1}; });
  const Values field = flat.source.sample(franke);
  for_each_of(linear_methods, [&](const std::string &method) {
    Mapping mapping = mapping_of({flat.source, lifted}, method);
    BOOST_TEST(warns(mapping, "flat"));
    const bool is_as_in_precice = method.find("global-direct, basis-function") != std::string::npos &&
                                  method.find("polynomial: on") == std::string::npos;
    BOOST_TEST(warns(mapping, "mark the axis dead") == is_as_in_precice);
    if (is_as_in_precice) {
      mapping = mapping_of({flat.source, lifted}, method + ", z-dead: true");
    }
    BOOST_TEST(max_difference(mapping.map(field), mapping_of(flat, method).map(field)) < 1e-9);
  });
}

BOOST_AUTO_TEST_CASE(a_grid_of_latitudes_and_longitudes_has_crowded_poles_and_a_seam)
{
  const auto globe = [](Position p) {
    const double ring = 0.5 * std::sin(turn / 2 * p[1]);
    return Position{0.5 + ring * std::cos(turn * p[0]), 0.5 + ring * std::sin(turn * p[0]),
                    0.5 + 0.5 * std::cos(turn / 2 * p[1])};
  };
  const Pair angles{product_of(nodes(141), nodes(71)), product_of(steps(120, 0.3), middles(80))};
  check_error_and_noise(with_franke(angles.moved(globe)), 5e-7);
}

BOOST_AUTO_TEST_CASE(sites_may_lie_in_holes)
{
  const Cloud whole = grid(100, 100);
  Cloud rest{.dimensions = 2};
  for (std::size_t i = 0; i < whole.size(); ++i) {
    const Position p = whole[i];
    if (std::hypot(p[0] - 0.7, p[1] - 0.4) > 0.06 && std::hypot(p[0] - 0.4, p[1] - 0.7) > 0.1) {
      rest.add(p);
    }
  }
  check_error_and_noise(with_franke({rest, square(count).target}), 5e-5);
}

BOOST_AUTO_TEST_CASE(the_copies_of_a_vertex_may_differ_by_rounding)
{
  const auto exact = [](Position corner, Position) { return corner; };
  Case meshes = with_franke({separate_triangles(51, exact), square(count).target.moved(wavy_wall)});
  const Values rounding = noise(meshes.source.coordinates.size());
  for (std::size_t i = 0; i < rounding.size(); ++i) {
    meshes.source.coordinates[i] += 5e-6 * rounding[i];
  }
  check_error_and_noise(meshes, 5e-6);
}

BOOST_AUTO_TEST_CASE(the_copies_of_a_vertex_may_be_pulled_into_their_cells)
{
  const auto pulled = [](Position corner, Position centroid) {
    std::ranges::transform(corner, centroid, corner.begin(), [](double a, double b) { return a + 0.01 * (b - a); });
    return corner;
  };
  check_error_and_noise(with_franke({separate_triangles(51, pulled), square(count).target.moved(wavy_wall)}), 5e-6);
}

BOOST_AUTO_TEST_CASE(the_rim_of_a_volume_is_no_surface)
{
  const Cloud on_face = product_of(middles(150), middles(150));
  const Pair meshes{cube(20000).source, on_face};
  for_each_of(automatic_methods, [&](const std::string &method) {
    // A site that was moved onto a band would have a gap of about a spacing, 0.04.
    BOOST_TEST(mapping_of(meshes, method).report().rms_gap.value() < 1e-4);
  });
}

BOOST_AUTO_TEST_CASE(the_report_gives_the_gap_and_the_noise_gain)
{
  const Case meshes = pipe(count, 0.02);
  for_each_of(automatic_methods, [&](const std::string &method) {
    Mapping mapping = mapping_of(meshes, method);
    const rbfmap::Report &report = mapping.report();
    BOOST_TEST(std::abs(report.rms_gap.value() / 0.005 - 1) < 0.01);
    BOOST_TEST(std::abs(report.largest_gap.value() / 0.005 - 1) < 0.05);
    BOOST_TEST(std::abs(report.noise_gain.value() / noise_gain(mapping, meshes.source.size()) - 1) < 0.05);
  });
}

BOOST_AUTO_TEST_CASE(a_wide_gap_and_much_noise_are_warnings)
{
  BOOST_TEST(warns(mapping_of(pipe(2000, 0.4)), "does not meet"));
  BOOST_TEST(warns(mapping_of(pipe(count, 0.1), "basis-function: quintic, degree: 2, polynomial: on, "
                                                "max-amplification: 1e6"),
                   "Noise in a field grows"));
}

BOOST_AUTO_TEST_CASE(meshes_in_different_units_are_a_warning_in_both_directions)
{
  const Pair metres = faceted(400);
  for_each_of({"method: rbf", "constraint: conservative", "method: rbf-local", "method: rbf-global-direct",
               "method: nearest-neighbor"},
              [&](const std::string &method) {
                for (const double factor : {1000.0, 1 / 0.0254}) {
                  const Pair other = metres.moved([=](Position p) {
                    return Position{factor * p[0], factor * p[1], factor * p[2]};
                  });
                  BOOST_TEST(warns(mapping_of({other.source, metres.target}, method), "same unit"));
                  BOOST_TEST(warns(mapping_of({metres.source, other.target}, method), "same unit"));
                  BOOST_TEST(!warns(mapping_of(other, method), "same unit"));
                }
              });
}

BOOST_AUTO_TEST_SUITE_END()
