#pragma once

#include "distributed/host_elements.hpp"
#include "methods/method.hpp"

namespace rbfmap
{

/// A node on a seam has a copy on each rank there, of which one stands for all. Both operators act on the values that
/// this rank holds, and are null if no node has a copy.
struct Seams {
  OperatorPtr copying; ///< gives each copy the value of that one
  OperatorPtr sharing; ///< gives each an equal share of it. The transpose gives that one their mean
};

/// Of the nodes that this rank holds, if any rank has some; see `Mesh::vertex_ids`.
using NodeIds = std::optional<std::vector<std::int64_t>>;

/// Gives all copies of a node in what has been dealt the same item. Without IDs, nodes of different ranks are copies
/// where two sides of elements match node for node, as for the blocks of one body; so parts that only touch stay apart.
/// A loose node is then a copy of any other at its place. It takes no share from one that has elements. It is
/// collective.
Seams weld_seams(const Context &context, const Regions &regions, Index held, const NodeIds &ids, HostElements &dealt);

} // namespace rbfmap
