#include "kernels/clusters.hpp"
#include "kernels/select.hpp"
#include "kernels/shape.hpp"
#include "kernels/tree_search.hpp"

namespace rbfmap::kernels
{
namespace
{

void cut_into_patches(Backend &backend, const Executor &exec, ClusterSet &set)
{
  const Cluster *clusters = set.clusters.data();
  const Index count = set.clusters.size();
  const Buffer<Vertex> sums = prefix_sums<Vertex>(
      backend, exec, count, [=] RBFMAP_KERNEL(Index i) { return divide_up(clusters[i].sites, +Patch::most_rows); });
  set.patches = Buffer<Patch>(backend, sums.read(count));
  const Vertex *first = sums.data();
  Patch *patches = set.patches.data();
  parallel_for(exec, "cut patches", Range1D(count).costing(10), [=] RBFMAP_KERNEL(Index i) {
    const Cluster &cluster = clusters[i];
    for (Vertex patch = first[i], done = 0; patch < first[i + 1]; ++patch, done += Patch::most_rows) {
      patches[patch] = {static_cast<Vertex>(i), cluster.first_slot + done, cluster.first_row + done,
                        min(cluster.sites - done, +Patch::most_rows)};
    }
  });
}

/// The clusters that do, or do not, need widening; with room for `size` centres each, and without patches.
ClusterSet extract(Backend &backend, const Executor &exec, const ClusterSet &set, bool wide, int size)
{
  const Cluster *clusters = set.clusters.data();
  const Buffer<Vertex> chosen = select(backend, exec, set.clusters.size(), [=] RBFMAP_KERNEL(Index i) {
    return (clusters[i].stage == Stage::NeedsWidening) == wide;
  });
  ClusterSet result{size, {backend, chosen.size()}, {backend, chosen.size() * size}, {}, 0, set.single_sites};
  copy_rows(exec, chosen, clusters, 1, result.clusters.data(), 1);
  copy_rows(exec, chosen, set.centres.data(), set.size, result.centres.data(), size);
  return result;
}

/// Fills the second half of a cluster's centres from the leaves around it, each time with the point that is farthest
/// from all so far. The first half stays, so the cluster still interpolates at every centre in its ball.
struct SpreadCentres {
  TreeView tree;
  const Cluster *clusters;
  Vertex *lists;
  int half;
  int leaves;

  [[nodiscard]] ScratchSize scratch() const
  {
    return ScratchSize{}.add<Vertex>(leaves).add<double>(leaves).add<double>(4 * leaves * TreeView::leaf_size);
  }

  RBFMAP_KERNEL void operator()(Team &team) const
  {
    const int count = leaves * TreeView::leaf_size;
    auto *starts = team.scratch<Vertex>(leaves);
    auto *heap = team.scratch<double>(leaves);
    const MutablePoints pool{team.scratch<double>(4 * count), count, count};
    double *gaps = pool.axis(3);
    Vertex *list = lists + team.index() * 2 * half;
    const auto candidate = [&](int i) {
      return static_cast<Vertex>(
          min<Index>(starts[i / TreeView::leaf_size] + i % TreeView::leaf_size, tree.points.size - 1));
    };

    team.single([&] { NeighborHeap(starts, heap, leaves).search_leaves(tree, clusters[team.index()].seed); });
    team.barrier();
    team.for_each(count, [&](int i) {
      pool.set(i, tree.points[candidate(i)]);
      gaps[i] = infinity;
    });
    for (int j = 0; j < 2 * half; ++j) {
      Vertex next = j < half ? list[j] : 0;
      if (j >= half) {
        team.barrier();
        const double widest = team.largest(count, [&](int i) { return gaps[i]; });
        next = candidate(static_cast<int>(team.largest(count, [&](int i) { return gaps[i] == widest ? i : 0; })));
        team.single([&] { list[j] = next; });
        team.barrier();
      }
      const Point point = tree.points[next];
      team.for_each(count, 1, [&](int i, int) { gaps[i] = min(gaps[i], squared_distance(pool[i], point)); });
    }
  }
};

} // namespace

ClusterSet Clusters::form(const Cover &cover, const Slots &slots, const Recipe &recipe)
{
  const Vertex *first = slots.first.data();
  const Buffer<Vertex> chosen =
      select(backend_, exec_, cover.balls.size(), [=] RBFMAP_KERNEL(Index i) { return first[i + 1] > first[i]; });
  ClusterSet set{cover.size, {backend_, chosen.size()}, {backend_, chosen.size() * cover.size}, {}, slots.sites.size()};
  copy_rows(exec_, chosen, cover.centres.data(), cover.size, set.centres.data(), cover.size);
  const Vertex *numbers = chosen.data();
  const Ball *balls = cover.balls.data();
  Cluster *clusters = set.clusters.data();
  const Family family = recipe.family;
  parallel_for(exec_, "form clusters", Range1D(chosen.size()).costing(40), [=] RBFMAP_KERNEL(Index i) {
    const Vertex ball = numbers[i];
    clusters[i] = {
        balls[ball].seed, first[ball], first[ball + 1] - first[ball], first[ball], Stage::Pending, family, 0, {}, {}};
  });
  find_shapes(set, recipe);
  cut_into_patches(backend_, exec_, set);
  return set;
}

void Clusters::find_shapes(const ClusterSet &set, const Recipe &recipe)
{
  Cluster *clusters = set.clusters.data();
  const Vertex *centres = set.centres.data();
  const int size = set.size;
  parallel_for(exec_, "find shapes", Range1D(set.clusters.size()).costing(25 * size), [=] RBFMAP_KERNEL(Index i) {
    clusters[i].shape = find_shape(recipe, centres + i * size, size, clusters[i]);
  });
}

ClusterSet Clusters::widen(ClusterSet &set, const Tree &centres, const Recipe &recipe)
{
  ClusterSet wide = extract(backend_, exec_, set, true, 2 * set.size);
  const Index count = wide.clusters.size();
  if (count == 0) {
    return wide;
  }
  const Index rows = set.rows;
  set = extract(backend_, exec_, set, false, set.size);
  set.rows = rows;
  cut_into_patches(backend_, exec_, set);

  Cluster *clusters = wide.clusters.data();
  const Buffer<Vertex> sums =
      prefix_sums<Vertex>(backend_, exec_, count, [=] RBFMAP_KERNEL(Index i) { return clusters[i].sites; });
  wide.rows = sums.read(count);
  const Vertex *first_rows = sums.data();
  const Family family = recipe.family == Family::Explicit ? Family::Explicit : Family::Modest;
  parallel_for(exec_, "restart clusters", Range1D(count).costing(10), [=] RBFMAP_KERNEL(Index i) {
    clusters[i] = {
        clusters[i].seed, clusters[i].first_slot, clusters[i].sites, first_rows[i], Stage::Pending, family, 0, {}, {}};
  });

  // The leaves hold about 20 times as many points as the cluster had.
  const Index leaves = min<Index>(set.size + set.size / 4, divide_up<Index>(centres.size(), TreeView::leaf_size));
  const SpreadCentres spread{centres.view(), clusters, wide.centres.data(), set.size, static_cast<int>(leaves)};
  parallel_for(exec_, "spread centres", TeamRange{count, spread.scratch(), 32, 20 * leaves * set.size}, spread);
  find_shapes(wide, recipe);
  cut_into_patches(backend_, exec_, wide);
  return wide;
}

void Clusters::list_patch_centres(const ClusterSet &set, Vertex *centres)
{
  const Patch *patches = set.patches.data();
  const Vertex *lists = set.centres.data();
  const Index size = set.size;
  parallel_for(exec_, "list patch centres", Range2D(size, set.patches.size()), [=] RBFMAP_KERNEL(Index j, Index patch) {
    centres[patch * size + j] = lists[patches[patch].cluster * size + j];
  });
}

} // namespace rbfmap::kernels
