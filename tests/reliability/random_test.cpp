// What holds for every method, on random geometry. RBFMAP_TEST_SEEDS sets the number of seeds.

#include "mapping/methods.hpp"
#include "reliability/random_meshes.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <random>
#include <string>
#include <vector>

namespace
{

const std::vector<std::string> methods = {
    "method: rbf",
    "method: rbf, execution-mode: minimal-memory",
    "method: rbf-pum-direct, basis-function: thin-plate-splines",
    "method: rbf-local",
    "method: rbf-global-direct",
    "method: rbf-global-direct, basis-function: compact-polynomial-c2",
    "method: rbf-global-iterative, solver-rtol: 1e-10, basis-function: volume-splines, polynomial: on",
    "method: nearest-neighbor",
};

template <class Check>
void for_each_case(const Check &check)
{
  for (unsigned seed = 0; seed < count_seeds(18); ++seed) {
    const RandomMeshes meshes(seed);
    for_each_of(methods, [&](const std::string &method) {
      BOOST_TEST_CONTEXT(meshes.story)
      {
        try {
          check(meshes, method);
        } catch (const rbfmap::Error &error) {
          BOOST_ERROR(error.what());
        }
      }
    });
  }
}

double norm(const Values &values)
{
  return std::sqrt(inner(values, values));
}

/// The sites lie in the centres' span, so only the limit on amplification may cost linear fields their exactness.
/// Where the mapping says that it does, the limit is raised.
Mapping exact_mapping_of(const Pair &meshes, const std::string &entries)
{
  Mapping mapping = mapping_of(meshes, entries);
  return warns(mapping, "lie too far outside") ? mapping_of(meshes, entries + ", max-amplification: 1000")
                                               : std::move(mapping);
}

bool is_linear(const Mapping &mapping)
{
  return mapping.report().method != rbfmap::Method::NearestNeighbor;
}

/// A value that is not finite fails this too.
void check_transpose(Mapping &mapping, const Pair &meshes)
{
  const Values f = noise(2 * meshes.source.size());
  const Values g = noise(2 * meshes.target.size(), 2);
  Values forth(g.size());
  mapping.map_unlimited(f, forth, 2);
  const Values back = mapping.map_transposed(g, 2);
  BOOST_TEST(std::abs(inner(forth, g) - inner(f, back)) / (norm(forth) * norm(g) + norm(f) * norm(back)) < 1e-6);
}

/// Simplices between vertices picked at random.
struct Simplices {
  std::vector<std::int64_t> cells;
  Values weights; ///< of each vertex in an integral, but for a factor that depends on `corners` alone

  Simplices(const Cloud &cloud, int corners) : weights(cloud.size())
  {
    std::vector<std::int64_t> order(cloud.size());
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), std::mt19937_64(corners));
    for (std::size_t first = 0; first + corners <= cloud.size(); ++first) {
      std::vector<Values> axes;
      double measure = 1;
      for (int k = 1; k < corners && measure > 0; ++k) {
        Values edge(3);
        std::ranges::transform(cloud[order[first + k]], cloud[order[first]], edge.begin(),
                               [](double a, double b) { return a - b; });
        for (const Values &axis : axes) {
          const double along = inner(edge, axis) / inner(axis, axis);
          std::ranges::transform(edge, axis, edge.begin(), [=](double a, double b) { return a - along * b; });
        }
        measure *= norm(edge);
        axes.push_back(edge);
      }
      for (int k = 0; k < corners; ++k) {
        cells.push_back(order[first + k]);
        weights[order[first + k]] += measure;
      }
    }
  }
};

} // namespace

BOOST_AUTO_TEST_SUITE(random_geometry)

BOOST_AUTO_TEST_CASE(a_consistent_mapping_keeps_constant_and_linear_fields)
{
  for_each_case([](const RandomMeshes &meshes, const std::string &method) {
    Mapping mapping = exact_mapping_of(meshes.placed, method);
    BOOST_TEST(max_error(mapping, meshes.home, [](Position) { return 3.0; }) < 1e-9);
    if (is_linear(mapping)) {
      BOOST_TEST_INFO(mapping.report().to_json());
      BOOST_TEST(max_error(mapping, meshes.home, linear) < 1e-8 + 1e4 * meshes.rounding);
    }
    check_transpose(mapping, meshes.home);
  });
}

BOOST_AUTO_TEST_CASE(a_conservative_mapping_keeps_sum_and_moment)
{
  for_each_case([](const RandomMeshes &meshes, const std::string &method) {
    Mapping mapping = exact_mapping_of(meshes.placed, method + ", constraint: conservative");
    const Values loads = noise(meshes.home.source.size());
    const Values result = mapping.map(loads);
    const auto loss = [&](double (*field)(Position)) {
      return std::abs(inner(result, meshes.home.target.sample(field)) -
                      inner(loads, meshes.home.source.sample(field))) /
             (norm(loads) + norm(result));
    };
    BOOST_TEST(loss([](Position) { return 1.0; }) < 1e-11);
    if (is_linear(mapping)) {
      BOOST_TEST_INFO(mapping.report().to_json());
      BOOST_TEST(loss(linear) < 1e-9 + 1e2 * meshes.rounding);
    }
    check_transpose(mapping, meshes.home);
  });
}

BOOST_AUTO_TEST_CASE(a_scaled_mapping_keeps_the_integral)
{
  for_each_case([](const RandomMeshes &meshes, const std::string &method) {
    const auto &[source, target] = meshes.placed;
    const Values field = meshes.home.source.sample([](Position p) { return 5 + linear(p); });
    for (int corners = source.dimensions; corners <= meshes.extent + 1; ++corners) {
      const Simplices from(source, corners);
      const Simplices to(target, corners);
      Mapping mapping(
          {source.coordinates, source.dimensions, from.cells}, {target.coordinates, target.dimensions, to.cells},
          options(method + ", constraint: scaled-consistent-" + (corners == source.dimensions ? "surface" : "volume")));
      BOOST_TEST(std::abs(inner(mapping.map(field), to.weights) / inner(field, from.weights) - 1) < 1e-9);
    }
  });
}

BOOST_AUTO_TEST_CASE(the_gpu_agrees_with_the_cpu, *only_on_cuda())
{
  for_each_case([](const RandomMeshes &meshes, const std::string &method) {
    const Values field = meshes.home.source.sample(franke);
    for (const char *constraint : {", constraint: consistent", ", constraint: conservative"}) {
      const Values gpu = mapping_of(meshes.placed, method + constraint + ", executor: cuda").map(field);
      const Values cpu = mapping_of(meshes.placed, method + constraint + ", executor: cpu").map(field);
      // A global system is as badly conditioned as the mesh is graded.
      const bool is_global = method.find("global") != std::string::npos;
      const double scale = norm(cpu) / (is_global ? 1 : std::sqrt(cpu.size()));
      BOOST_TEST(max_difference(gpu, cpu) / scale < (is_global ? 1e-3 : 1e-6),
                 constraint << ": " << max_difference(gpu, cpu) / scale);
    }
  });
}

BOOST_AUTO_TEST_SUITE_END()
