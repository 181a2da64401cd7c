#pragma once

#include "support/checks.hpp"

/// Every basis function, with a parameter that suits a few hundred vertices in the unit cube.
inline const std::vector<std::string> function_names = {
    "basis-function: compact-polynomial-c0, support-radius: 0.7",
    "basis-function: compact-polynomial-c2, support-radius: 0.7",
    "basis-function: compact-polynomial-c4, support-radius: 0.7",
    "basis-function: compact-polynomial-c6, support-radius: 0.7",
    "basis-function: compact-polynomial-c8, support-radius: 0.7",
    "basis-function: compact-tps-c2, support-radius: 0.7",
    "basis-function: gaussian, shape-parameter: 7",
    "basis-function: inverse-multiquadrics, shape-parameter: 0.15",
    "basis-function: multiquadrics, shape-parameter: 0.15",
    "basis-function: thin-plate-splines",
    "basis-function: volume-splines",
    "basis-function: cubic",
    "basis-function: quintic",
};

inline const std::vector<std::string> rbf_methods = {"method: rbf-global-direct", "method: rbf-pum-direct",
                                                     "method: rbf-local"};

/// One configuration per path through the code; each reproduces linear fields.
inline const std::vector<std::string> linear_methods = {
    "method: rbf",
    "method: rbf-local",
    "method: rbf-global-iterative, solver-rtol: 1e-13, basis-function: volume-splines, polynomial: on",
    "method: rbf, execution-mode: minimal-memory",
    "method: rbf-pum-direct, basis-function: thin-plate-splines",
    "method: rbf-global-direct",
    "method: rbf-global-direct, basis-function: thin-plate-splines, polynomial: on",
    "method: rbf-global-direct, basis-function: volume-splines, polynomial: separate",
    "method: rbf-global-direct, basis-function: compact-polynomial-c2",
};

inline const std::vector<std::string> all_methods = [] {
  std::vector<std::string> methods = linear_methods;
  methods.emplace_back("method: nearest-neighbor");
  return methods;
}();

/// Runs a check for each configuration, and names the configuration in failures.
template <class Check>
void for_each_of(const std::vector<std::string> &configurations, const Check &check)
{
  for (const std::string &configuration : configurations) {
    BOOST_TEST_CONTEXT(configuration)
    {
      check(configuration);
    }
  }
}

/// Every RBF method with every basis function and each of the polynomial modes.
inline std::vector<std::string> combinations(const std::vector<std::string> &polynomials)
{
  std::vector<std::string> result;
  for (const std::string &method : rbf_methods) {
    for (const std::string &function : function_names) {
      for (const std::string &polynomial : polynomials) {
        result.push_back(std::string(method).append(", ").append(function).append(", polynomial: ").append(polynomial));
      }
    }
  }
  return result;
}
