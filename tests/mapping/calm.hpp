#pragma once

// What an engineer asks of a mapping beyond its error.

#include "mapping/methods.hpp"
#include "support/solver_meshes.hpp"

/// The ways to the automatic function.
inline const std::vector<std::string> automatic_methods = {"method: rbf", "execution-mode: minimal-memory",
                                                           "method: rbf-local"};

struct Calm {
  double error;            ///< RMS, of the case's field
  double noise = 1.1;      ///< the RMS of mapped noise of ±1
  double overshoot = 0.35; ///< by which a step from 0 to 1 leaves that range
  double reversed = 0.01;  ///< see `reversed_share`
};

/// By how much the magnitudes of loads add up to more than the loads.
inline double reversed_share(Values loads)
{
  const Values ones(loads.size(), 1);
  const double sum = inner(loads, ones);
  std::ranges::transform(loads, loads.begin(), [](double load) { return std::abs(load); });
  return inner(loads, ones) / sum - 1;
}

/// `make(meshes, entries)` gives something with `map`.
template <class Make>
void check_calm(const Case &meshes, const std::string &method, Calm limits, const Make &make)
{
  auto mapping = make(meshes, method);
  BOOST_TEST(rms_difference(mapping.map(meshes.given), meshes.wanted) < limits.error);
  BOOST_TEST(noise_gain(mapping, meshes.source.size()) < limits.noise);

  const auto height = [](Position p) { return p[0] + 0.7 * p[1] + 0.4 * p[2]; };
  Values heights = meshes.source.sample(height);
  BOOST_TEST(max_difference(mapping.map(heights), meshes.target.sample(height)) < 1e-10);
  std::ranges::sort(heights);
  const Values step = meshes.source.sample([&](Position p) { return height(p) > heights[heights.size() / 2]; });
  BOOST_TEST(max_difference(mapping.map(step), Values(meshes.target.size(), 0.5)) - 0.5 < limits.overshoot);

  const Values ones(meshes.target.size(), 1);
  const Values loads = make({meshes.target, meshes.source}, method + ", constraint: conservative").map(ones);
  BOOST_TEST(reversed_share(loads) < limits.reversed);
  BOOST_TEST(std::abs(inner(loads, meshes.source.sample(linear)) - inner(ones, meshes.target.sample(linear))) <
             1e-12 * inner(ones, ones));
}

inline void check_calm(const Case &meshes, const std::string &method, Calm limits)
{
  check_calm(meshes, method, limits, [](const Pair &pair, const std::string &entries) {
    Mapping mapping = mapping_of(pair, entries);
    BOOST_TEST(mapping.report().warnings == std::vector<std::string>(), boost::test_tools::per_element());
    return mapping;
  });
}
