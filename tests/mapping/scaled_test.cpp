#include "mapping/methods.hpp"

namespace
{

/// A straight line from 0 to 1 in 2D, with uneven edges.
struct Polyline {
  Cloud cloud{.dimensions = 2};
  std::vector<std::int64_t> edges;

  explicit Polyline(int vertices)
  {
    for (int i = 0; i < vertices; ++i) {
      cloud.add({std::pow(i / (vertices - 1.0), 1.5), 0, 0});
      if (i > 0) {
        edges.insert(edges.end(), {i, i - 1});
      }
    }
  }

  operator rbfmap::Mesh() const { return {cloud.coordinates, 2, edges}; }

  [[nodiscard]] double integral(const Values &values, int components = 1, int c = 0) const
  {
    double sum = 0;
    for (std::size_t i = 1; i < cloud.size(); ++i) {
      sum += (cloud[i][0] - cloud[i - 1][0]) * (values[i * components + c] + values[(i - 1) * components + c]) / 2;
    }
    return sum;
  }
};

const std::string surface = "constraint: scaled-consistent-surface, ";

} // namespace

BOOST_AUTO_TEST_SUITE(scaled_consistent)

BOOST_AUTO_TEST_CASE(each_component_keeps_its_integral)
{
  const Polyline source(23);
  const Polyline target(9);
  Values values;
  for (const double value : source.cloud.sample(franke)) {
    values.insert(values.end(), {value, -value * value, 0});
  }
  for_each_of(all_methods, [&](const std::string &method) {
    Mapping mapping(source, target, options(surface + method));
    const Values result = mapping.map(values, 3);
    for (int c = 0; c < 3; ++c) {
      BOOST_TEST(std::abs(target.integral(result, 3, c) - source.integral(values, 3, c)) < 1e-14);
    }
    BOOST_TEST(mapping.report().warnings.empty());
  });
}

BOOST_AUTO_TEST_CASE(triangles_and_tetrahedra_weigh_by_their_size)
{
  const Cloud small{{0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1}};
  const Cloud large = small.moved([](Position p) { return Position{2 * p[0], 2 * p[1], 2 * p[2]}; });
  const std::vector<std::int64_t> cell{0, 2, 1, 3};
  const auto mapped = [&](std::size_t corners, const std::string &constraint) {
    const auto cells = std::span(cell).first(corners);
    return Mapping({small.coordinates, 3, cells}, {large.coordinates, 3, cells}, options(constraint)).map(Values(4, 8));
  };
  BOOST_TEST(max_difference(mapped(3, surface), Values(4, 2)) < 1e-13);
  BOOST_TEST(max_difference(mapped(4, "constraint: scaled-consistent-volume"), Values(4, 1)) < 1e-13);
}

BOOST_AUTO_TEST_CASE(a_flux_that_nearly_cancels_keeps_its_values_and_its_integral)
{
  const Polyline source(230);
  const Polyline target(90);
  Mapping mapping(source, target, options(surface));
  for (const double net : {0.0, 1e-6, 7.6e-4, 0.1}) {
    const auto flux = [=](Position p) { return std::sin(2 * std::numbers::pi * p[0]) + net; };
    const Values result = mapping.map(source.cloud.sample(flux));
    BOOST_TEST(max_difference(result, target.cloud.sample(flux)) < 1e-3); // the two trapezoidal sums differ by 1e-4
    BOOST_TEST(std::abs(target.integral(result) - source.integral(source.cloud.sample(flux))) < 1e-15);
  }
  BOOST_TEST(mapping.report().warnings.empty());
}

BOOST_AUTO_TEST_CASE(an_integral_that_the_target_misses_is_one_warning)
{
  Mapping mapping(Polyline(23), Polyline(2), options(surface + "method: nearest-neighbor"));
  Values spot(23);
  spot[11] = 1;
  BOOST_TEST(mapping.map(spot) == mapping.map(spot));
  BOOST_TEST(warns(mapping, "cannot keep its integral"));
  BOOST_TEST(mapping.report().warnings.size() == 1);
}

BOOST_AUTO_TEST_CASE(bad_cells_and_the_transpose_are_refused)
{
  const Polyline good(5);
  Polyline bad(5);
  const auto set_up = [&] { Mapping(good, bad, options(surface)); };
  bad.edges[3] = 5;
  BOOST_TEST(fails(ErrorCode::InvalidInput, {"Cell 1 of the target mesh", "vertex 5"}, set_up));
  bad.edges.pop_back();
  BOOST_TEST(fails(ErrorCode::InvalidInput, {"list 7 vertices", "edges"}, set_up));
  bad.edges.clear();
  BOOST_TEST(fails(ErrorCode::InvalidInput, {"edges", "target mesh has none"}, set_up));
  BOOST_TEST(fails(ErrorCode::InvalidOption, {"no transpose"},
                   [&] { return Mapping(good, good, options(surface)).map_transposed(noise(5)); }));
}

BOOST_AUTO_TEST_SUITE_END()
