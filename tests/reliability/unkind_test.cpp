// Results and memory on unkind input. The benchmark `unkind` shows the time.

#include "mapping/methods.hpp"
#include "reliability/unkind_meshes.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>

namespace
{

/// Checks the results, and returns the most memory that the mapping held.
std::int64_t check(const Pair &meshes, const std::string &method)
{
  Mapping mapping = mapping_of(meshes, "method: " + method);
  const Values field = meshes.source.sample(linear);
  Values result = mapping.map(field);
  Values expected = meshes.target.sample(linear);
  if (mapping.report().merged_vertices > 0) {
    BOOST_TEST(mapping.report().merged_vertices == std::ssize(field) - 1);
    expected.assign(expected.size(), field[0]);
  } else if (meshes.target.size() > meshes.source.size() && method != "nearest-neighbor") {
    BOOST_TEST(warns(mapping, "lie far"));
  }
  // Nothing is promised at an outlying site, but it must not spoil the others.
  result.resize(std::min(result.size(), field.size()));
  expected.resize(result.size());
  const double spacing = 1 / std::cbrt(field.size());
  BOOST_TEST(max_difference(result, expected) < (method == "nearest-neighbor" ? 6 * spacing : 1e-9));

  const Values loads(meshes.target.size(), 1);
  const double sum = inner(mapping.map_transposed(loads), Values(field.size(), 1));
  BOOST_TEST(std::abs(sum / static_cast<double>(loads.size()) - 1) < 1e-9);
  return mapping.report().peak_memory_bytes;
}

} // namespace

BOOST_AUTO_TEST_SUITE(unkind)

BOOST_AUTO_TEST_CASE(results_are_right_and_memory_grows_in_proportion)
{
  constexpr std::size_t size = 1000;
  for (const Unkind &input : unkind_meshes) {
    for (const char *method : local_methods) {
      BOOST_TEST_CONTEXT(input.name << ", " << method)
      {
        const std::int64_t small = check(input.make(size), method);
        const std::int64_t large = check(input.make(10 * size), method);
        BOOST_TEST(large < 13 * small);
        BOOST_TEST(large < 3000 * 10 * static_cast<std::int64_t>(size));
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(a_million_identical_vertices_are_one_with_their_mean)
{
  const Pair meshes{shrunk(Cloud{Values(3000000)}, 0), cube(10).target};
  const Values field = noise(meshes.source.size());
  const double mean = inner(field, Values(field.size(), 1e-6));
  for (const char *method : {"rbf", "rbf-global-direct"}) {
    Mapping mapping = mapping_of(meshes, std::string("method: ") + method);
    BOOST_TEST(mapping.report().merged_vertices == 999999);
    BOOST_TEST(max_difference(mapping.map(field), Values(10, mean)) < 1e-12);
    BOOST_TEST(mapping.report().peak_memory_bytes < 200000000);
  }
}

BOOST_AUTO_TEST_SUITE_END()
