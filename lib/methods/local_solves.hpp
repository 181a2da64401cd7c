#pragma once

// What the partition of unity and the local stencils share.

#include "clusters/cluster_kernels.hpp"
#include "methods/method.hpp"

namespace rbfmap
{

/// What a local method solves with, and finds out on the way.
class LocalSolves
{
public:
  /// Tells the report what was chosen. The slots are the sites, without weights, until the caller says otherwise.
  LocalSolves(const MethodInputs &inputs, const Tree &sites, const Anchors &anchors);

  /// Writes figures and warnings.
  void report(const ClusterSummary &summary) const;

  ClusterInputs cluster_inputs;

private:
  const MethodInputs &inputs_;
  const Tree &sites_;
  Buffer<Vertex> far_;
};

} // namespace rbfmap
