// The tree and the merging of duplicates, seen through the nearest-neighbor method.

#include "support/checks.hpp"

#include <numeric>

namespace
{

const std::string nearest = "method: nearest-neighbor";

double distance(Position a, Position b)
{
  return std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
}

/// How many targets got a source that is farther than the nearest, by brute force.
int misses(const Pair &meshes)
{
  Values numbers(meshes.source.size());
  std::iota(numbers.begin(), numbers.end(), 0);
  const Values found = mapping_of(meshes, nearest).map(numbers);
  int count = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    const Values distances = meshes.source.sample([&](Position p) { return distance(p, meshes.target[i]); });
    count += distances.at(static_cast<std::size_t>(found[i])) > (1 + 1e-14) * std::ranges::min(distances) ? 1 : 0;
  }
  return count;
}

} // namespace

BOOST_AUTO_TEST_SUITE(spatial)

BOOST_AUTO_TEST_CASE(the_nearest_vertex_is_found)
{
  for (const std::size_t size : {1, 2, 16, 17, 33, 1000, 4097}) {
    BOOST_TEST(misses({cube(size).source, cube(200).target}) == 0);
  }
  BOOST_TEST(misses({grid(50, 41), square(300).target}) == 0);
  BOOST_TEST(misses(graded(2000)) == 0);
  BOOST_TEST(misses({Cloud{noise(3 * 150000)}, Cloud{noise(3 * 60, 2)}}) == 0);
}

BOOST_AUTO_TEST_CASE(the_nearest_vertex_is_found_from_the_middle_of_a_sphere)
{
  const Cloud shell = sphere(20000).source;
  for (const double spread : {0.0, 1e-15, 1e-9, 1e-3, 0.1}) {
    const Cloud sites = Cloud{noise(3 * 40)}.moved([&](Position p) {
      return Position{0.5 + spread * p[0], 0.5 + spread * p[1], 0.5 + spread * p[2]};
    });
    BOOST_TEST(misses({shell, sites}) == 0);
  }
}

BOOST_AUTO_TEST_CASE(every_construction_gives_the_same_tree)
{
  // Each site is equally far from four vertices of a grid, so the tree's order decides which it gets. One grid is small
  // enough for the generic construction. With a copy beside it, the CPU takes its tuned one, and it becomes a subtree.
  constexpr int side = 128;
  Pair small{{.dimensions = 2}, {.dimensions = 2}};
  for (int i = 0; i < side * side; ++i) {
    const int place = i * 7919 % (side * side); // in no order
    const Position p{static_cast<double>(place % side), std::floor(1.0 * place / side), 0};
    small.source.add(p);
    small.target.add({p[0] - 0.5, p[1] - 0.5, 0});
  }
  Pair large = small;
  for (int i = 0; i < side * side; ++i) {
    large.source.add({small.source[i][0] + 1000, small.source[i][1], 0});
  }
  Values values = noise(small.source.size());
  const Values generic = mapping_of(small, nearest + ", executor: cpu, n-threads: 1").map(values);
  values.resize(large.source.size());
  for (const char *threads : {", n-threads: 1", ", n-threads: 9"}) {
    BOOST_TEST((mapping_of(large, nearest + threads).map(values) == generic));
  }
}

BOOST_AUTO_TEST_CASE(a_far_outlier_merges_nothing)
{
  Pair meshes = cube(3000);
  meshes.source.add({1e12, 0, 0});
  BOOST_TEST(mapping_of(meshes, nearest).report().merged_vertices == 0);
  BOOST_TEST(misses(meshes) == 0);
}

BOOST_AUTO_TEST_CASE(stretched_cells_merge_nothing)
{
  const Cloud layer = grid(20, 40).moved([](Position p) { return Position{p[0], 1e-6 * p[1], 0}; }, 2);
  BOOST_TEST(mapping_of({layer, layer}, nearest).report().merged_vertices == 0);
}

BOOST_AUTO_TEST_CASE(duplicates_are_averaged_and_share_a_load)
{
  const Pair meshes{{{0, 0, 1, 0, -0.0, 0, 0, 0}, 2}, {{0.1, 0, 0.9, 0}, 2}};
  Mapping mapping = mapping_of(meshes, nearest);
  BOOST_TEST(mapping.report().merged_vertices == 2);
  BOOST_TEST(mapping.map(Values{1, 10, 2, 6}) == Values({3, 10}));
  BOOST_TEST(mapping.map_transposed(Values{6, 1}) == Values({2, 1, 2, 2}));
}

BOOST_AUTO_TEST_CASE(copies_in_single_precision_are_merged)
{
  Pair meshes = sphere(500);
  for (std::size_t i = 0; i < 100; ++i) {
    const Position p = meshes.source[i];
    meshes.source.add(p);
    meshes.source.add({static_cast<float>(p[0]), static_cast<float>(p[1]), static_cast<float>(p[2])});
  }
  BOOST_TEST(mapping_of(meshes, nearest).report().merged_vertices == 200);
}

BOOST_AUTO_TEST_CASE(many_identical_vertices_become_one)
{
  const std::size_t count = 200000;
  Mapping mapping = mapping_of({{Values(3 * count, 0.3)}, cube(3).target}, nearest);
  BOOST_TEST(mapping.report().merged_vertices == count - 1);
  BOOST_TEST(mapping.map(Values(count, 0.1)) == Values(3, 0.1));
}

BOOST_AUTO_TEST_SUITE_END()
