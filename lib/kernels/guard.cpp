// What becomes of a cluster after a solve: it is kept, made rougher, or given a wider neighbourhood.

#include "kernels/clusters.hpp"
#include "kernels/select.hpp"
#include "kernels/shape.hpp"
#include "kernels/tree_search.hpp"

namespace rbfmap::kernels
{
namespace
{

/// Evenly filled clusters stay well below this `Verdict::doubt`. Stretched cells and sites off a surface exceed it.
constexpr double doubtful = 0.1;
/// A site this many of the centres' own spacings from the nearest of them lies between their rows.
constexpr double sparse = 1.5;

/// The mean distance from a centre to the next, in local units.
RBFMAP_INLINE double spacing(Points points, const Vertex *centres, int size, const Shape &shape)
{
  double sum = 0;
  for (int i = 0; i < size; ++i) {
    double nearest = infinity;
    for (int j = 0; j < size; ++j) {
      nearest = j == i ? nearest : min(nearest, squared_distance(points[centres[i]], points[centres[j]]));
    }
    sum += std::sqrt(nearest);
  }
  return sum / size / shape.scale;
}

/// Whether a sample of all centres lies in the line or plane of a flat cluster.
RBFMAP_INLINE bool is_mesh_as_flat(Points points, const Shape &shape)
{
  constexpr Index samples = 64;
  bool flat = shape.rank == 1 || shape.rank == 2;
  for (Index i = 0; flat && i < samples; ++i) {
    const Point u = local(shape, points[i * points.size / samples]);
    flat = u.z * u.z + (shape.rank == 1 ? u.y * u.y : 0) <= 1e-8 * (1 + dot(u, u));
  }
  return flat;
}

/// Whether sites lie in a direction that the cluster does not span, and more centres might.
RBFMAP_INLINE bool lacks_a_direction(const Cluster &cluster, const Recipe &recipe)
{
  if (unspanned(cluster, recipe.max_amplification) == 0) {
    return false;
  }
  Cluster projected = cluster;
  projected.shape.reach.z = 0;
  projected.shape.reach.y = cluster.shape.rank == 1 ? 0 : cluster.shape.reach.y;
  return unspanned(projected, recipe.max_amplification) > 0 || !is_mesh_as_flat(recipe.centres, cluster.shape);
}

RBFMAP_INLINE void judge(Cluster &cluster, const Recipe &recipe, const Vertex *centres, int size, bool may_widen)
{
  const Verdict verdict = cluster.verdict;
  // Rough functions have doubts on any cluster.
  const bool undetermined = cluster.rung <= 1 && verdict.doubt > doubtful;
  if (may_widen &&
      (lacks_a_direction(cluster, recipe) ||
       (undetermined && recipe.widen_if_doubtful &&
        std::sqrt(verdict.squared_gap) > sparse * spacing(recipe.centres, centres, size, cluster.shape)))) {
    cluster.stage = Stage::NeedsWidening;
    return;
  }
  const bool wild = verdict.amplification > recipe.max_amplification;
  if (cluster.family == Family::Flat ? undetermined : cluster.family == Family::Explicit && wild) {
    cluster.family = Family::Modest;
    cluster.rung = 0;
  } else if (wild && cluster.rung < last_rung) {
    // A rung seldom takes off more than half, so one that cannot be enough is skipped.
    const bool far = verdict.amplification > 2.5 * recipe.max_amplification && verdict.amplification < infinity;
    cluster.rung += far && cluster.rung + 2 < roughest_rung ? 2 : 1;
  } else {
    cluster.stage = Stage::Done;
    return;
  }
  cluster.verdict = {};
}

} // namespace

Buffer<Vertex> Clusters::review(const ClusterSet &set, const Recipe &recipe, bool may_widen)
{
  Cluster *clusters = set.clusters.data();
  const Vertex *centres = set.centres.data();
  const Patch *patches = set.patches.data();
  const int size = set.size;
  parallel_for(exec_, "review clusters", Range1D(set.clusters.size()).costing(50), [=] RBFMAP_KERNEL(Index i) {
    if (clusters[i].stage == Stage::Pending) {
      judge(clusters[i], recipe, centres + i * size, size, may_widen);
    }
  });
  return select(backend_, exec_, set.patches.size(),
                [=] RBFMAP_KERNEL(Index i) { return clusters[patches[i].cluster].stage == Stage::Pending; });
}

ClusterSummary Clusters::summarise(const ClusterSet &set, const Recipe &recipe)
{
  const Cluster *clusters = set.clusters.data();
  const auto summary = [=] RBFMAP_KERNEL(Index i) {
    const Cluster &cluster = clusters[i];
    const double distance = unspanned(cluster, recipe.max_amplification) * cluster.shape.scale;
    const bool rough = cluster.rung > 0 || cluster.family != recipe.family;
    return cluster.stage == Stage::Done
               ? ClusterSummary{cluster.verdict.amplification, distance, distance > 0 ? 1 : 0, rough ? 1 : 0, 1}
               : ClusterSummary{};
  };
  return parallel_reduce(exec_, "summarise clusters", Range1D(set.clusters.size()).costing(30), ClusterSummary{},
                         summary, Sum{});
}

Buffer<Vertex> Clusters::far_sites(const ClusterSet &set, const Tree &centres, const Recipe &recipe)
{
  const Cluster *clusters = set.clusters.data();
  const Patch *patches = set.patches.data();
  const Buffer<Vertex> suspects = select(backend_, exec_, set.patches.size(), [=] RBFMAP_KERNEL(Index i) {
    const Cluster &cluster = clusters[patches[i].cluster];
    const double gap = std::sqrt(cluster.verdict.squared_gap) + unspanned(cluster, recipe.max_amplification);
    return cluster.stage == Stage::Done && (gap > 1 || cluster.shape.rank == 0);
  });
  if (suspects.empty()) {
    return {};
  }
  const auto flags = Buffer<Vertex>::zeros(backend_, recipe.sites.size);
  const Vertex *chosen = suspects.data();
  const TreeView tree = centres.view();
  Vertex *far = flags.data();
  parallel_for(exec_, "find far sites", Range2D(set.single_sites ? 1 : Patch::most_rows, suspects.size()).costing(100),
               [=] RBFMAP_KERNEL(Index row, Index i) {
                 const Patch patch = patches[chosen[i]];
                 if (row < patch.rows) {
                   const Shape &shape = clusters[patch.cluster].shape;
                   const Vertex site = recipe.site(patch.first_slot + static_cast<Vertex>(row));
                   const double size = shape.rank > 0 ? shape.scale : 0;
                   atomic_max(far + site,
                              find_nearest(tree, recipe.sites[site]).squared_distance > size * size ? 1 : 0);
                 }
               });
  return select(backend_, exec_, flags.size(), [=] RBFMAP_KERNEL(Index i) { return far[i]; });
}

} // namespace rbfmap::kernels
