// What holds for every method, from the mathematics.

#include "mapping/methods.hpp"

namespace
{

/// Sizes that leave partial tiles and leaves.
const Pair scattered{cube(331).source, cube(203).target};

/// The sum and the first moments of loads on a mesh.
Values moments(const Cloud &mesh, const Values &loads)
{
  Values result{inner(loads, Values(loads.size(), 1))};
  for (int axis = 0; axis < 3; ++axis) {
    result.push_back(inner(loads, mesh.sample([=](Position p) { return p[axis]; })));
  }
  return result;
}

Values component(const Values &field, int components, int number)
{
  Values result;
  for (std::size_t i = number; i < field.size(); i += components) {
    result.push_back(field[i]);
  }
  return result;
}

} // namespace

BOOST_AUTO_TEST_SUITE(properties)

BOOST_AUTO_TEST_CASE(a_site_next_to_a_centre_gets_its_value)
{
  // A site exactly on a centre may copy its value, whatever the solves give.
  const Cloud sites = scattered.source.moved([](Position p) { return Position{p[0] + 1e-12, p[1], p[2]}; });
  const Values values = noise(scattered.source.size());
  for_each_of(combinations({"separate", "on", "off"}), [&](const std::string &method) {
    BOOST_TEST(max_difference(mapping_of({scattered.source, sites}, method).map(values), values) < 1e-7);
  });
}

BOOST_AUTO_TEST_CASE(linear_fields_are_reproduced)
{
  for_each_of(combinations({"separate", "on"}), [&](const std::string &method) {
    Mapping mapping = mapping_of(scattered, method);
    BOOST_TEST(max_error(mapping, scattered, linear) < 1e-10);
  });
}

BOOST_AUTO_TEST_CASE(polynomials_of_the_chosen_degree_are_reproduced)
{
  const auto cubic = [](Position p) { return linear(p) + p[0] * p[1] - 2 * p[2] * p[2] * p[0] + p[1] * p[1] * p[1]; };
  for_each_of(rbf_methods, [&](const std::string &method) {
    // On a sphere, some terms depend on the others.
    for (const Pair &meshes : {scattered, sphere(400)}) {
      for (const char *rest :
           {", basis-function: quintic, polynomial: on", ", basis-function: compact-polynomial-c2"}) {
        Mapping exact = mapping_of(meshes, method + rest + ", degree: 3");
        Mapping short_of_it = mapping_of(meshes, method + rest + ", degree: 2");
        BOOST_TEST(max_error(exact, meshes, cubic) < 1e-11);
        BOOST_TEST(max_error(short_of_it, meshes, cubic) > 1e-9);
      }
    }
  });
}

BOOST_AUTO_TEST_CASE(the_transpose_is_exact)
{
  Pair meshes = scattered;
  meshes.source.add(meshes.source[7]);
  meshes.target.add(meshes.target[9]);
  const Values f = noise(2 * meshes.source.size());
  const Values g = noise(2 * meshes.target.size(), 2);
  const auto check = [&](const std::string &method) {
    for (const char *constraint : {", constraint: consistent", ", constraint: conservative"}) {
      Mapping mapping = mapping_of(meshes, method + constraint + ", bounds: none");
      const Values image = mapping.map(f, 2);
      const double scale = std::sqrt(inner(image, image) * inner(g, g));
      BOOST_TEST(std::abs(inner(image, g) - inner(f, mapping.map_transposed(g, 2))) < 1e-9 * scale);
    }
  };
  for_each_of(combinations({"separate", "on", "off"}), check);
  for_each_of(all_methods, check);
}

BOOST_AUTO_TEST_CASE(a_conservative_mapping_keeps_sum_and_moment)
{
  const Values loads = noise(scattered.source.size());
  const Values before = moments(scattered.source, loads);
  const auto after = [&](const std::string &method) {
    return moments(scattered.target, mapping_of(scattered, method + ", constraint: conservative").map(loads));
  };
  const auto check = [&](const std::string &method) { BOOST_TEST(max_difference(after(method), before) < 1e-10); };
  for_each_of(combinations({"separate", "on"}), check);
  for_each_of(linear_methods, check);
  BOOST_TEST(std::abs(after("method: nearest-neighbor")[0] - before[0]) < 1e-12);
}

BOOST_AUTO_TEST_CASE(components_are_mapped_independently)
{
  for_each_of(all_methods, [&](const std::string &method) {
    Mapping mapping = mapping_of(scattered, method);
    // Round-off differs between one and several columns, and the condition number multiplies it.
    for (const int components : {2, 3, 4, 9}) {
      const Values f = noise(components * scattered.source.size());
      const Values g = noise(components * scattered.target.size());
      const Values forth = mapping.map(f, components);
      const Values back = mapping.map_transposed(g, components);
      for (int c = 0; c < components; ++c) {
        BOOST_TEST(max_difference(component(forth, components, c), mapping.map(component(f, components, c))) < 1e-7);
        BOOST_TEST(max_difference(component(back, components, c), mapping.map_transposed(component(g, components, c))) <
                   1e-7);
      }
    }
  });
}

BOOST_AUTO_TEST_CASE(input_and_output_may_be_one_array)
{
  for_each_of(all_methods, [&](const std::string &method) {
    Mapping mapping = mapping_of(cube(300), method);
    Values values = noise(300);
    const Values expected = mapping.map_transposed(mapping.map(values));
    mapping.map(values, values);
    mapping.map_transposed(values, values);
    BOOST_TEST(values == expected);
  });
}

BOOST_AUTO_TEST_CASE(a_dead_axis_is_left_out)
{
  const Pair flat = square(300);
  const Pair lifted = flat.moved([](Position p) { return Position{p[0], std::sin(40 * p[0] * p[1]), p[1]}; });
  const Values values = noise(300);
  for_each_of(all_methods, [&](const std::string &method) {
    BOOST_TEST(max_difference(mapping_of(lifted, method + ", y-dead: true").map(values),
                              mapping_of(flat, method).map(values)) < 1e-5);
  });
}

BOOST_AUTO_TEST_CASE(the_gpu_agrees_with_the_cpu, *only_on_cuda())
{
  const Values values = scattered.source.sample(franke);
  const auto check = [&](const std::string &method) {
    for (const char *constraint : {", constraint: consistent", ", constraint: conservative"}) {
      Mapping gpu = mapping_of(scattered, method + constraint + ", executor: cuda");
      Mapping cpu = mapping_of(scattered, method + constraint + ", executor: cpu");
      BOOST_TEST((gpu.report().executor == rbfmap::ExecutorKind::Cuda));
      BOOST_TEST((cpu.report().executor == rbfmap::ExecutorKind::Cpu));
      BOOST_TEST(max_difference(gpu.map(values), cpu.map(values)) < 1e-7);
    }
  };
  for_each_of(combinations({"separate", "on", "off"}), check);
  for_each_of(all_methods, check);
}

BOOST_AUTO_TEST_SUITE_END()
