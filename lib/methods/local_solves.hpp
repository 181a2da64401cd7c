#pragma once

// What the partition of unity and the local stencils share.

#include "clusters/cluster_kernels.hpp"
#include "methods/operator.hpp"

namespace rbfmap
{

/// The limit on the whole mapping's amplification. What the clusters leave of it is the gap term's.
double max_amplification(const Options &options);

/// Clusters that cover some of a mesh's sites, and reach little beyond them. `reach` gets a ball around each.
Cover cover_part(Backend &backend, const Options &options, const Tree &centres, Points sites, std::vector<Ball> &reach);

/// A partition of unity with those clusters. They need not cover the sites; `weights` gets their sum at each.
std::unique_ptr<Operator> make_part_of_unity(MethodInputs &inputs, Cover cover, Buffer<double> &weights);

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
