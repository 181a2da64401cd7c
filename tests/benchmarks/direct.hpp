#pragma once

#include "benchmark.hpp"
#include "support/workloads.hpp"

#include <rbfmap/rbfmap.hpp>

/// Thin-plate splines with side conditions on the sphere.
struct DirectCase {
  workloads::Pair meshes;
  workloads::Values values = meshes.source.sample(workloads::franke);
  workloads::Values exact = meshes.target.sample(workloads::franke);
  rbfmap::Options options;

  DirectCase(std::size_t size, rbfmap::ExecutorKind executor)
      : meshes(workloads::sphere(size)), options{.method = rbfmap::Method::GlobalDirect,
                                                 .basis_function = rbfmap::BasisFunction::ThinPlateSplines,
                                                 .polynomial = rbfmap::Polynomial::On,
                                                 .executor = executor}
  {
  }

  [[nodiscard]] rbfmap::Mapping set_up() const { return {meshes.source, meshes.target, options}; }

  /// Prints set-up plus one map, and the error, beside those of a peer's RBFInterpolator.
  void compare_with(const std::string &peer) const
  {
    workloads::Values result;
    const double ours = median_ms(3, [&] { result = set_up().map(values); });
    const std::string size = std::to_string(values.size());
    const auto theirs = run_peer(peer + " --count " + size, 2);
    print_row("sphere " + size + ": set-up and one map", ours, "ms", peer, theirs[0]);
    print_row("sphere " + size + ": RMS error", workloads::rms_difference(result, exact), "", peer, theirs[1]);
  }
};
