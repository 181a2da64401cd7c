#include "clusters/stencil_kernels.hpp"
#include "clusters/neighborhood.hpp"
#include "runtime/bundles.hpp"
#include "runtime/select.hpp"

namespace rbfmap::kernels
{
namespace
{

RBFMAP_INLINE bool is_coarsest(Vertex point, Eligibility eligibility)
{
  return (point & ((Vertex{1} << eligibility.coarse_shift) - 1)) == 0;
}

/// Positions rank by their bits in reverse. So every node of the tree gives one point before any gives a second, and
/// the points before any rank are spread like the mesh.
RBFMAP_INLINE bool ranks_before(Vertex a, Vertex b)
{
  const Vertex different = a ^ b;
  return (b & different & -different) != 0;
}

/// Fills the heap with the nearest points that rank before a point of the tree, or with the coarsest.
RBFMAP_INLINE void search_earlier(NeighborHeap &heap, const TreeView &tree, Vertex point, Eligibility eligibility)
{
  // Those points are at multiples of 2^shift, and the nodes `shift` levels above the leaves hold a leaf's worth each.
  const int shift = trailing_zeros(point | Vertex{1} << eligibility.coarse_shift);
  const bool coarsest = is_coarsest(point, eligibility);
  TreeView thinned = tree;
  thinned.first_leaf >>= shift;
  thinned.points.size = ((tree.points.size - 1) >> shift) + 1;
  const Point query = tree.points[point];
  visit_nearest_first(thinned, query, heap.bound(), [&](Vertex begin, Vertex end) {
    for (Vertex j = begin; j < end; ++j) {
      if (coarsest || ranks_before(j << shift, point)) {
        heap.offer(j << shift, squared_distance(tree.points[j << shift], query));
      }
    }
  });
}

struct NormaliseRow {
  EllView ell;
  ClusterInputs inputs;
  Eligibility eligibility;

  RBFMAP_KERNEL void operator()(Team &team) const
  {
    const auto row = static_cast<Vertex>(team.index());
    const int count = ell.width;
    const MutablePoints points{team.scratch<double>(5 * count), count, count};
    double *weights = points.axis(3);
    double *images = points.axis(4);
    team.single([&] {
      ell.indices[ell.position(row, count - 1)] = row;
      ell.values[ell.position(row, count - 1)] = -1;
    });
    team.barrier();
    team.for_each(count, [&](int k) {
      const Vertex centre = ell.indices[ell.position(row, k)];
      points.set(k, inputs.centres[centre]);
      weights[k] = -ell.values[ell.position(row, k)];
      images[k] = smoothing_at(inputs.smoothing, inputs.member_offsets, centre) * weights[k];
    });
    team.barrier();
    double largest = 0;
    visit_any(inputs.basis, [&](auto phi) {
      team.for_each(count, count,
                    [=](int i, int j) { images[i] += weights[j] * phi(squared_distance(points[i], points[j])); });
      largest = team.largest(count, [&](int i) { return std::fabs(phi(squared_distance(points[i], points[0]))); });
    });
    team.barrier();
    const double variance = team.sum(count, [&](int k) { return weights[k] * images[k]; });
    const double round_off = 1e-16 * largest * team.sum(count, [&](int k) { return weights[k] * weights[k]; });
    const double factor = is_coarsest(row, eligibility) ? 0 : 1 / std::sqrt(max(std::fabs(variance), round_off));
    team.for_each(count, [&](int k) { ell.values[ell.position(row, k)] = factor * weights[k]; });
  }
};

/// A little more than the squared support radius; the function itself decides on the rim.
RBFMAP_INLINE double reach(double radius, double slack = 1e-12)
{
  return (1 + slack) * radius * radius;
}

template <class Phi>
struct ApplyFunction {
  Phi phi;
  double *values;

  RBFMAP_KERNEL void operator()(Index i) const { values[i] = phi(values[i]); }
};

template <int Bundle>
struct NearRow {
  Basis basis;
  Points rows;
  TreeView tree;
  InputVectors weights;
  OutputVectors result;

  RBFMAP_KERNEL void operator()(Index row) const
  {
    for_each_bundle<Bundle>(weights.components, [&](int first) {
      double sums[Bundle] = {};
      visit(basis, [&](auto phi) {
        if constexpr (decltype(phi)::is_compact) {
          visit_within(tree, rows[row], reach(basis.length), [&](Vertex point, double r2) {
            for (int c = 0; c < Bundle; ++c) {
              sums[c] += phi(r2) * weights(weights.item(point), first + c);
            }
          });
        }
      });
      for (int c = 0; c < Bundle; ++c) {
        result(result.item(row), first + c) = sums[c];
      }
    });
  }
};

class Stencils final : public On<StencilKernels>
{
public:
  using On::On;

  ClusterSet form(const Tree &centres, Points sites, Selection some, const StencilOptions &options) override
  {
    const Index count = some.count;
    const int size = options.size;
    ClusterSet set{size,
                   {backend_, count},
                   {backend_, count * size},
                   Buffer<Amplification>::zeros(backend_, count),
                   {backend_, count},
                   count,
                   true};
    const Buffer<double> large_heaps(backend_, size > local_heap ? count * size : 0);
    const TreeView tree = centres.view();
    Chart *charts = set.charts.data();
    Vertex *lists = set.centres.data();
    Patch *patches = set.patches.data();
    double *heaps = large_heaps.data();
    parallel_for(exec_, "list stencils", Range1D(count), [=] RBFMAP_KERNEL(Index i) {
      patches[i] = {static_cast<Vertex>(i), static_cast<Vertex>(some[i]), static_cast<Vertex>(i), 1};
    });
    const Range1D range = Range1D(count).costing(100 * size);
    if (const Eligibility eligibility = options.eligibility; eligibility.coarse_shift >= 0) {
      parallel_for(exec_, "find earlier centres", range, [=] RBFMAP_KERNEL(Index i) {
        Vertex *list = lists + i * size;
        fill_list(list, heaps, i, size,
                  [&](NeighborHeap &heap) { search_earlier(heap, tree, static_cast<Vertex>(some[i]), eligibility); });
        counting_sort(list, size);
        charts[i] = fit_chart(tree.points, list, size, Layout());
      });
      return set;
    }
    const ClusterOptions choice{options.rule, size, size, 0, options.deferred != nullptr};
    Vertex *deferred = options.deferred;
    const Vertex *anchors = options.anchors->of_site.data();
    const Vertex *opposites = options.anchors->opposites.data();
    parallel_for(exec_, "find stencils", range, [=] RBFMAP_KERNEL(Index i) {
      const Vertex anchor = anchors[some[i]];
      charts[i] = Neighborhood(tree, choice, sites[some[i]], anchor, opposites[anchor], lists + i * size,
                               heaps != nullptr ? heaps + i * size : nullptr)
                      .find();
      if (deferred != nullptr) {
        deferred[some[i]] = charts[i].count == 0 ? 1 : 0;
      }
    });
    return set;
  }

  void store(const ClusterSet &set, const double *blocks, const Hybrid &matrix, Index first) override
  {
    const EllView ell = matrix.ell();
    const Patch *patches = set.patches.data();
    const Chart *charts = set.charts.data();
    const Vertex *lists = set.centres.data();
    Vertex *extra_rows = matrix.overflow.rows.data();
    Vertex *extra_indices = matrix.overflow.indices.data();
    double *extra_values = matrix.overflow.values.data();
    const Index size = set.size;
    const Index stride = set.stride();
    parallel_for(exec_, "store stencils", Range2D(size, set.patches.size()).costing(2),
                 [=] RBFMAP_KERNEL(Index k, Index i) {
                   const Vertex row = patches[i].first_slot;
                   if (k >= ell.width) {
                     const Index at = (first + i) * (size - ell.width) + k - ell.width;
                     extra_rows[at] = row;
                     extra_indices[at] = lists[i * size + k];
                     extra_values[at] = blocks[i * stride + k];
                   } else if (charts[i].count > 0) {
                     const Index at = ell.position(row, static_cast<int>(k));
                     ell.indices[at] = lists[i * size + k];
                     ell.values[at] = blocks[i * stride + k];
                   }
                 });
  }

  void normalise(const Hybrid &matrix, const ClusterInputs &inputs, Eligibility eligibility) override
  {
    const TeamRange teams{matrix.rows, ScratchSize{}.add<double>(5 * matrix.width), 64,
                          Index{matrix.width} * matrix.width};
    parallel_for(exec_, "normalise stencils", teams, NormaliseRow{matrix.ell(), inputs, eligibility});
  }

  Buffer<Index> count_entries(Basis basis, const Tree &tree) override
  {
    const TreeView view = tree.view();
    const Buffer<Vertex> buffer(backend_, tree.size());
    Vertex *counts = buffer.data();
    parallel_for(exec_, "count entries", Range1D(tree.size()).costing(2000), [=] RBFMAP_KERNEL(Index row) {
      Vertex count = 0;
      visit_within(view, view.points[row], reach(basis.length, 2e-12), [&](Vertex, double) { ++count; });
      counts[row] = count;
    });
    return prefix_sums<Index>(backend_, exec_, tree.size(), [=] RBFMAP_KERNEL(Index row) { return counts[row]; });
  }

  Csr assemble(Basis basis, const Tree &tree, Buffer<Index> row_offsets) override
  {
    const Index count = row_offsets.read(tree.size());
    Csr matrix{tree.size(), std::move(row_offsets), {backend_, count}, {backend_, count}};
    const TreeView view = tree.view();
    const Index *offsets = matrix.offsets.data();
    Vertex *indices = matrix.indices.data();
    double *values = matrix.values.data();
    parallel_for(exec_, "find entries", Range1D(tree.size()).costing(2000), [=] RBFMAP_KERNEL(Index row) {
      // This search has less slack than the count, so it never finds more, however the two are rounded.
      Index next = offsets[row];
      visit_within(view, view.points[row], reach(basis.length), [&](Vertex point, double r2) {
        indices[next] = point;
        values[next++] = r2;
      });
      for (; next < offsets[row + 1]; ++next) {
        indices[next] = 0;
        values[next] = reach(basis.length);
      }
    });
    visit(basis, [&]<class Phi>(Phi phi) {
      if constexpr (Phi::is_compact) {
        parallel_for(exec_, "assemble entries", Range1D(count).costing(2), ApplyFunction<Phi>{phi, values});
      }
    });
    return matrix;
  }

  void evaluate(Basis basis, Points rows, const Tree &columns, InputVectors weights, OutputVectors result) override
  {
    with_bundle(weights.components, [&](auto bundle) {
      parallel_for(exec_, "evaluate nearby", Range1D(rows.size).costing(2000),
                   NearRow<bundle>{basis, rows, columns.view(), weights, result});
    });
  }
};

} // namespace

RBFMAP_PROVIDE(stencils, Stencils)

} // namespace rbfmap::kernels
