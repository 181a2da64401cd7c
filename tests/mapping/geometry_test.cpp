// Meshes that are flat, tilted, far off, tiny or empty.

#include "mapping/methods.hpp"

namespace
{

/// A rotation that takes no axis near another.
Position tilt(Position p)
{
  return {(2 * p[0] - p[1] + 2 * p[2]) / 3, (2 * p[0] + 2 * p[1] - p[2]) / 3, (-p[0] + 2 * p[1] + 2 * p[2]) / 3};
}

} // namespace

BOOST_AUTO_TEST_SUITE(geometry)

BOOST_AUTO_TEST_CASE(placement_and_scale_cost_no_accuracy)
{
  struct Placement {
    double offset;
    double size;
  };
  const Pair line = square(120).moved([](Position p) { return Position{p[0], 0, 0}; }, 2);
  for_each_of(linear_methods, [&](const std::string &method) {
    for (const Pair &home : {square(400), line, sphere(400)}) {
      Mapping at_home = mapping_of(home, method);
      const double error = rms_error(at_home, home, franke);
      for (const Placement placement : {Placement{0, 1}, {1e6, 1}, {0, 1e-9}, {0, 1e-30}, {0, 1e12}}) {
        const auto place = [=](Position p) {
          p = tilt(p);
          return Position{placement.offset + placement.size * p[0], placement.size * p[1] - placement.offset,
                          placement.size * p[2]};
        };
        Mapping mapping = mapping_of(home.moved(place), method);
        const double rounding = 1e-10 + 1e-14 * placement.offset;
        BOOST_TEST(rms_error(mapping, home, franke) < 2 * error + rounding);
        BOOST_TEST(max_error(mapping, home, linear) < rounding);
        BOOST_TEST(mapping.report().warnings.empty());
      }
    }
  });
}

BOOST_AUTO_TEST_CASE(sites_beside_a_plane_that_is_flat_to_single_precision_get_the_value_at_their_foot)
{
  const Pair home = square(500);
  const Cloud source = home.source.moved([](Position p) {
    p = tilt(p);
    return Position{static_cast<float>(p[0]), static_cast<float>(p[1]), static_cast<float>(p[2])};
  });
  const Cloud target = home.target.moved([](Position p) { return tilt({p[0], p[1], 0.002}); });
  for_each_of(linear_methods, [&](const std::string &method) {
    Mapping mapping = mapping_of({source, target}, method);
    BOOST_TEST(max_error(mapping, home, linear) < 1e-5);
    BOOST_TEST(!warns(mapping, "too thin"));
    BOOST_TEST(warns(mapping_of({target, source}, method + ", constraint: conservative"), "flat"));
  });
}

BOOST_AUTO_TEST_CASE(a_few_vertices_give_the_linear_field_that_they_span)
{
  const Position corners[] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  for_each_of(linear_methods, [&](const std::string &method) {
    Pair home{{}, cube(20).target};
    for (const Position corner : corners) {
      home.source.add(corner);
      const auto spanned = [&](Position p) {
        std::fill(p.begin() + std::ssize(home.source) - 1, p.end(), 0);
        return linear(p);
      };
      Mapping mapping = mapping_of(home.moved(tilt), method);
      BOOST_TEST(max_error(mapping, home, spanned) < 1e-12);
    }
  });
}

BOOST_AUTO_TEST_CASE(duplicates_do_not_change_the_result)
{
  const Pair plain = sphere(300);
  Pair doubled = plain;
  for (std::size_t i = 0; i < 300; i += 3) {
    doubled.source.add(plain.source[i]);
  }
  for_each_of(all_methods, [&](const std::string &method) {
    Mapping mapping = mapping_of(doubled, method);
    BOOST_TEST(mapping.report().merged_vertices == 100);
    BOOST_TEST(max_difference(mapping.map(doubled.source.sample(franke)),
                              mapping_of(plain, method).map(plain.source.sample(franke))) < 1e-9);
  });
}

BOOST_AUTO_TEST_CASE(empty_meshes_are_legal_where_the_result_is_defined)
{
  const Cloud none;
  const Cloud some = cube(5).source;
  for_each_of(all_methods, [&](const std::string &method) {
    const std::string conservative = method + ", constraint: conservative";
    BOOST_TEST(mapping_of({none, none}, method).map(Values{}).empty());
    BOOST_TEST(mapping_of({some, none}, method).map(noise(5)).empty());
    BOOST_TEST(mapping_of({some, none}, method).map_transposed(Values{}) == Values(5));
    Values loads(10, 7);
    mapping_of({none, some}, conservative).map({}, loads, 2);
    BOOST_TEST(loads == Values(10));
    BOOST_TEST(fails(ErrorCode::InvalidInput, {"source mesh is empty"}, [&] { mapping_of({none, some}, method); }));
    BOOST_TEST(fails(ErrorCode::InvalidInput, {"target mesh is empty"}, [&] {
      mapping_of({some, none}, conservative);
    }));
  });
}

BOOST_AUTO_TEST_SUITE_END()
