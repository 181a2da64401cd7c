// The global methods, their choice and gradients over several ranks give what one process does.

#include "mpi/parts.hpp"
#include "support/volumes.hpp"

BOOST_AUTO_TEST_SUITE(global_methods)

BOOST_AUTO_TEST_CASE(a_filled_volume_is_recognised_and_its_sites_stay)
{
  const Pair meshes = around_wing(100, 30);
  Mapping serial = mapping_of(meshes);
  const Values field = noise(2 * meshes.source.size());
  const Values loads = noise(meshes.target.size());
  for_each_partition([&](auto cuts) {
    Distributed spread(meshes, cuts);
    const rbfmap::Report &report = spread.mapping.report();
    BOOST_TEST((report.method == rbfmap::Method::GlobalDirect && report.choice && report.warnings.empty()));
    BOOST_TEST(report.halo_vertices.value() <= 200);
    BOOST_TEST(rms_difference(spread.map(field, 2), serial.map(field, 2)) < 1e-6);
    BOOST_TEST(rms_difference(spread.map_transposed(loads), serial.map_transposed(loads)) < 1e-4);
  });
}

BOOST_AUTO_TEST_CASE(each_rank_sums_fast_at_its_own_sites)
{
  const Pair meshes = square(1500);
  const std::string entries = "method: rbf-global-iterative, basis-function: volume-splines, polynomial: on, ";
  const Values field = meshes.source.sample(franke);
  Distributed spread(meshes, {Cut::AlongX, Cut::Uneven}, entries + "summation: fast, solver-rtol: 1e-7");
  BOOST_TEST(rms_difference(spread.map(field), mapping_of(meshes, entries + "summation: exact").map(field)) < 1e-7);
}

BOOST_AUTO_TEST_CASE(gradients_are_tangential_across_seams)
{
  const Pair meshes{sphere(1200).source, sphere(100).target};
  const Values expected = meshes.target
                              .moved([](Position p) {
                                const double x = 2 * p[0] - 1;
                                return Position{1 - x * x, -x * (2 * p[1] - 1), -x * (2 * p[2] - 1)};
                              })
                              .coordinates;
  const Values field = meshes.source.sample([](Position p) { return p[0]; });
  for_each_of({"method: rbf", "method: rbf-local", "method: rbf-global-direct"}, [&](const std::string &entries) {
    for (const std::array cuts : {std::array{Cut::AlongX, Cut::AlongY}, {Cut::Uneven, Cut::Uneven}}) {
      Distributed spread(meshes, cuts, entries);
      BOOST_TEST(max_difference(spread.target.assemble(spread.mapping.gradient(spread.source.take(field)), 3),
                                expected) < 1e-3);
    }
  });
}

BOOST_AUTO_TEST_SUITE_END()
