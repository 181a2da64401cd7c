// Narrow blocks, on meshes that are small enough to need `precision: mixed` for them.

#include "mapping/methods.hpp"
#include "support/solver_meshes.hpp"

#include <numeric>

namespace
{

const std::string mixed = "precision: mixed";

template <class Check>
void for_each_mesh(const Check &check)
{
  const std::pair<const char *, Pair> meshes[] = {
      {"sphere", sphere(3000)}, {"cube", cube(2000)},     {"square", square(2000)},           {"wing", wing(4000)},
      {"box", box(4000)},       {"layers", layers(3000)}, {"coarse_fine", coarse_fine(20000)}};
  for (const auto &[name, pair] : meshes) {
    BOOST_TEST_CONTEXT(name)
    {
      check(pair);
    }
  }
}

} // namespace

BOOST_AUTO_TEST_SUITE(precision)

BOOST_AUTO_TEST_CASE(linear_fields_and_the_transpose_stay_exact)
{
  for_each_mesh([](const Pair &meshes) {
    Mapping mapping = mapping_of(meshes, mixed + ", bounds: none");
    BOOST_TEST((mapping.report().precision == rbfmap::Precision::Mixed));
    BOOST_TEST(max_error(mapping, meshes, [](Position) { return 1.0; }) < 1e-13);
    BOOST_TEST(max_error(mapping, meshes, linear) < 1e-11);
    const Values field = noise(5 * meshes.source.size());
    const Values loads = noise(5 * meshes.target.size(), 2);
    BOOST_TEST(std::abs(inner(mapping.map(field, 5), loads) - inner(field, mapping.map_transposed(loads, 5))) < 1e-10);
  });
}

BOOST_AUTO_TEST_CASE(the_rounding_acts_only_on_what_is_not_linear)
{
  for_each_mesh([](const Pair &meshes) {
    const Values field = meshes.source.sample([](Position p) { return 1e3 * linear(p) + franke(p); });
    const double difference =
        rms_difference(mapping_of(meshes, mixed).map(field), mapping_of(meshes, "precision: double").map(field));
    BOOST_TEST(difference > 0);
    BOOST_TEST(difference < 1e-8); // floats alone would give 1e-4
  });
}

BOOST_AUTO_TEST_CASE(loads_keep_their_sum_and_moment)
{
  const Pair meshes = faceted(5000);
  const Values loads = noise(meshes.source.size());
  const Values mapped = mapping_of(meshes, mixed + ", constraint: conservative").map(loads);
  BOOST_TEST(std::abs(std::reduce(mapped.begin(), mapped.end()) - std::reduce(loads.begin(), loads.end())) < 1e-11);
  BOOST_TEST(std::abs(inner(mapped, meshes.target.sample(linear)) - inner(loads, meshes.source.sample(linear))) <
             1e-10);
}

BOOST_AUTO_TEST_CASE(a_site_on_a_centre_gets_its_value)
{
  const Cloud mesh = sphere(2000).source;
  BOOST_TEST(max_difference(mapping_of({mesh, mesh}, mixed).map(noise(2000)), noise(2000)) < 1e-15);
}

BOOST_AUTO_TEST_CASE(every_way_to_the_weights_gives_the_same_ones)
{
  const Pair meshes = cube(800);
  for (const char *function : {"", ", basis-function: thin-plate-splines", ", vertices-per-cluster: 21"}) {
    const std::string entries = mixed + ", bounds: none" + function;
    Mapping mapping = mapping_of(meshes, entries);
    const Values field = noise(800);
    const Values expected = mapping.map(field);
    BOOST_TEST(max_error(mapping, meshes, linear) < 1e-11);
    BOOST_TEST(mapping_of(meshes, entries + ", execution-mode: minimal-memory").map(field) == expected);
    const rbfmap::SparseMatrix matrix = mapping.matrix();
    Values product(800);
    for (std::size_t row = 0; row < product.size(); ++row) {
      for (auto k = matrix.offsets[row]; k < matrix.offsets[row + 1]; ++k) {
        product[row] += matrix.values[k] * field[matrix.indices[k]];
      }
    }
    BOOST_TEST(max_difference(product, expected) < 1e-13);
  }
}

BOOST_AUTO_TEST_CASE(gradients_do_not_magnify_the_rounding)
{
  const Pair meshes = sphere(3000);
  const Values field = meshes.source.sample(franke);
  BOOST_TEST(max_difference(mapping_of(meshes, mixed).gradient(field), mapping_of(meshes).gradient(field)) < 1e-7);
}

BOOST_AUTO_TEST_CASE(only_large_blocks_of_the_automatic_function_are_narrow_by_default)
{
  const auto chosen = [](std::size_t sites, const std::string &entries) {
    return to_string(mapping_of({sphere(1000).source, sphere(sites).target}, entries).report().precision.value());
  };
  BOOST_TEST(chosen(1000, "") == "double");
  BOOST_TEST(chosen(100000, "") == "mixed");
  BOOST_TEST(chosen(100000, "max-amplification: 1000") == "double");
  BOOST_TEST(chosen(100000, "basis-function: cubic") == "double");
  BOOST_TEST(fails(ErrorCode::InvalidOption, {"precision", "max-amplification"},
                   [] { return options(mixed + ", max-amplification: 1e50"); }));
}

BOOST_AUTO_TEST_SUITE_END()
