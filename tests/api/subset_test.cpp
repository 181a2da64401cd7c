#include "mapping/methods.hpp"

namespace
{

/// Each item's values, backwards, with a stranger's between them.
Values spread(const Values &values, std::size_t each, double stranger)
{
  Values result(2 * values.size(), stranger);
  for (std::size_t i = 0; i < values.size(); ++i) {
    result[result.size() - (2 * (i / each) + 1) * each + i % each] = values[i];
  }
  return result;
}

std::vector<std::int64_t> places(std::int64_t count)
{
  std::vector<std::int64_t> result(count);
  for (std::int64_t i = 0; i < count; ++i) {
    result[i] = 2 * (count - i) - 1;
  }
  return result;
}

} // namespace

BOOST_AUTO_TEST_SUITE(subsets)

BOOST_AUTO_TEST_CASE(other_vertices_are_neither_read_nor_written)
{
  const Pair meshes = cube(200);
  const auto subset = places(200);
  const Values source = spread(meshes.source.coordinates, 3, NAN);
  const Values target = spread(meshes.target.coordinates, 3, NAN);
  for_each_of(all_methods, [&](const std::string &method) {
    for (const std::string constraint : {", constraint: consistent", ", constraint: conservative"}) {
      Mapping plain = mapping_of(meshes, method + constraint);
      Mapping mapping({.coordinates = source, .subset = subset}, {.coordinates = target, .subset = subset},
                      options(method + constraint));
      Values result(800, 5.0);
      mapping.map(spread(noise(400), 2, NAN), result, 2);
      BOOST_TEST(result == spread(plain.map(noise(400), 2), 2, 5));
      mapping.update({source}, {target}); // keeps the subsets
      mapping.map_transposed(spread(noise(400), 2, NAN), result, 2);
      BOOST_TEST(result == spread(plain.map_transposed(noise(400), 2), 2, 5));
    }
  });
}

BOOST_AUTO_TEST_CASE(cells_matrices_and_messages_count_all_vertices)
{
  const Cloud mesh = grid(6, 5);
  const auto subset = places(30);
  const Values coordinates = spread(mesh.coordinates, 2, NAN);
  const std::vector<std::int64_t> plain_cells = triangles(6, 5);
  std::vector<std::int64_t> cells = plain_cells;
  for (std::int64_t &corner : cells) {
    corner = subset[corner];
  }
  const rbfmap::Mesh whole{coordinates, 2, cells, "wing", subset};
  const Cloud other = grid(4, 7);
  const std::vector<std::int64_t> other_cells = triangles(4, 7);
  const rbfmap::Mesh target{other.coordinates, 2, other_cells};
  const Options scaled = options("constraint: scaled-consistent-volume");
  Mapping mapping(whole, target, scaled);
  Values field = spread(mesh.sample(franke), 1, NAN);
  const Values expected = Mapping({mesh.coordinates, 2, plain_cells}, target, scaled).map(mesh.sample(franke));
  BOOST_TEST(mapping.map(field) == expected);
  mapping.update_source({coordinates, 2}); // keeps the cells
  BOOST_TEST(mapping.map(field) == expected);

  const rbfmap::SparseMatrix matrix = Mapping(whole, whole, options("method: nearest-neighbor")).matrix();
  BOOST_TEST((matrix.rows == 60 && matrix.columns == 60 && matrix.offsets[1] == 0 && matrix.indices[0] == 1));
  field[41] = NAN;
  BOOST_TEST(fails(ErrorCode::InvalidInput, {"vertex 41 ", "wing"}, [&] { return mapping.map(field); }));
  cells[4] = 2; // outside the subset, so the second cell takes no part
  mapping.update_source(whole);
  std::vector<std::int64_t> fewer = plain_cells;
  fewer.erase(fewer.begin() + 3, fewer.begin() + 6);
  BOOST_TEST(mapping.map(spread(mesh.sample(franke), 1, NAN)) ==
             Mapping({mesh.coordinates, 2, fewer}, target, scaled).map(mesh.sample(franke)));
  BOOST_TEST(fails(ErrorCode::InvalidInput, {"no longer fits"}, [&] { mapping.update_source(target); }));
}

BOOST_AUTO_TEST_CASE(a_subset_may_be_empty_but_not_wrong)
{
  const Pair meshes = cube(20);
  const auto onto = [&](const std::vector<std::int64_t> &subset) {
    return Mapping(meshes.source, {.coordinates = meshes.target.coordinates, .subset = subset}).map(noise(20));
  };
  BOOST_TEST(onto({}) == Values(20, 0.0));
  BOOST_TEST(fails(ErrorCode::InvalidInput, {"vertex 20", "from 0"}, [&] { return onto({3, 20}); }));
  BOOST_TEST(fails(ErrorCode::InvalidInput, {"vertex 3 twice"}, [&] { return onto({3, 4, 3}); }));
}

BOOST_AUTO_TEST_SUITE_END()
