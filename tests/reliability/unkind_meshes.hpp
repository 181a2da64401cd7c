#pragma once

// Meshes that would make a careless search, cover or transpose quadratic.

#include "support/workloads.hpp"

#include <cstddef>

namespace workloads
{

struct Unkind {
  const char *name;
  Pair (*make)(std::size_t size);
};

/// The cloud, shrunk towards a point inside the unit cube.
inline Cloud shrunk(const Cloud &cloud, double factor)
{
  return cloud.moved([=](Position p) {
    return Position{0.3 + factor * p[0], 0.4 + factor * p[1], 0.6 + factor * p[2]};
  });
}

inline Cloud with_outlier(Cloud cloud)
{
  cloud.add({1e6, -2e6, 3e6});
  return cloud;
}

// clang-format off
inline const Unkind unkind_meshes[] = {
    {"identical centres", [](std::size_t n) { const Pair p = cube(n); return Pair{shrunk(p.source, 0), p.target}; }},
    {"identical sites", [](std::size_t n) { const Pair p = cube(n); return Pair{p.source, shrunk(p.target, 0)}; }},
    {"outlying centre", [](std::size_t n) { const Pair p = cube(n); return Pair{with_outlier(p.source), p.target}; }},
    {"outlying site", [](std::size_t n) { const Pair p = cube(n); return Pair{p.source, with_outlier(p.target)}; }},
    {"sites in one cluster", [](std::size_t n) { const Pair p = cube(n); return Pair{p.source, shrunk(p.target, 1e-4)}; }},
};
// clang-format on

inline const char *const local_methods[] = {"rbf-pum-direct", "rbf-local", "nearest-neighbor"};

} // namespace workloads
