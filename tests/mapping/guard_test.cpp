// How the partition of unity bounds the growth of noise, and what it says about doubtful sites.

#include "mapping/methods.hpp"

namespace
{

/// The largest absolute row sum of the whole mapping, from its images of the unit vectors.
double true_amplification(Mapping &mapping, std::size_t sources)
{
  Values identity(sources * sources);
  for (std::size_t i = 0; i < sources; ++i) {
    identity[i * sources + i] = 1;
  }
  Values matrix = mapping.map(identity, static_cast<int>(sources));
  mapping.map_unlimited(identity, matrix, static_cast<int>(sources));
  Values sums(matrix.size() / sources);
  for (std::size_t i = 0; i < matrix.size(); ++i) {
    sums[i / sources] += std::abs(matrix[i]);
  }
  return std::ranges::max(sums);
}

const Pair at_random{{noise(1200)}, {noise(1500, 2)}};

} // namespace

BOOST_AUTO_TEST_SUITE(guard)

BOOST_AUTO_TEST_CASE(the_limit_bounds_the_true_amplification_and_keeps_linear_fields)
{
  std::int64_t rough_before = -1;
  for (const double limit : {1e6, 100.0, 20.0, 8.0}) {
    Mapping mapping(at_random.source, at_random.target, {.max_amplification = limit});
    const rbfmap::Report &report = mapping.report();
    BOOST_TEST(true_amplification(mapping, 400) <= report.amplification.value_or(0) * (1 + 1e-12));
    BOOST_TEST((report.amplification <= limit));
    BOOST_TEST((report.rough_clusters >= rough_before));
    BOOST_TEST(max_error(mapping, at_random, linear) < 1e-11);
    rough_before = report.rough_clusters.value_or(0);
  }
  BOOST_TEST(rough_before > 20);
}

BOOST_AUTO_TEST_CASE(a_limit_that_costs_linear_fields_is_kept_with_a_warning)
{
  const Cloud wider = at_random.target.moved([](Position p) { return Position{1.6 * p[0], p[1], p[2]}; });
  Mapping mapping = mapping_of({at_random.source, wider}, "max-amplification: 2");
  BOOST_TEST(true_amplification(mapping, 400) <= 2 + 1e-12);
  BOOST_TEST(warns(mapping, "lie too far outside"));
}

BOOST_AUTO_TEST_CASE(unit_loads_stay_tame)
{
  const Pair meshes{{noise(3 * 4000)}, {noise(3 * 500, 2)}};
  Mapping mapping = mapping_of(meshes, "constraint: conservative");
  const Values loads = mapping.map(Values(4000, 1));
  BOOST_TEST(std::abs(inner(loads, Values(500, 1)) / 4000 - 1) < 1e-13);
  BOOST_TEST(max_difference(loads, Values(500, 8)) < 40);
  BOOST_TEST((mapping.report().amplification <= 8.0));
}

BOOST_AUTO_TEST_CASE(a_named_function_that_is_replaced_is_a_warning)
{
  const Pair meshes = cube(1000);
  Mapping mapping = mapping_of(meshes, "basis-function: gaussian, shape-parameter: 0.001");
  BOOST_TEST(warns(mapping, "gaussian was singular or exceeded"));
  BOOST_TEST(rms_error(mapping, meshes, franke) < 1e-2);
}

BOOST_AUTO_TEST_CASE(far_sites_are_mapped_and_named)
{
  Pair meshes = cube(3000);
  meshes.target.add({5, 5, 5});
  meshes.target.add({0.5, 0.5, -1e9});
  Mapping mapping = mapping_of(meshes);
  BOOST_TEST((mapping.report().far_sites == std::vector<std::int64_t>{3000, 3001}));
  BOOST_TEST(warns(mapping, "2 vertices of the target mesh, the first being vertex 3000"));
  BOOST_TEST(max_difference(mapping.map(Values(3000, 1)), Values(3002, 1)) < 1e-12);
  Values result = mapping.map(meshes.source.sample(franke));
  BOOST_TEST(std::abs(result[3001]) < 100);
  result.resize(3000);
  BOOST_TEST(rms_difference(result, cube(3000).target.sample(franke)) < 1e-3);
}

BOOST_AUTO_TEST_CASE(all_sites_may_lie_in_one_cluster_or_far_outside)
{
  for (const double offset : {0.5, 30.0}) {
    const Cloud sites = cube(20000).target.moved([=](Position p) {
      return Position{offset + 1e-3 * p[0], 0.5 + 1e-3 * p[1], 0.5 + 1e-3 * p[2]};
    });
    Mapping mapping = mapping_of({cube(2000).source, sites});
    BOOST_TEST(max_difference(mapping.map(Values(2000, 1)), Values(20000, 1)) < 1e-12);
    BOOST_TEST((mapping.report().clusters < 20));
    BOOST_TEST(warns(mapping, "20000 vertices") == (offset > 1));
  }
}

BOOST_AUTO_TEST_SUITE_END()
