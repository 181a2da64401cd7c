// The local stencils, and the sparse matrices of all local methods.

#include "mapping/methods.hpp"
#include "support/solver_meshes.hpp"

#include <numeric>

namespace
{

const std::string stencils = "method: rbf-local, ";

/// Adds to `y`, if that is given.
Values product(const rbfmap::SparseMatrix &matrix, const Values &x, bool transposed, Values y = {})
{
  y.resize(transposed ? matrix.columns : matrix.rows);
  for (std::int64_t row = 0; row < matrix.rows; ++row) {
    for (std::int64_t k = matrix.offsets.at(row); k < matrix.offsets.at(row + 1); ++k) {
      y.at(transposed ? matrix.indices[k] : row) += matrix.values[k] * x.at(transposed ? row : matrix.indices[k]);
    }
  }
  return y;
}

} // namespace

BOOST_AUTO_TEST_SUITE(local)

BOOST_AUTO_TEST_CASE(each_site_gets_the_interpolant_of_its_nearest_centres)
{
  const Pair meshes{{noise(3 * 400)}, {noise(3 * 6, 2)}};
  const Values values = noise(400, 3);
  for (const int count : {20, 70}) {
    for (const std::string function : {"basis-function: thin-plate-splines, polynomial: on",
                                       "basis-function: quintic, polynomial: on, degree: 2, smoothing: 1e-4"}) {
      const std::string neighbors = ", neighbors: " + std::to_string(count);
      const Values result = mapping_of(meshes, std::string(stencils).append(function).append(neighbors)).map(values);
      for (std::size_t site = 0; site < result.size(); ++site) {
        const Position y = meshes.target[site];
        const Values distances =
            meshes.source.sample([&](Position x) { return std::hypot(x[0] - y[0], x[1] - y[1], x[2] - y[2]); });
        std::vector<std::size_t> order(400);
        std::iota(order.begin(), order.end(), 0);
        std::ranges::sort(order, {}, [&](std::size_t i) { return distances[i]; });
        Pair near;
        Values known;
        near.target.add(y);
        for (const std::size_t i : std::span(order).first(count)) {
          near.source.add(meshes.source[i]);
          known.push_back(values[i]);
        }
        BOOST_TEST(std::abs(result[site] - mapping_of(near, "method: rbf-global-direct, " + function).map(known)[0]) <
                   1e-9);
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(stencils_on_a_line_of_a_stretched_grid_are_widened)
{
  const Pair meshes = boundary_layer(2000);
  for_each_of({"", "basis-function: thin-plate-splines, polynomial: on"}, [&](const std::string &function) {
    Mapping mapping = mapping_of(meshes, stencils + function);
    BOOST_TEST((mapping.report().widened_clusters > 100));
    BOOST_TEST(max_error(mapping, meshes, linear) < 1e-11);
    BOOST_TEST(rms_error(mapping, meshes, franke) < (function.empty() ? 1e-4 : 2e-3));
  });
}

BOOST_AUTO_TEST_CASE(many_sites_are_solved_in_batches)
{
  const Pair meshes{sphere(5000).source, sphere(100000).target};
  Mapping mapping = mapping_of(meshes, stencils);
  BOOST_TEST(max_error(mapping, meshes, franke) < 1e-5);
  BOOST_TEST(mapping.report().memory_bytes < 100000 * (32 * 12 + 64)); // the weights, and a few numbers per site
}

BOOST_AUTO_TEST_CASE(one_neighbor_is_the_nearest)
{
  const Values values = noise(300);
  BOOST_TEST(mapping_of(cube(300), stencils + "neighbors: 1, degree: 0").map(values) ==
             mapping_of(cube(300), "method: nearest-neighbor").map(values));
}

BOOST_AUTO_TEST_CASE(the_exported_matrix_is_the_mapping)
{
  // Transposes with even rows, with very long ones and with mostly empty ones; and overflowing stencils.
  Pair even = sphere(1500);
  even.source.add(even.source[3]);
  even.target.add(even.target[4]);
  const std::vector<std::string> methods = {"method: rbf-local", "method: nearest-neighbor", "method: rbf",
                                            "execution-mode: minimal-memory"};
  for (const Pair &meshes : {even, Pair{cube(70).source, cube(3000).target}, boundary_layer(300)}) {
    const Values f = noise(meshes.source.size());
    const Values g = noise(meshes.target.size(), 2);
    for_each_of(methods, [&](const std::string &method) {
      for (const char *constraint : {", constraint: consistent", ", constraint: conservative"}) {
        Mapping mapping = mapping_of(meshes, method + constraint + ", bounds: none");
        const auto [left, right] = mapping.matrix_factors();
        const rbfmap::SparseMatrix matrix = mapping.matrix();
        const Values forth = product(left, product(right, f, false), false, product(matrix, f, false));
        const Values back = product(right, product(left, g, true), true, product(matrix, g, true));
        BOOST_TEST(max_difference(forth, mapping.map(f)) < 1e-11);
        BOOST_TEST(max_difference(back, mapping.map_transposed(g)) < 1e-11);
        BOOST_TEST(!warns(mapping, "matrix_factors"));
        const auto row = std::span(matrix.indices).first(matrix.offsets[1]);
        BOOST_TEST((std::ranges::adjacent_find(row, std::greater_equal<>()) == row.end()));
      }
    });
  }
}

BOOST_AUTO_TEST_CASE(a_sparse_matrix_that_is_not_the_whole_mapping_is_a_warning)
{
  Mapping apart = mapping_of(pipe(900, 0.01));
  BOOST_TEST((apart.matrix().rows == 900 && warns(apart, "matrix_factors")));
  Mapping flat = mapping_of(square(900), "bounds: none");
  const Values f = noise(900);
  BOOST_TEST(max_difference(product(flat.matrix(), f, false), flat.map(f)) < 1e-11);
  BOOST_TEST(flat.report().warnings.empty());
  BOOST_TEST(flat.matrix_factors().left.values.empty());
}

BOOST_AUTO_TEST_CASE(an_empty_mapping_has_an_empty_matrix_and_a_large_global_one_none)
{
  const rbfmap::SparseMatrix matrix = mapping_of({{}, cube(3).target}, "constraint: conservative").matrix();
  BOOST_TEST((matrix.rows == 3 && matrix.columns == 0 && matrix.offsets == std::vector<std::int64_t>(4)));
  BOOST_TEST(fails(ErrorCode::InvalidOption, {"dense", "rbf-pum-direct"}, [] {
    return mapping_of({cube(501).source, cube(100000).target}, "method: rbf-global-direct").matrix();
  }));
}

BOOST_AUTO_TEST_SUITE_END()
