#pragma once

#include "backend/tree_kernels.hpp"
#include "kernels/kernels.hpp"

namespace rbfmap::kernels
{

class Trees final : public On<TreeKernels>
{
public:
  using On::On;

  // tree_build.cpp
  Tree build(Points points) override;

  // tree_queries.cpp
  Buffer<Vertex> nearest(const Tree &tree, Points queries) override;
  double spacing(const Tree &tree) override;
  bool may_have_duplicates(const Tree &tree) override;
  Labels label_duplicates(const Tree &tree, Closeness closeness) override;
};

} // namespace rbfmap::kernels
