#pragma once

// Which clusters a partition of unity takes: new ones, or those from before its meshes moved.

#include "clusters/cluster_kernels.hpp"
#include "methods/method.hpp"

#include <optional>

namespace rbfmap
{

int largest_cluster(const Options &options);

ClusterOptions cluster_options(const Options &options, Index centres, const Edges *edges = nullptr);

/// With the sites grouped by their anchor.
Anchors find_anchors(Backend &backend, const Tree &centres, Points sites, const Anchors &known);

/// It lies in the inputs' cache, and is empty without `project-to-input`.
const Cover &cover_of_centres(const MethodInputs &inputs);

/// Keeps the centres' own clusters in the inputs' cache, and adds those that the sites need.
Cover find_cover(const MethodInputs &inputs, Points sites, const Anchors &anchors);

/// The clusters of the last set-up that formed all of them anew.
struct Formation {
  Cover cover;
  PointBuffer centres; ///< as they were then; empty until they first move
};

/// Nothing if too few of the clusters still serve. `kept` gets their number.
std::optional<Cover> move_cover(const MethodInputs &inputs, const Formation &formed, Points sites,
                                const Anchors &anchors, Index &kept);

/// Each update would have to find the added clusters again, so after many of them the next one starts afresh.
inline bool still_serves(const Formation &formed, const Cover &cover, Index kept)
{
  return 10 * (cover.charts.size() - kept) <= formed.cover.charts.size();
}

/// Some of a mesh's sites, and what has been found for them.
struct Part {
  Tree sites;
  Anchors anchors;
  Cover cover;
};

/// Finds clusters that cover the part's sites, and reach little beyond them. Returns a ball around each. It starts from
/// a formation on the same centres, if there is one, and leaves there what the next update may start from.
Buffer<Ball> cover_part(const MethodInputs &inputs, Part &part, std::shared_ptr<Formation> &formation);

/// A partition of unity with the clusters that `cover_part` has found. Further sites may follow the part's, which they
/// need not cover; `weights` gets their sum at each site.
std::shared_ptr<MethodOperator> make_part_of_unity(MethodInputs &inputs, Part part, Buffer<double> &weights);

} // namespace rbfmap
