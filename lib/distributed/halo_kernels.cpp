#include "distributed/halo_kernels.hpp"
#include "runtime/kernels.hpp"
#include "spatial/tree_search.hpp"

namespace rbfmap::kernels
{
namespace
{

class Halo final : public On<HaloKernels>
{
public:
  using On::On;

  Buffer<Reach> reach(const Tree &tree, const Buffer<Point> &queries, int neighbors, int leaves) override
  {
    const Index most = max(neighbors, leaves);
    const Index batch = min(queries.size(), (Index{1} << 21) / most);
    Buffer<Reach> result(backend_, queries.size());
    const Buffer<Vertex> list_buffer(backend_, batch * most);
    const Buffer<double> heap_buffer(backend_, batch * most);
    const TreeView view = tree.view();
    Vertex *lists = list_buffer.data();
    double *heaps = heap_buffer.data();
    for (Index first = 0; first < queries.size(); first += batch) {
      const Point *points = queries.data() + first;
      Reach *found = result.data() + first;
      const Range1D range = Range1D(min(batch, queries.size() - first)).costing(160 * most);
      parallel_for(exec_, "find reach", range, [=] RBFMAP_KERNEL(Index i) {
        const double last = NeighborHeap(lists + i * most, heaps + i * most, neighbors).search(view, points[i]);
        NeighborHeap wide(lists + i * most, heaps + i * most, leaves);
        wide.search_leaves(view, points[i]);
        found[i] = {std::sqrt(find_nearest(view, points[i]).squared_distance), std::sqrt(last),
                    std::sqrt(wide.bound())};
      });
    }
    return result;
  }

  Flags mark_within(const Tree &tree, const Buffer<Ball> &balls) override
  {
    const auto claims = Buffer<Vertex>::zeros(backend_, tree.size());
    Flags result(backend_, tree.size());
    const TreeView view = tree.view();
    const Ball *all = balls.data();
    Vertex *claimed = claims.data();
    std::uint8_t *flags = result.data();
    parallel_for(exec_, "mark within", Range1D(balls.size()).costing(2000), [=] RBFMAP_KERNEL(Index i) {
      visit_within(view, all[i].seed, max(all[i].radius * all[i].radius, 0x1p-1022),
                   [&](Vertex point, double) { atomic_max(claimed + point, 1); });
    });
    parallel_for(exec_, "narrow marks", Range1D(tree.size()),
                 [=] RBFMAP_KERNEL(Index i) { flags[i] = static_cast<std::uint8_t>(claimed[i]); });
    return result;
  }

  void weigh(const Buffer<double> &weights, double *field, int components) override
  {
    const double *factors = weights.data();
    parallel_for(exec_, "weigh", Range1D(weights.size()).costing(components), [=] RBFMAP_KERNEL(Index i) {
      for (int c = 0; c < components; ++c) {
        field[i * components + c] *= factors[i];
      }
    });
  }
};

} // namespace

std::shared_ptr<HaloKernels> make_halo(Backend &backend, const Executor &exec)
{
  return std::make_shared<Halo>(backend, exec);
}

} // namespace rbfmap::kernels
