#pragma once

// Draws the conclusions from what spectra.hpp says of a field, and from what the cells say of the clusters.

#include "clusters/cluster_kernels.hpp"

namespace rbfmap
{

struct SiteCluster {
  Vertex cluster; ///< numbered through all sets
  float say;      ///< from 0 to 1
};

/// The clusters that each site takes a value from.
struct SiteClusters {
  const Vertex *offsets;
  const SiteCluster *clusters;
  const Vertex *order; ///< each site's place in a field
  Index sites;
};

/// Nothing here waits for the executor.
class RoughnessKernels
{
public:
  virtual ~RoughnessKernels() = default;

  /// Numbers the set's clusters from `first` on.
  virtual void list_slots(const ClusterSet &set, Vertex first, const Slots &slots, SiteCluster *of_slots) = 0;

  /// Completes what a map has judged.
  virtual void leave_room(const ClusterSet &set, const double *field, int components, Verdicts verdicts) = 0;

  /// Brings each result into the range of its clusters, as far as the coarse doubt goes. `doubts` gets the fine one,
  /// unless it is null.
  virtual void limit(SiteClusters sites, Verdicts verdicts, int components, double *results, double *doubts) = 0;

  /// The distance from each centre to its nearest neighbour along the edges.
  virtual Buffer<double> find_spacings(const Edges &edges, Points centres) = 0;

  /// As the fine doubt of one component: whether a cluster's cells are uneven, or it folds round a tip or an edge.
  virtual void judge_cells(const ClusterSet &set, const Edges &edges, Points centres, const double *spacings,
                           Verdict *verdicts) = 0;

  /// The same for whether its chart has more dimensions than its cells, so that it extrapolates to a site off those.
  virtual void judge_depths(const ClusterSet &set, const Edges &edges, Verdict *verdicts) = 0;

  /// To the products of two others.
  virtual void raise_doubts(const double *first, const double *second, const Buffer<double> &doubts) = 0;
};

} // namespace rbfmap
