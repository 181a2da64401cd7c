#pragma once

#include "runtime/kernels.hpp"
#include "spatial/tree_kernels.hpp"

namespace rbfmap::kernels
{

/// Up to this size, the generic construction fits a core's cache and is as fast.
inline constexpr Index smallest_tuned_tree = 16384;

/// Gives the same tree as the generic construction.
void fill_tree_on_cpu(Backend &backend, const Executor &exec, Points points, const Tree &tree);

class Trees final : public On<TreeKernels>
{
public:
  using On::On;

  // tree_build_kernels.cpp
  Tree build(Points points) override;
  Tree extend(const Tree &first, Points all) override;
  std::optional<Tree> refit(const Tree &before, PointBuffer moved) override;

  // tree_nearest_kernels.cpp
  Buffer<Vertex> nearest(const Tree &tree, Points queries) override;
  Buffer<Nearby> survey(const Tree &tree, Points queries) override;

  // tree_query_kernels.cpp
  double spacing(const Tree &tree) override;
  bool may_have_duplicates(const Tree &tree) override;
  bool are_still_twins(const Tree &tree, Points vertices, const Buffer<Vertex> &point_of) override;
  bool consists_of_copies(const Tree &tree) override;
  Labels label_duplicates(const Tree &tree, Closeness closeness) override;
};

} // namespace rbfmap::kernels
