#pragma once

#include "clusters/cluster_kernels.hpp"
#include "runtime/kernels.hpp"

namespace rbfmap::kernels
{

class Clusters final : public On<ClusterKernels>
{
public:
  using On::On;

  // cover_kernels.cpp
  Cover cover(const Tree &centres, Points sites, const Anchors *anchors, ClusterOptions options,
              const Cover &start) override;

  // cover_motion_kernels.cpp
  Cover move(const Cover &cover, Points from, const Tree &to, const Anchors &anchors) override;

  // slot_kernels.cpp
  Anchors find_anchors(const Tree &centres, Points sites, const Anchors &known) override;
  Slots find_slots(const Cover &cover, Points centres, Points sites, const Anchors &anchors, Slight slight) override;
  Buffer<Vertex> choose_homes(const Cover &cover, Points centres, int times) override;
  void round_weights(const Slots &slots) override;
  Cover keep_near(const Cover &cover, Points centres, Points sites, const Anchors &anchors) override;
  Buffer<Ball> find_reach(const Cover &cover, Points centres, Points sites, const Anchors &anchors) override;

  // cluster_set_kernels.cpp
  ClusterSet form(const Cover &cover, const Slots &slots, int fewest, int size) override;
  ClusterSummary summarise(const ClusterSet &set, const ClusterInputs &inputs) override;
  void choose_corners(ClusterSet &set, Points centres) override;
  std::array<Buffer<Vertex>, 2> split_patches(const ClusterSet &set, const Slots &slots, const Flags &centres,
                                              const Flags &sites) override;
  void list_patch_centres(const ClusterSet &set, Vertex *centres) override;
};

class Blocks final : public On<BlockKernels>
{
public:
  using On::On;

  // block_solve_kernels.cpp
  void solve(const ClusterSet &set, const ClusterInputs &inputs, Batch batch) override;

  // block_apply_kernels.cpp
  void apply(const ClusterSet &set, Batch batch, const double *at_centres, double *at_slots, int components,
             const Judging &judging) override;
  void apply_transposed(const ClusterSet &set, Batch batch, const Vertex *slot_sites, const double *at_sites,
                        double *parts, int components) override;

  // spectrum_kernels.cpp
  Spectra find_spectra(const ClusterSet &set, Points centres, bool is_fine) override;

private:
  void judge(const ClusterSet &set, Batch batch, const Judging &judging, const double *field, int components);

  // named_solve_kernels.cpp
  void solve_named(const ClusterSet &set, const ClusterInputs &inputs, Batch batch);
};

} // namespace rbfmap::kernels
