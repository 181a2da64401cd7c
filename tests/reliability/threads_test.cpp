// Meshes large enough that each method's loops take several threads. tests/races.sh runs this under ThreadSanitizer.

#include "mapping/methods.hpp"

#include <future>

BOOST_AUTO_TEST_SUITE(threads)

BOOST_AUTO_TEST_CASE(a_team_gives_the_bits_of_one_thread)
{
  const auto check = [](const Pair &meshes, const std::string &method) {
    const Values field = noise(meshes.source.size());
    const auto there_and_back = [&](const std::string &threads) {
      Mapping mapping = mapping_of(meshes, method + ", executor: cpu, n-threads: " + threads);
      return mapping.map_transposed(mapping.map(field));
    };
    BOOST_TEST((there_and_back("3") == there_and_back("1")), method);
  };
  check({sphere(20000).source, sphere(1500).target}, "method: rbf");
  check({cube(600).source, cube(1000).target}, "method: rbf, execution-mode: minimal-memory");
  check({cube(2000).source, cube(500).target}, "method: rbf-local");
  check(cube(20000), "method: nearest-neighbor");
  check(cube(500), "method: rbf-global-iterative, basis-function: compact-polynomial-c2, support-radius: 0.25, "
                   "preconditioner: false, polynomial: off");
}

BOOST_AUTO_TEST_CASE(separate_mappings_serve_separate_threads)
{
  const Pair meshes = cube(300);
  const auto work = [&](const std::string &method) {
    Mapping mapping = mapping_of(meshes, method);
    Values values = meshes.source.sample(franke);
    for (int step = 0; step < 3; ++step) {
      mapping.update_target(meshes.target.moved([&](Position p) {
        return Position{p[0] + 0.01 * step * p[1] * p[1], p[1], p[2]};
      }));
      values = mapping.map(values);
    }
    return values;
  };
  std::vector<std::future<Values>> results;
  results.reserve(all_methods.size());
  for (const std::string &method : all_methods) {
    results.push_back(std::async(std::launch::async, work, method));
  }
  for (std::size_t i = 0; i < results.size(); ++i) {
    BOOST_TEST(max_difference(results[i].get(), work(all_methods[i])) < 1e-8, all_methods[i]);
  }
}

BOOST_AUTO_TEST_SUITE_END()
