#pragma once

#include "backend/cluster_kernels.hpp"
#include "kernels/kernels.hpp"

namespace rbfmap::kernels
{

class Clusters final : public On<ClusterKernels>
{
public:
  using On::On;

  // cover.cpp
  Cover cover(const Tree &centres, const Tree &points, CoverOptions options, const Cover &start) override;
  Slots find_slots(const Cover &cover, const Tree &sites) override;

  // cluster_sets.cpp
  ClusterSet form(const Cover &cover, const Slots &slots, const Recipe &recipe) override;
  void find_shapes(const ClusterSet &set, const Recipe &recipe) override;
  ClusterSet widen(ClusterSet &set, const Tree &centres, const Recipe &recipe) override;
  void list_patch_centres(const ClusterSet &set, Vertex *centres) override;

  // guard.cpp
  Buffer<Vertex> review(const ClusterSet &set, const Recipe &recipe, bool may_widen) override;
  ClusterSummary summarise(const ClusterSet &set, const Recipe &recipe) override;
  Buffer<Vertex> far_sites(const ClusterSet &set, const Tree &centres, const Recipe &recipe) override;
};

class Blocks final : public On<BlockKernels>
{
public:
  using On::On;

  // block_solve.cpp
  void solve(const ClusterSet &set, const Recipe &recipe, Batch batch) override;

  // block_apply.cpp
  void apply(const ClusterSet &set, Batch batch, const double *at_centres, double *at_slots, int components) override;
  void apply_transposed(const ClusterSet &set, Batch batch, const Vertex *slot_sites, const double *at_sites,
                        double *parts, int components) override;
};

} // namespace rbfmap::kernels
