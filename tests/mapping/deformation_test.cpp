// Where the target fills a volume that the source bounds, the default is a global method, and nowhere else.

#include "mapping/methods.hpp"
#include "support/volumes.hpp"

namespace
{

using rbfmap::Method;

/// The wing pitches, and the far field stays.
Values pitch(const Cloud &cloud, double angle)
{
  Values field;
  for (std::size_t i = 0; i < cloud.size(); ++i) {
    const auto [x, y, z] = cloud[i];
    const double turned = std::hypot(x, y) < 1 ? angle : 0;
    field.insert(field.end(),
                 {x * std::cos(turned) - y * std::sin(turned) - x, x * std::sin(turned) + y * std::cos(turned) - y});
  }
  return field;
}

/// The least sine at the first corner of an O-grid's cells.
double worst_corner(const Cloud &grid, const Values &moves, std::size_t around)
{
  const auto at = [&](std::size_t i) { return std::complex(grid[i][0] + moves[2 * i], grid[i][1] + moves[2 * i + 1]); };
  double worst = 1;
  for (std::size_t i = 0; i + around < grid.size(); ++i) {
    const std::size_t next = i / around * around + (i + 1) % around;
    worst = std::min(worst, std::sin(std::arg((at(next) - at(i)) / (at(i + around) - at(i)))));
  }
  return worst;
}

Pair tilted(const Pair &meshes)
{
  return meshes.moved([](Position p) {
    const double u = 0.8 * p[0] - 0.6 * p[1];
    return Position{0.28 * u + 0.96 * p[2], 0.6 * p[0] + 0.8 * p[1], 0.96 * u - 0.28 * p[2]};
  });
}

} // namespace

BOOST_AUTO_TEST_SUITE(deformation)

BOOST_AUTO_TEST_CASE(a_boundary_layer_follows_a_pitching_wing)
{
  for (const auto &[around, method] : {std::pair{160, Method::GlobalDirect}, {4200, Method::GlobalIterative}}) {
    const Pair meshes = around_wing(around, 24);
    Mapping mapping = mapping_of(meshes);
    const Values given = pitch(meshes.source, 0.5);
    const Values moves = mapping.map(given, 2);
    BOOST_TEST((mapping.report().method == method && mapping.report().choice && mapping.report().warnings.empty()));
    BOOST_TEST(worst_corner(meshes.target, moves, around) > 0.7);
    BOOST_TEST(max_difference(Values(moves.begin(), moves.begin() + 2 * around),
                              Values(given.begin(), given.begin() + 2 * around)) < 1e-8);
  }
}

BOOST_AUTO_TEST_CASE(every_kind_of_filled_volume_is_recognised)
{
  Pair wing_alone = around_wing(120, 40);
  wing_alone.source.coordinates.resize(2 * 120);
  const Pair ball{sphere(800).source, cube(20000).target.moved([](Position p) {
                    const double r = 2 * std::hypot(p[0] - 0.5, p[1] - 0.5, p[2] - 0.5);
                    return r < 1 ? p : Position{0.5 + (p[0] - 0.5) / r, 0.5 + (p[1] - 0.5) / r, 0.5 + (p[2] - 0.5) / r};
                  })};
  // As a mesher makes it: a finely meshed plate without thickness, in a box whose own cells are coarse.
  Pair plate{hollow_box(5, 5, 5).source, cube(4000).target};
  const Cloud face = product_of(nodes(30), nodes(30)).moved([](Position p) {
    return Position{0.4 + p[0] / 5, 0.4 + p[1] / 5, 0.5};
  });
  const Cloud around = cube(8000).source.moved([](Position p) {
    return Position{0.35 + 0.3 * p[0], 0.35 + 0.3 * p[1], 0.4 + p[2] / 5};
  });
  std::ranges::copy(face.coordinates, std::back_inserter(plate.source.coordinates));
  std::ranges::copy(around.coordinates, std::back_inserter(plate.target.coordinates));
  const std::pair<const char *, Pair> cases[] = {
      {"thin plate", plate},
      {"scattered and coarse", {hollow_box(9, 9, 9).source, cube(500).target}},
      {"square", hollow_box(30, 20)},
      {"cube", hollow_box(14, 14, 14)},
      {"tilted cube", tilted(hollow_box(14, 16, 18))},
      {"ball", ball},
      {"one cell thick", around_wing(120, 40, 2)},
      {"wing between walls", around_wing(60, 32, 20)},
      {"wing without walls", around_wing(60, 32, 20, false)},
      {"wing alone", wing_alone}};
  for (const auto &[name, meshes] : cases) {
    BOOST_TEST_CONTEXT(name)
    {
      Mapping mapping = mapping_of(meshes);
      BOOST_TEST(max_error(mapping, meshes, linear) < 1e-9);
      BOOST_TEST((mapping.report().method == Method::GlobalDirect && mapping.report().warnings.empty()));
    }
  }
}

BOOST_AUTO_TEST_CASE(other_meshes_that_lie_apart_keep_the_local_method)
{
  const Cloud block = product_of(nodes(20), nodes(20), nodes(20));
  const auto shrunk = [](Position p) { return Position{0.25 + p[0] / 2, 0.25 + p[1] / 2, 0.25 + p[2] / 2}; };
  Cloud holed;
  for (std::size_t i = 0; i < block.size(); ++i) {
    std::hypot(block[i][0] - 0.5, block[i][1] - 0.5, block[i][2] - 0.5) > 0.35 ? holed.add(block[i]) : void();
  }
  const Cloud sheet = product_of(nodes(60), nodes(60));
  const std::pair<const char *, Pair> cases[] = {
      {"gap", {sphere(3000).source, sphere(3000).target.moved(shrunk)}},
      {"surface that ends early", Pair{sheet.moved(shrunk), sheet}.moved(wavy_wall)},
      {"volume that ends early", {block.moved(shrunk), block}},
      {"hole", {holed, block}},
      {"extruded", {sheet, block}},
      {"extruded and tilted", tilted({sheet, block})},
      {"two sheets", {product_of(nodes(60), nodes(60), {0, 1}), block}},
      {"three tilted sheets", tilted({product_of(nodes(40), nodes(40), nodes(3)), block})},
      {"rows in a plane", {product_of(nodes(400), nodes(12)), product_of(nodes(150), nodes(150))}},
      {"rows on a surface", Pair{product_of(nodes(400), nodes(3)), sheet}.moved(wavy_wall)},
      {"long cells in a duct",
       Pair{product_of(nodes(30), nodes(30), nodes(12)), cube(40000).target}.moved([](Position p) {
         return Position{p[0], p[1], 6 * p[2]};
       })},
      {"sheets in a volume", {product_of(nodes(60), nodes(60), nodes(7)), cube(60000).target}}};
  for (const auto &[name, meshes] : cases) {
    const rbfmap::Report report = mapping_of(meshes).report();
    BOOST_TEST((report.method == Method::PumDirect && !report.choice), name);
  }
}

BOOST_AUTO_TEST_CASE(an_option_of_the_local_method_keeps_that)
{
  for_each_of({"method: rbf-pum-direct", "vertices-per-cluster: 30", "bounds: local", "max-amplification: 20",
               "basis-function: thin-plate-splines"},
              [](const std::string &entries) {
                BOOST_TEST((mapping_of(hollow_box(30, 30), entries).report().method == Method::PumDirect));
              });
}

BOOST_AUTO_TEST_CASE(all_that_the_default_offers_still_works)
{
  const Pair meshes = hollow_box(24, 20);
  Mapping mapping = mapping_of(meshes);
  const Values field = meshes.source.sample(franke);
  const Values result = mapping.map(field);
  const rbfmap::SparseMatrix matrix = mapping.matrix();
  Values product(result.size());
  for (std::size_t row = 0; row < product.size(); ++row) {
    for (auto k = matrix.offsets[row]; k < matrix.offsets[row + 1]; ++k) {
      product[row] += matrix.values[k] * field[matrix.indices[k]];
    }
  }
  BOOST_TEST(max_difference(product, result) < 1e-11);
  BOOST_TEST(mapping.matrix_factors().left.values.empty());
  BOOST_TEST(mapping.cross_validate(field) ==
             mapping_of(meshes, "method: rbf-global-direct, basis-function: thin-plate-splines, polynomial: on")
                 .cross_validate(field));

  Values one_value(1);
  mapping.evaluate(field, {&meshes.target.coordinates[3 * 250], 3}, one_value);
  BOOST_TEST(std::abs(one_value[0] - result[250]) < 1e-12);
  const Values loads = noise(result.size());
  BOOST_TEST(max_difference(Mapping(meshes.target, meshes.source, options("constraint: conservative")).map(loads),
                            mapping.map_transposed(loads)) < 1e-12);

  mapping.update_target(meshes.source);
  BOOST_TEST((mapping.report().method == Method::PumDirect && max_difference(mapping.map(field), field) < 1e-9));
  mapping.update_target(meshes.target);
  BOOST_TEST(mapping.map(field) == result);
}

BOOST_AUTO_TEST_CASE(a_large_boundary_has_an_error_estimate_and_keeps_its_method)
{
  const Pair meshes = around_wing(4200, 16);
  Mapping mapping = mapping_of(meshes);
  const auto wave = [](Position p) { return std::sin(20 * p[0]) + std::cos(3 * p[1]); };
  const Values field = meshes.source.sample(wave);
  const Values errors = mapping.cross_validate(field);
  for (const std::size_t vertex : {700, 6000}) {
    Pair rest{{.dimensions = 2}, {.dimensions = 2}};
    for (std::size_t i = 0; i < field.size(); ++i) {
      (i == vertex ? rest.target : rest.source).add(meshes.source[i]);
    }
    const double truth =
        mapping_of(rest, "method: rbf-global-iterative, basis-function: volume-splines, polynomial: on")
            .map(rest.source.sample(wave))[0] -
        field[vertex];
    BOOST_TEST(errors[vertex] == truth, boost::test_tools::tolerance(0.1));
  }
  BOOST_TEST(fails(ErrorCode::InvalidOption, {"dense", "rbf-pum-direct", "fold"}, [&] { return mapping.matrix(); }));
  BOOST_TEST((mapping.report().method == Method::GlobalIterative));
}

BOOST_AUTO_TEST_SUITE_END()
